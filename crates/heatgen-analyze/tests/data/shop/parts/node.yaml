heat_template_version: queens
description: A server with a floating address, and perhaps a disk

parameters:
  name: {type: string}
  flavor: {type: string}
  image: {type: string}
  network: {type: string}
  groups: {type: comma_delimited_list, default: []}
  settings: {type: json, default: {}}
  disk:
    type: number
    default: 0
    constraints:
      - modulo: {step: 10, offset: 0}

conditions:
  has_disk: {not: {equals: [{get_param: disk}, 0]}}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      security_groups: {get_param: groups}
      allowed_address_pairs:
        - ip_address: 10.2.0.0/24
  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      flavor: {get_param: flavor}
      image: {get_param: image}
      config_drive: true
      metadata: {get_param: settings}
      networks:
        - port: {get_resource: port}
  floating:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: public
      port_id: {get_resource: port}
  volume:
    type: OS::Cinder::Volume
    condition: has_disk
    properties:
      size: {get_param: disk}
  attachment:
    type: OS::Cinder::VolumeAttachment
    condition: has_disk
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: volume}

outputs:
  address:
    value: {get_attr: [floating, floating_ip_address]}
