description: The whole cluster on one server
all_in_one: true
roles:
  ucp: {flavor: system.compact.openstack.control}
