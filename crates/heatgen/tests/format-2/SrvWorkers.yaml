
heat_template_version: queens

description: A server of the role workers, on control.

parameters:
  server_name: {type: string, description: "Name, and so host name."}
  image: {type: string, description: Glance image.}
  flavor: {type: string, description: Nova flavor.}
  availability_zone: {type: string, description: "Nova availability zone, if one is named."}
  key_name: {type: string, description: Name of the key pair.}
  metadata: {type: json, description: "Nova metadata, with the labels under `labels`."}
  user_data_update_policy:
    type: string
    description: "What a changed boot script or boot value does to a running server: nothing, or replace it."
  control_network: {type: string, description: ID of the network control.}
  control_subnet_id: {type: string, description: ID of the subnet of control.}
  security_groups: {type: json, description: IDs of its security groups., default: []}
  address_pairs: {type: json, description: Other addresses that it may send from., default: []}
  control_network_cidr: {type: string, description: Address range of the network control.}
  node_type: {type: string, description: What the boot script makes of the server.}
  boot_values: {type: json, description: What the boot script is told., hidden: true}
  report_config: {type: string, description: ID of the config that says what a node reports.}

resources:
  control_port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: control_network}
      port_security_enabled: true
      fixed_ips: [{subnet: {get_param: control_subnet_id}}]
      security_groups: {get_param: security_groups}
      allowed_address_pairs: {get_param: address_pairs}

  wait_handle:
    type: OS::Heat::WaitConditionHandle
    properties:
      signal_transport: HEAT_SIGNAL

  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: server_name}
      image: {get_param: image}
      image_update_policy: REPLACE
      flavor: {get_param: flavor}
      availability_zone: {get_param: availability_zone}
      key_name: {get_param: key_name}
      metadata: {get_param: metadata}
      user_data_update_policy: {get_param: user_data_update_policy}
      networks:
        - port: {get_resource: control_port}
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            Content-Type: multipart/mixed; boundary="==heatgen=="
            MIME-Version: 1.0

            --==heatgen==
            Content-Type: text/cloud-config; charset="us-ascii"

            #cloud-config
            mounts:
              - [ephemeral0]
            write_files:
              - path: /etc/heatgen/values.json
                permissions: "0600"
                content: |
                  @VALUES@

            --==heatgen==
            Content-Type: text/x-shellscript; charset="us-ascii"
            Content-Disposition: attachment; filename="instance_boot.sh"

            @SCRIPT@
            --==heatgen==--
          params:
            "@SCRIPT@": {get_file: ../scripts/boot-workers.sh}
            "@VALUES@":
              map_merge:
                - {get_param: boot_values}
                - node_type: {get_param: node_type}
                  signal.key: {list_join: ['-', [up, {get_resource: wait_handle}]]}
                  signal.user: {get_attr: [wait_handle, signal]}
                  metadata: {get_param: metadata}
                  nics:
                    - network: control
                      purpose: control
                      mac: {get_attr: [control_port, mac_address]}
                      address: {get_attr: [control_port, fixed_ips, 0, ip_address]}
                      cidr: {get_param: control_network_cidr}

  ready:
    type: OS::Heat::SoftwareDeployment
    properties:
      config: {get_param: report_config}
      server: {list_join: ['-', [up, {get_resource: wait_handle}]]}
      signal_transport: HEAT_SIGNAL
      input_values: {server_id: {get_resource: server}}

outputs:
  server_public_ip:
    description: Address at which the server is reached from outside.
    value: {get_attr: [control_port, fixed_ips, 0, ip_address]}
  server_control_ip:
    description: Address on control.
    value: {get_attr: [control_port, fixed_ips, 0, ip_address]}
  wc_data:
    description: What the boot script reported, as JSON text.
    value: {get_attr: [ready, data]}
