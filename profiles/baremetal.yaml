description: Bare metal on a flat provisioning network
extends: mstr1-wrkr3
baremetal: true
public_network: provisioning
roles:
  ucp: {flavor: baremetal}
  masters: {flavor: baremetal}
  workers: {flavor: baremetal}
  tsrvs: {flavor: baremetal}
