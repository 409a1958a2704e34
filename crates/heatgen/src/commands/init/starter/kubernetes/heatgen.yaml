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

networks:
  control:
    # Name DNS servers, unless the cloud supplies one.
    dns: []
    # Or, in place of `dns`, use a network that you have already:
#     cidr: 10.50.0.0/24
#     existing: {network: corp, subnet: corp-v4}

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

# To use a key pair that you have already:
# key_pair: ops
