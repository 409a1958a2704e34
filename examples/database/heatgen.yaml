# The standard cluster, with database nodes on a network of their own.
defaults: {image: ubuntu-24.04, public_network: ext-net}
networks:
  backup: {cidr: 10.30.0.0/24}
roles:
  dbs:
    token: db
    like: workers
    networks: [control, backup]
    flavor: m1.large
    labels: {database: enabled}
  frrs: null
