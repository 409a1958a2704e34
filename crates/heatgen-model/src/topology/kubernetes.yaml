# `base: kubernetes`, in the format of heatgen.yaml. A project's file is laid over this one.
# Every name here is a parameter, a resource or an output of stacks that are running: keep it.

api: {endpoint: vip}
port_security: true
floating_ip: false

defaults:
  image: debian-12
  availability_zone: ""

networks:
  control:
    description: The nodes, their pods and the way out
    cidr: 10.10.0.0/24
    dns: []

roles:
  bastion:
    description: The way in by SSH
    node_type: plain
    single: true
    bastion: true
    floating_ip: true
    flavor: m1.small
    allow:
      - {ports: 22, from: admins}

  managers:
    description: The control plane and etcd
    token: mstr
    count: 3
    node_type: manager
    anti_affinity: soft
    flavor: m1.large

  workers:
    description: The nodes for your pods
    token: wrkr
    count: 3
    count_if_unnamed: 0
    flavor: m1.large
