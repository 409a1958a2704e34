resource_registry:
  Shop::Node: ../parts/node.yaml

parameter_defaults:
  image: ubuntu

parameters:
  flavor: m1.large
  web_count: 4
  stage: live
  db_password: only-an-example
