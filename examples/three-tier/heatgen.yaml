# A cluster of another shape: no Kubernetes, and none of the standard roles or networks.
standard: false
defaults: {image: ubuntu-24.04}

networks:
  front:
    description: Clients and administrators
    purpose: control
    cidr: 172.20.0.0/24
    dns: [9.9.9.9]
  back:
    description: Applications and their data
    cidr: 172.20.1.0/24
    routed: true
    mtu: 1400

parameters:
  application_port:
    description: Port that the application listens on.
    type: number
    default: 8080

roles:
  proxy:
    description: Spreads the requests
    single: true
    flavor: m1.large
    networks: [front, back]
    peers: {role: apps, network: back}
  apps:
    description: Application servers
    token: app
    flavor: m1.large
    networks: [front, back]
    anti_affinity: soft
  stores:
    description: Databases
    token: store
    flavor: m1.xlarge
    networks: [front, back]
    root_volume_size: 40
    volumes: 1
    volume_size: 100
