description: Tungsten Fabric behind a vMX
extends: mstr1-wrkr3-cmp2-ntw1
external_router: {kind: vmx}
inner_cloud: {live_migration_interface: vhost0}
