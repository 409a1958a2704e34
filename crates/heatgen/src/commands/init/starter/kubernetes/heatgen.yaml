# yaml-language-server: $schema=schemas/project.schema.json
#
# A closed, highly available Kubernetes cluster: a bastion, managers and workers on one network.
base: kubernetes

# The SSH key travels in user data, so that the stack belongs to no one member of the project.
nova_key_pair: false

# These hold for every profile.
defaults:
  image: debian-12
  public_network: public
  availability_zone: ""
  # Only these reach the bastion and the API. List the addresses or ranges that you connect from.
  admins: []
  # Name DNS servers, unless the cloud supplies one.
  networks: {control: {dns: []}}

roles:
  bastion:
    flavor: m1.small
  managers:
    flavor: m1.large
  workers:
    flavor: m1.large
#     zones: [az1, az2, az3]
#     allow:
#       - {ports: 30000-32767, from: admins}

# To use what you have already:
# key_pair: ops
# networks:
#   control:
#     cidr: 10.50.0.0/24
#     existing: {network: corp, subnet: corp-v4}
