# A cluster with databases beside it: most keys of `base: kubernetes` in one place.
base: kubernetes
defaults: {public_network: ext-net, admins: [203.0.113.0/24]}

networks:
  storage: {cidr: 10.60.0.0/24, ipv6_cidr: "fd00:60::/64", port_security: false}

roles:
  managers:
    zones: [az1, az2, az3]
  workers:
    networks: [control, storage]
    allow:
      - {ports: 30000-32767, from: 198.51.100.0/24}
      - {ports: 9100, from: bastion}
  dbs:
    token: db
    node_type: plain
    flavor: m1.large
    networks: [control, storage]
    volumes: 1
    volume_type: ssd
    keep_volumes: true
    peers: {role: dbs, network: storage}
    allow:
      - {ports: 5432, from: workers}

parameters:
  db_password: {hidden: true, default: "", roles: [dbs]}

outputs:
  database:
    description: Where the pods find the databases.
    value: postgres://{dbs}/shop
