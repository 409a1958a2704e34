extends: common/monitoring
roles:
  ucp: {flavor: system.compact.openstack.control}
  masters: {flavor: system.compact.openstack.control}
  cmps: {flavor: system.virtual.openstack.k8s.compute.small}
  gtws: {flavor: system.compact.openstack.gateway}
