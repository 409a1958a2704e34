description: Tungsten Fabric, monitoring and dedicated storage
extends: common/large-flavors
roles:
  ntws: {flavor: system.compact.opencontrail.control}
