description: Ironic with a VLAN for each tenant
extends: ironic
ironic: {multi_tenant: true}
