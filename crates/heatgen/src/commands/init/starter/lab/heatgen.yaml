# yaml-language-server: $schema=schemas/project.schema.json
#
# What exists: the standard roles and networks, with the changes below. Every key is optional.

# An update waits for each server that it replaces, and fails if that does.
wait_for_replacements: true
# The SSH key travels in user data, so that the stack belongs to no one member of the project.
nova_key_pair: false

# These hold for every profile.
defaults:
  image: debian-12
  public_network: public
  availability_zone: ""
  # Only these reach the servers. List the addresses or ranges that you connect from.
  admins: []
  # Name DNS servers, unless the cloud supplies one.
  networks: {control: {dns: []}}

# A network of your own, and a role on it. With these, mstr1-wrkr3-db2 is a profile.
# networks:
#   backup: {cidr: 10.30.0.0/24}
# roles:
#   dbs:
#     token: db
#     like: workers
#     networks: [control, backup]
#     labels: {database: enabled}
