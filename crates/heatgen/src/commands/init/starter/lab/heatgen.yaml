# yaml-language-server: $schema=schemas/project.schema.json
#
# What exists: the standard roles and networks, with the changes below. Every key is optional.

# What your cloud calls things. These hold for every profile.
defaults:
  image: ubuntu-24.04
  public_network: public

# A network of your own, and a role on it. With these, mstr1-wrkr3-db2 is a profile.
# networks:
#   backup: {cidr: 10.30.0.0/24}
# roles:
#   dbs:
#     token: db
#     like: workers
#     networks: [control, backup]
#     labels: {database: enabled}
