# Edits that the lab's tests make to running stacks. What the lab did is in observed.json.
#
# A series is one stack. Its first step creates it, and each later one is an update on top of those
# before. An update that fails leaves the stack in between, so it ends its series.
#
#   write    files of the project, by path
#   replace  [path, old text, new text]; the old text occurs once
#   profile  the profile to render; without one, top.yaml and env/lab.yaml are deployed as written
#   set      values for --set
#   respelt  only spelling changes: Heat stamps such a resource as updated, with nothing to do

small:
  - name: create
    profile: app1-store1
    set: {ssh_public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJecjDCv8mcPxhyrOPx2NFN5ijr6MX7moRZWoa5OMgKE}
    write: &small
      heatgen.yaml: |
        standard: false
        defaults: {image: ubuntu-24.04}
        networks:
          front: {purpose: control, cidr: 172.20.0.0/24, dns: [9.9.9.9]}
          back: {cidr: 172.20.1.0/24, pool: {start: 172.20.1.10, end: 172.20.1.99}}
        roles:
          apps: {token: app, flavor: m1.large, networks: [front]}
          stores: {token: store, flavor: m1.large, networks: [front, back], volumes: 1, volume_size: 2}
  - name: no change
  - name: a description
    replace: [[heatgen.yaml, "{token: app,", "{description: The application, token: app,"]]
  - {name: count up, profile: app3-store1}
  - {name: a named node removed, profile: app2-store1, set: {roles.apps.removed: "[1]"}}
  - {name: count down, profile: app1-store1}
  - {name: flavor, set: {roles.apps.flavor: m1.xlarge}}
  - {name: image, set: {image: bionic-server-cloudimg-amd64-20190612}}
  - name: script under IGNORE
    write: {fragments/boot/65-extra.sh: "echo one\n"}
  - {name: policy to REPLACE, set: {boot.on_script_change: replace}}
  - name: script under REPLACE
    write: {fragments/boot/65-extra.sh: "echo two\n"}
  - name: script and policy to IGNORE at once
    write: {fragments/boot/65-extra.sh: "echo three\n"}
    set: {boot.on_script_change: ignore}
  - {name: DNS, set: {networks.front.dns: "[9.9.9.9, 149.112.112.112]"}}
  - {name: pool, set: {networks.back.pool.end: 172.20.1.199}}
  - {name: a volume added, set: {roles.stores.volumes: "2"}}
  - {name: a volume removed, set: {roles.stores.volumes: "1"}}
  - {name: a volume grown, set: {roles.stores.volume_size: "3"}}
  - {name: boot timeout, set: {boot.timeout: "1200"}}
  - name: a role added
    profile: app1-store1-cache1
    replace:
      - [heatgen.yaml, "roles:\n", "roles:\n  caches: {token: cache, flavor: m1.large, networks: [front]}\n"]
  - name: a role renamed
    replace: [[heatgen.yaml, "caches:", "queues:"]]
  - name: a role dropped
    profile: app1-store1
    replace: [[heatgen.yaml, "  queues: {token: cache, flavor: m1.large, networks: [front]}\n", ""]]
  - name: a role joins a network
    replace: [[heatgen.yaml, "networks: [front]}", "networks: [front, back]}"]]
  - name: anti-affinity
    replace: [[heatgen.yaml, "token: app,", "token: app, anti_affinity: soft,"]]
  - name: a CIDR moved
    set:
      networks.back.cidr: 172.20.2.0/24
      networks.back.pool.start: 172.20.2.10
      networks.back.pool.end: 172.20.2.99

by hand:
  - name: create
    write:
      env/lab.yaml: |
        resource_registry: {Lab::Node: ../node.yaml}
        parameters: {has_spare: false}
      boot.sh: "#!/bin/sh\necho one\n"
      node.yaml: &node |
        heat_template_version: rocky
        parameters:
          network: {type: string}
        resources:
          config:
            type: OS::Heat::SoftwareConfig
            properties: {config: {get_file: boot.sh}}
          port:
            type: OS::Neutron::Port
            properties: {network_id: {get_param: network}}
          server:
            type: OS::Nova::Server
            properties:
              image: ubuntu-24.04
              flavor: m1.large
              networks: [{port: {get_resource: port}}]
              user_data_format: RAW
              user_data: {get_resource: config}
        outputs:
          address: {value: {get_attr: [port, fixed_ips, 0, ip_address]}}
      top.yaml: |
        heat_template_version: rocky
        parameters:
          has_spare: {type: boolean}
        resources:
          net: {type: OS::Neutron::Net}
          subnet:
            type: OS::Neutron::Subnet
            properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
          node:
            type: Lab::Node
            depends_on: subnet
            properties: {network: {get_resource: net}}
          record:
            type: OS::Heat::SoftwareConfig
            properties: {config: {get_attr: [node, address]}}
          spare:
            type: OS::Neutron::Net
            condition: {get_param: has_spare}
          token: {type: OS::Heat::RandomString}
  - name: defaults spelt out, and a legacy name dropped
    respelt: true
    replace:
      - [node.yaml, "{network_id:", "{admin_state_up: true, network:"]
      - [top.yaml, "cidr: 10.1.0.0/24", "cidr: 10.1.0.0/24, ip_version: '4', enable_dhcp: true"]
  - name: a null spelt out
    replace: [[top.yaml, "RandomString}", "RandomString, properties: {salt: null}}"]]
  - name: a template moved
    respelt: true
    write: {moved.yaml: *node}
    replace: [[env/lab.yaml, node.yaml, moved.yaml]]
  - name: script in a SoftwareConfig
    write: {boot.sh: "#!/bin/sh\necho two\n"}
  - name: script in a SoftwareConfig under IGNORE
    write: {boot.sh: "#!/bin/sh\necho three\n"}
    replace: [[moved.yaml, "RAW\n", "RAW\n      user_data_update_policy: IGNORE\n"]]
  - name: a condition turned on
    replace: [[env/lab.yaml, "false", "true"]]
  - name: another type
    replace: [[top.yaml, "OS::Heat::RandomString, properties: {salt: null}", "OS::Neutron::Net"]]
  - name: a condition turned off
    replace: [[env/lab.yaml, "true", "false"]]
  - name: a fixed address
    replace: [[moved.yaml, "{network_id:", "{fixed_ips: [{ip_address: 10.1.0.50}], network_id:"]]
  - name: flavor under REPLACE
    replace: [[moved.yaml, "m1.large\n", "m1.xlarge\n      flavor_update_policy: REPLACE\n"]]
  - name: a port with a fixed address replaced
    replace: [[moved.yaml, "{fixed_ips:", "{mac_address: 'fa:16:3e:00:00:01', fixed_ips:"]]
  - name: a subnet renamed
    replace:
      - [top.yaml, "  subnet:\n", "  range:\n"]
      - [top.yaml, "depends_on: subnet", "depends_on: range"]

standard:
  - {name: create, profile: mstr1-wrkr1-tsrv0}
  - name: no change
  - {name: label, set: {roles.workers.labels.rack: r1}}
  - {name: vSRX on, set: {external_router.kind: vsrx, tungsten_fabric: "true"}}
  - {name: vSRX off, set: {external_router.kind: none, tungsten_fabric: "false"}}
  - {name: a routed CIDR moved, set: {networks.tun.cidr: 10.55.0.0/24}}

key:
  - name: create
    profile: app1
    write: *small
    set: {ssh_public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJecjDCv8mcPxhyrOPx2NFN5ijr6MX7moRZWoa5OMgKE}
  - name: SSH key
    set: {ssh_public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIED2dS6fM9j0hdaOWuwESeUmcHHIOTCO9gNT5cSjrlQD}

key pair:
  - name: create
    write:
      env/lab.yaml: "parameters: {}\n"
      top.yaml: |
        heat_template_version: rocky
        resources:
          key:
            type: OS::Nova::KeyPair
            properties:
              name: lab
              public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJecjDCv8mcPxhyrOPx2NFN5ijr6MX7moRZWoa5OMgKE
  - name: another key under the same name
    replace: [[top.yaml, JecjDCv8mcPxhyrOPx2NFN5ijr6MX7moRZWoa5OMgKE, ED2dS6fM9j0hdaOWuwESeUmcHHIOTCO9gNT5cSjrlQD]]

one stack:
  - name: create
    write:
      env/lab.yaml: "parameters: {}\n"
      top.yaml: |
        heat_template_version: rocky
        resources:
          net: {type: OS::Neutron::Net}
          subnet:
            type: OS::Neutron::Subnet
            properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
          port:
            type: OS::Neutron::Port
            properties: {network: {get_resource: net}, fixed_ips: [{subnet: {get_resource: subnet}}]}
  - name: a CIDR moved, with its ports in the same stack
    replace: [[top.yaml, 10.1.0.0, 10.2.0.0]]
  - name: a CIDR widened
    replace: [[top.yaml, /24, /23]]

control network:
  - {name: create, profile: app1, write: *small}
  - {name: the control CIDR moved, set: {networks.front.cidr: 172.21.0.0/24}}

volume:
  - name: create
    write:
      env/lab.yaml: &size "parameters: {size: 2}\n"
      top.yaml: &volume |
        heat_template_version: rocky
        parameters:
          size: {type: number}
        resources:
          data:
            type: OS::Cinder::Volume
            properties: {size: {get_param: size}}
  - name: a volume shrunk
    replace: [[env/lab.yaml, "2", "1"]]

subnet in use:
  - name: create
    write:
      env/lab.yaml: "parameters: {}\n"
      top.yaml: |
        heat_template_version: rocky
        resources:
          net: {type: OS::Neutron::Net}
          subnet:
            type: OS::Neutron::Subnet
            properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
          ports:
            type: OS::Heat::ResourceGroup
            depends_on: subnet
            properties:
              count: 2
              removal_policies: []
              resource_def: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
  - name: a member removed, and the count kept
    replace: [[top.yaml, "[]", "[{resource_list: ['0']}]"]]
  - name: the removal forgotten
    replace: [[top.yaml, "[{resource_list: ['0']}]", "[]"]]
  - name: a CIDR moved under ports that name no subnet
    replace: [[top.yaml, 10.1.0.0, 10.2.0.0]]

immutable parameter:
  - name: create
    write: {env/lab.yaml: *size, top.yaml: *volume}
    replace: [[top.yaml, "{type: number}", "{type: number, immutable: true}"]]
  - name: an immutable parameter
    replace: [[env/lab.yaml, "2", "3"]]

restricted:
  - name: create
    write:
      env/lab.yaml: "resource_registry: {resources: {token: {restricted_actions: replace}}}\n"
      top.yaml: |
        heat_template_version: rocky
        resources:
          token: {type: OS::Heat::RandomString, properties: {length: 8}}
  - name: a restricted replacement
    replace: [[top.yaml, "8", "9"]]
