heat_template_version: wallaby
description: Values that only Heat knows, on their way into a nested template.
parameters:
  data: {type: json}
  text: {type: string}
resources:
  net: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.3.0.0/26, gateway_ip: null}
  ports:
    type: OS::Heat::ResourceGroup
    properties:
      resource_def:
        type: OS::Neutron::Port
        properties: {name: first, network: {get_attr: [subnet, network_id]}}
  inner:
    type: inner.yaml
    properties:
      of_data: {get_param: [data, list]}
      of_text: {get_param: text}
      of_items: [{get_param: text}, last]
      number: {get_param: [data, number]}
      flag: {get_param: [data, flag]}
      nothing: {get_attr: [subnet, gateway_ip]}
      defaulted: {get_attr: [subnet, gateway_ip]}
      pools: {get_attr: [subnet, allocation_pools]}
      range: {get_attr: [ports, resource.0.subnets, 0, cidr]}
outputs:
  seen: {value: {get_attr: [inner, seen]}}
  names: {value: {get_attr: [ports, show, name]}}
