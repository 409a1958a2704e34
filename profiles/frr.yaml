description: An FRR node that peers with the workers
extends: mstr1-wrkr3-frr1
# Ubuntu packages FRR from 20.04 on.
image: ubuntu-24.04
kubernetes: {installer: k0s}
roles:
  workers:
    labels: {openstack-frrouting: enabled}
