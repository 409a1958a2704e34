description: The vMX beside one node, which boots from a volume
extends: tungsten-vmx
roles:
  ucp: {root_volume_size: 10}
  workers: {count: 0}
  cmps: {count: 0}
  ntws: {count: 0}
  tsrvs: {count: 0}
