heat_template_version: wallaby
description: A small shop that uses much of the language, and has no finding

parameter_groups:
  - label: Size
    parameters: [web_count, flavor]

parameters:
  web_count:
    type: number
    default: 2
    constraints:
      - range: {min: 0, max: 20}
  worker_count: {type: number, default: 0}
  flavor:
    type: string
    constraints:
      - custom_constraint: nova.flavor
  stage:
    type: string
    default: test
    constraints:
      - allowed_values: [test, live]
  domain:
    type: string
    default: shop.example
    constraints:
      - allowed_pattern: '[a-z.]+'
      - length: {max: 60}
  cidr: {type: string, default: 10.1.0.0/24}
  ports: {type: comma_delimited_list, default: '80,443'}
  tags: {type: json, default: {team: shop}}
  backups: {type: boolean, default: false}
  db_password: {type: string, hidden: true}

conditions:
  is_live: {equals: [{get_param: stage}, live]}
  keeps_backups:
    and: [is_live, {get_param: backups}]

resources:
  net:
    type: OS::Neutron::Net
    properties:
      name: {list_join: ['-', [{get_param: 'OS::stack_name'}, net]]}
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: {get_param: cidr}
      dns_nameservers: [9.9.9.9]
      allocation_pools:
        - {start: 10.1.0.10, end: 10.1.0.200}
  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: public}
  uplink:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}
  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        repeat:
          for_each:
            '%port%': {get_param: ports}
          template: {protocol: tcp, port_range_min: '%port%', port_range_max: '%port%'}
  session_key:
    type: OS::Heat::RandomString
    properties:
      length: 24
      character_classes:
        - {class: hexdigits, min: 4}
  db_port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: net}
      fixed_ips:
        - {subnet: {get_resource: subnet}, ip_address: 10.1.0.5}
  db:
    type: OS::Nova::Server
    properties:
      image: ubuntu
      flavor: {get_param: flavor}
      networks:
        - port: {get_resource: db_port}
      metadata:
        map_merge: [{get_param: tags}, {role: db}]
      user_data_format: RAW
      user_data:
        str_replace_strict:
          template: {get_file: parts/db.txt}
          params:
            '%password%': {get_param: db_password}
            '%done%': {get_attr: [db_handle, curl_cli]}
  db_handle: {type: OS::Heat::WaitConditionHandle}
  db_ready:
    type: OS::Heat::WaitCondition
    properties:
      handle: {get_resource: db_handle}
      timeout: 900
  backup:
    type: OS::Cinder::Volume
    condition: keeps_backups
    deletion_policy: Snapshot
    properties:
      size: {if: [is_live, 100, 10]}
  web:
    type: OS::Heat::ResourceGroup
    depends_on: [uplink, db_ready]
    update_policy:
      rolling_update: {max_batch_size: 1}
    properties:
      count: {get_param: web_count}
      resource_def:
        type: Shop::Node
        properties:
          name: web-%index%
          flavor: {get_param: flavor}
          network: {get_resource: net}
          groups: [{get_resource: firewall}]
          settings:
            db: {get_attr: [db_port, fixed_ips, 0, ip_address]}
            key: {get_attr: [session_key, value]}
  workers:
    type: OS::Heat::ResourceGroup
    depends_on: uplink
    properties:
      count: {get_param: worker_count}
      resource_def:
        type: Shop::Node
        properties:
          name: worker-%index%
          flavor: m1.large
          network: {get_resource: net}
  admin:
    type: parts/node.yaml
    depends_on: uplink
    properties:
      name: admin
      flavor: m1.small
      network: {get_resource: net}
      disk: 20

outputs:
  url:
    value:
      make_url:
        scheme: {if: [is_live, https, http]}
        host: {get_param: domain}
  addresses:
    value: {get_attr: [web, address]}
  admin_address:
    value: {get_attr: [admin, address]}
  first_address:
    value:
      yaql:
        expression: $.data.first()
        data: {get_attr: [web, address]}
  backup:
    condition: keeps_backups
    value: {get_resource: backup}
