# yaml-language-server: $schema=schemas/project.schema.json
#
# Plain servers behind a bastion, with no Kubernetes. Add your own steps in fragments/boot/.
base: none

# Every port is closed unless a rule opens it, and only the roles that ask get a floating IP.
port_security: true
floating_ip: false
# An update waits for each server that it replaces, and fails if that does.
wait_for_replacements: true
# The SSH key travels in user data, so that the stack belongs to no one member of the project.
nova_key_pair: false

# These hold for every profile.
defaults:
  image: debian-12
  public_network: public
  availability_zone: ""
  # Only these reach the bastion. List the addresses or ranges that you connect from.
  admins: []

networks:
  control: {cidr: 10.10.0.0/24, dns: []}

roles:
  bastion:
    single: true
    bastion: true
    floating_ip: true
    flavor: m1.small
    allow:
      - {ports: 22, from: admins}
  apps:
    token: app
    flavor: m1.large
#   dbs:
#     token: db
#     flavor: m1.large
#     volumes: 1
#     keep_volumes: true
#     allow:
#       - {ports: 5432, from: apps}
