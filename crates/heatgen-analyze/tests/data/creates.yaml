# Stacks that Heat's validation passes. `cargo test` requires an error of `rule` from `check`, and
# the lab's tests that a real create fails for `reason`, or times out with only the resource `stuck`
# unfinished. One without them must pass both.
# The resources of each are laid over those of `base`.

base:
  net: {type: OS::Neutron::Net}
  subnet: {type: OS::Neutron::Subnet, properties: &subnet {network: &net {get_resource: net}, cidr: 10.7.0.0/24}}

parts:
  - &on_subnet {subnet: &subnet_id {get_resource: subnet}}
  - &server {image: ubuntu-24.04, flavor: m1.large, networks: [{network: *net}]}
  - &port {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [*on_subnet]}}
  - &router {type: OS::Neutron::Router, properties: {external_gateway_info: {network: public}}}
  - &uplink {type: OS::Neutron::RouterInterface, properties: {router: {get_resource: router}, subnet: *subnet_id}}
  - &address {floating_network: public, port_id: {get_resource: port}}
  - &open_net {type: OS::Neutron::Net, properties: {port_security_enabled: false}}
  - &group {type: OS::Neutron::SecurityGroup}
  - &groups [{get_resource: group}]
  - &subnet6 {network: *net, ip_version: 6, cidr: "fd00:7::/64"}
  - &ssh {protocol: tcp, port_range_min: 22, port_range_max: 22}
  - &balancer {type: OS::Octavia::LoadBalancer, properties: {vip_subnet: *subnet_id}}
  - &listener {type: OS::Octavia::Listener, properties: &tcp {loadbalancer: &balancer_id {get_resource: balancer}, protocol: TCP, protocol_port: 53}}
  - &pool {type: OS::Octavia::Pool, properties: &tcp_pool {loadbalancer: *balancer_id, protocol: TCP, lb_algorithm: ROUND_ROBIN}}
  - &udp_pool {type: OS::Octavia::Pool, properties: {<<: *tcp_pool, protocol: UDP}}
  - &listened_to {listener: {get_resource: listener}, protocol: TCP, lb_algorithm: ROUND_ROBIN}
  - &probe {pool: &pool_id {get_resource: pool}, type: TCP, delay: 9, timeout: 1, max_retries: 1}
  - &member {pool: *pool_id, address: 10.7.0.9, protocol_port: 53}
  # 100 bytes, 1,000 and 10,000.
  - &hundred "# ................................................................................................\n\n"
  - &thousand {str_replace: {template: AAAAAAAAAA, params: {A: *hundred}}}
  - &ten_thousand {str_replace: {template: BBBBBBBBBB, params: {B: *thousand}}}
  - &sizes {H: *hundred, K: *thousand, T: *ten_thousand}

cases:
  ports without a protocol:
    rule: security-group-rule
    reason: "specify protocol"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{port_range_min: 22, port_range_max: 22}]}}
  ports with a protocol that has none:
    rule: security-group-rule
    reason: "Ports cannot be specified"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: vrrp, port_range_min: 22, port_range_max: 22}]}}
  port 0:
    rule: security-group-rule
    reason: "Invalid value for port 0"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: udp, port_range_min: 0, port_range_max: 65535}]}}
  null ports:
    rule: security-group-rule
    reason: Invalid value for port 0
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: tcp, port_range_min: null, port_range_max: null}]}}
  half a range:
    rule: security-group-rule
    reason: "port_range_min must be <="
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: tcp, port_range_min: 22}]}}
  a range backwards:
    rule: security-group-rule
    reason: "port_range_min must be <="
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: 6, port_range_min: 23, port_range_max: 22}]}}
  an ICMP code too high:
    rule: security-group-rule
    reason: "Invalid value for ICMP"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: icmp, port_range_min: 0, port_range_max: 65535}]}}
  an ICMP code without a type:
    rule: security-group-rule
    reason: "ICMP type"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: icmp, port_range_max: 3}]}}
  an IPv6 protocol in an IPv4 rule:
    rule: security-group-rule
    reason: "Invalid ethertype"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: ipv6-icmp}]}}
  an IPv6 prefix in an IPv4 rule:
    rule: security-group-rule
    reason: "Conflicting value ethertype"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{remote_ip_prefix: "::/0"}]}}
  a rule that its group has:
    rule: security-group-rule
    reason: "already exists"
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [*ssh]}}
      again: {type: OS::Neutron::SecurityGroupRule, properties: {security_group: {get_resource: group}, <<: *ssh, remote_ip_prefix: 0.0.0.0/0}}
  two equal rules:
    rule: security-group-rule
    reason: "already exists"
    resources:
      group: *group
      one: {type: OS::Neutron::SecurityGroupRule, properties: {security_group: {get_resource: group}, protocol: udp}}
      two: {type: OS::Neutron::SecurityGroupRule, depends_on: one, properties: {security_group: {get_resource: group}, protocol: udp, port_range_min: 1, port_range_max: 65535}}
  an egress rule beside a new group's own:
    resources:
      group: *group
      out: {type: OS::Neutron::SecurityGroupRule, properties: {security_group: {get_resource: group}, direction: egress, ethertype: IPv4}}
  rules that Neutron takes:
    resources:
      group: {type: OS::Neutron::SecurityGroup, properties: {rules: [*ssh, *ssh, {protocol: 112}, {protocol: icmp, port_range_min: 8}, {port_range_min: 1, port_range_max: 65535}]}}
      near: {type: OS::Neutron::SecurityGroupRule, properties: {security_group: {get_resource: group}, <<: *ssh, remote_ip_prefix: 10.0.0.0/8}}
  groups on a port of an open network:
    rule: port-security
    reason: "Port security must be enabled"
    resources:
      net: *open_net
      group: *group
      port: {type: OS::Neutron::Port, properties: {network: *net, security_groups: *groups}}
  address pairs on a port of an open network:
    rule: port-security
    reason: "Port Security must be enabled"
    resources:
      net: *open_net
      port: {type: OS::Neutron::Port, properties: {network: *net, allowed_address_pairs: [{ip_address: 10.7.0.9}]}}
  groups on a server, by its subnet:
    rule: port-security
    reason: "Port security must be enabled"
    resources:
      net: *open_net
      vm: {type: OS::Nova::Server, properties: {<<: *server, networks: [*on_subnet], security_groups: [default]}}
  groups on a server, by its network:
    rule: port-security
    reason: "Went to status ERROR"
    resources:
      net: *open_net
      group: *group
      vm: {type: OS::Nova::Server, properties: {<<: *server, security_groups: *groups}}
  a closed port on an open network:
    resources:
      net: *open_net
      group: *group
      port: {type: OS::Neutron::Port, properties: {network: *net, security_groups: *groups, port_security_enabled: true}}
  the broadcast address:
    rule: port-address
    reason: "not a valid IP"
    resources:
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{ip_address: 10.7.0.255}]}}
  an address on no subnet:
    rule: port-address
    reason: "not a valid IP"
    resources:
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{ip_address: 10.8.0.9}]}}
  a server's address outside its subnet:
    rule: subnet-addresses
    reason: "not a valid IP"
    resources:
      vm: {type: OS::Nova::Server, properties: {<<: *server, networks: [{<<: *on_subnet, fixed_ip: 10.8.0.9}]}}
  one address twice:
    rule: port-address
    reason: "already allocated"
    resources:
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{ip_address: 10.7.0.9}]}}
      vm: {type: OS::Nova::Server, depends_on: port, properties: {<<: *server, networks: [{<<: *on_subnet, fixed_ip: 10.7.0.9}]}}
  one address for a whole group:
    rule: port-address
    reason: "already allocated"
    resources:
      ports: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{<<: *on_subnet, ip_address: 10.7.0.9}]}}}}
  the router's address:
    rule: port-address
    reason: "already allocated"
    resources:
      router: *router
      uplink: *uplink
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{ip_address: 10.7.0.1}]}}
  two routers at one gateway:
    rule: port-address
    reason: "already allocated"
    resources:
      router: *router
      uplink: *uplink
      other: {type: OS::Neutron::Router}
      second: {type: OS::Neutron::RouterInterface, properties: {router: {get_resource: other}, subnet: *subnet_id}}
  a router on a subnet without a gateway:
    rule: port-address
    reason: "must have a gateway"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, gateway_ip: null}}
      router: *router
      uplink: *uplink
  a subnet of another network:
    rule: port-address
    reason: "subnet"
    resources:
      other: {type: OS::Neutron::Net}
      port: {type: OS::Neutron::Port, properties: {network: {get_resource: other}, fixed_ips: [*on_subnet]}}
  a server on a network without a subnet:
    rule: port-address
    reason: "requires a subnet"
    resources:
      other: {type: OS::Neutron::Net}
      vm: {type: OS::Nova::Server, properties: {<<: *server, networks: [{network: {get_resource: other}}]}}
  a fixed address under SLAAC:
    rule: port-address
    reason: "cannot be directly assigned"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet6, ipv6_address_mode: slaac}}
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{ip_address: "fd00:7::9"}]}}
  six ports in a /29:
    rule: port-address
    reason: "No more IP addresses"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, cidr: 10.7.0.0/29}}
      ports: {type: OS::Heat::ResourceGroup, properties: {count: 6, resource_def: *port}}
  five ports in a /29, and one at its gateway:
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, cidr: 10.7.0.0/29, enable_dhcp: false}}
      ports: {type: OS::Heat::ResourceGroup, properties: {count: 5, resource_def: *port}}
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{ip_address: 10.7.0.1}]}}
  a gateway at the subnet's start:
    rule: subnet-addresses
    reason: "Gateway is not valid"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, gateway_ip: 10.7.0.0}}
  a name server of the other version:
    rule: subnet-addresses
    reason: "ip_version"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, dns_nameservers: ["fd00::53"]}}
  a name server twice:
    rule: subnet-addresses
    reason: "Duplicate nameserver"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, dns_nameservers: [10.0.0.53, 10.0.0.53]}}
  a route of the other version:
    rule: subnet-addresses
    reason: "ip_version"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, host_routes: [{destination: "fd00::/64", nexthop: 10.7.0.9}]}}
  21 routes:
    rule: subnet-addresses
    reason: "exceeds the limit"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, host_routes: {repeat: {for_each: {N: {str_split: [' ', 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21]}}, template: {destination: 10.N.0.0/16, nexthop: 10.7.0.9}}}}}
  DHCP on the loopback range:
    rule: subnet-addresses
    reason: "Loopback"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet, cidr: 127.0.0.0/24}}
  SLAAC on a /80:
    rule: subnet-addresses
    reason: "/64"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet6, cidr: "fd00:7::/80", ipv6_address_mode: slaac}}
  an IPv6 mode without DHCP:
    rule: subnet-addresses
    reason: "enable_dhcp"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet6, enable_dhcp: false, ipv6_ra_mode: slaac}}
  a floating IP without a router:
    rule: floating-ip-route
    reason: "not reachable"
    resources:
      port: *port
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address}}
  a floating IP behind a router without a gateway:
    rule: floating-ip-route
    reason: "not reachable"
    resources:
      router: {type: OS::Neutron::Router}
      uplink: *uplink
      port: *port
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address}}
  a floating IP of another network:
    rule: floating-ip-route
    reason: "not reachable"
    resources:
      router: *router
      uplink: *uplink
      port: *port
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address, floating_network: ext-net}}
  an association without a router:
    rule: floating-ip-route
    reason: "not reachable"
    resources:
      port: *port
      address: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
      link: {type: OS::Neutron::FloatingIPAssociation, properties: {floatingip_id: {get_resource: address}, port_id: {get_resource: port}}}
  a server's floating IP without a router:
    rule: floating-ip-route
    reason: "not reachable"
    resources:
      address: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
      vm: {type: OS::Nova::Server, properties: {<<: *server, networks: [{<<: *on_subnet, floating_ip: {get_resource: address}}]}}
  a floating IP for a server's own port, without a router:
    rule: floating-ip-route
    reason: "not reachable"
    resources:
      vm: {type: OS::Nova::Server, properties: {<<: *server, name: vm}}
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address, port_id: {get_attr: [vm, addresses, *net, 0, port]}}}
  a floating IP for an IPv6 port:
    rule: floating-ip-route
    reason: "no fixed IPv4"
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: *subnet6}
      port: *port
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address}}
  a floating IP for a port with two addresses:
    rule: floating-ip-route
    reason: "multiple fixed IPv4"
    resources:
      router: *router
      uplink: *uplink
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [*on_subnet, *on_subnet]}}
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address}}
  a floating IP for an address that the port lacks:
    rule: floating-ip-route
    reason: "does not have fixed ip"
    resources:
      router: *router
      uplink: *uplink
      port: {type: OS::Neutron::Port, properties: {network: *net, fixed_ips: [{<<: *on_subnet, ip_address: 10.7.0.9}]}}
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address, fixed_ip_address: 10.7.0.8}}
  a floating IP with its router:
    resources:
      router: *router
      uplink: *uplink
      port: *port
      address: {type: OS::Neutron::FloatingIP, properties: {<<: *address}}
  user data that Heat's own parts make too large:
    rule: nova-limit
    reason: "field/attribute user_data"
    resources:
      vm: {type: OS::Nova::Server, properties: {<<: *server, user_data: {str_replace: {template: "#!/bin/sh\nTTTTKHH", params: *sizes}}}}
  user data that fits beside Heat's own parts:
    resources:
      vm: {type: OS::Nova::Server, properties: {<<: *server, user_data: {str_replace: {template: "#!/bin/sh\nTTTT", params: *sizes}}}}
  user data too large for software config:
    rule: nova-limit
    reason: "field/attribute user_data"
    resources:
      vm: {type: OS::Nova::Server, properties: {<<: *server, user_data_format: SOFTWARE_CONFIG, software_config_transport: POLL_SERVER_HEAT, user_data: {str_replace: {template: "#!/bin/sh\nTTTTKKKKKKH", params: *sizes}}}}
  user data that a MIME part's base64 makes too large:
    rule: nova-limit
    reason: "field/attribute user_data"
    resources:
      mime: {type: OS::Heat::MultipartMime, properties: {parts: [{config: {str_replace: {template: "#!/bin/sh\né TTTKKKKKKHHHH", params: *sizes}}}]}}
      vm: {type: OS::Nova::Server, properties: {<<: *server, user_data_format: RAW, user_data: {get_resource: mime}}}
  user data that fits in a MIME part:
    resources:
      mime: {type: OS::Heat::MultipartMime, properties: {parts: [{config: {str_replace: {template: "#!/bin/sh\nTTTTKKKKKKKKHHHHHHH", params: *sizes}}}]}}
      vm: {type: OS::Nova::Server, properties: {<<: *server, user_data_format: RAW, user_data: {get_resource: mime}}}
  a cloud-config too large:
    rule: nova-limit
    reason: "field/attribute user_data"
    resources:
      config: {type: OS::Heat::CloudConfig, properties: {cloud_config: {write_files: [{path: /a, content: {str_replace: {template: "#!/bin/sh\nTTTTT", params: *sizes}}}]}}}
      vm: {type: OS::Nova::Server, properties: {<<: *server, user_data_format: RAW, user_data: {get_resource: config}}}
  the group `default` on a server, by its open network:
    resources:
      net: *open_net
      vm: {type: OS::Nova::Server, properties: {<<: *server, security_groups: [default]}}
  a property that value_specs overrides:
    resources:
      net: *open_net
      group: *group
      port: {type: OS::Neutron::Port, properties: {network: *net, security_groups: *groups, value_specs: {port_security_enabled: true}}}
  an address pair twice:
    rule: port-security
    reason: duplicate address pair
    resources:
      port: {type: OS::Neutron::Port, properties: {network: *net, allowed_address_pairs: [{ip_address: 10.7.0.9}, {ip_address: 10.7.0.9}]}}
  eleven address pairs:
    rule: port-security
    reason: exceeds the maximum
    resources:
      port: {type: OS::Neutron::Port, properties: {network: *net, allowed_address_pairs: {repeat: {for_each: {N: {str_split: [' ', 1 2 3 4 5 6 7 8 9 10 11]}}, template: {ip_address: 10.7.1.N}}}}}
  one rule for a whole group:
    rule: security-group-rule
    reason: already exists
    resources:
      group: *group
      rules: {type: OS::Heat::ResourceGroup, properties: {count: 4, resource_def: {type: OS::Neutron::SecurityGroupRule, properties: {<<: *ssh, security_group: {get_resource: group}}}}}
  a router on a subnet that expects another:
    rule: port-address
    reason: external router
    resources:
      subnet: {type: OS::Neutron::Subnet, properties: {<<: *subnet6, ipv6_address_mode: slaac}}
      router: *router
      uplink: *uplink
  a floating IP on a dual-stack network without a router:
    rule: floating-ip-route
    reason: not reachable
    resources:
      subnet6: {type: OS::Neutron::Subnet, properties: *subnet6}
      port: {type: OS::Neutron::Port, properties: {network: *net}}
      address: {type: OS::Neutron::FloatingIP, properties: *address}
  two floating IPs for one port:
    rule: floating-ip-route
    reason: already has a floating IP
    resources:
      router: *router
      uplink: *uplink
      port: *port
      address: {type: OS::Neutron::FloatingIP, properties: *address}
      second: {type: OS::Neutron::FloatingIP, depends_on: address, properties: *address}
  a group listed twice:
    rule: refused-at-create
    reason: Duplicate
    resources:
      group: *group
      port: {type: OS::Neutron::Port, properties: {network: *net, security_groups: [{get_resource: group}, {get_resource: group}]}}
  a MAC address copied on one network:
    rule: refused-at-create
    reason: is in use
    resources:
      port: *port
      copy: {type: OS::Neutron::Port, properties: {network: *net, mac_address: {get_attr: [port, mac_address]}}}
  a port for two servers:
    rule: several-holders
    reason: in use
    resources:
      port: *port
      one: {type: OS::Nova::Server, properties: &plugged {image: debian-12, flavor: m1.large, user_data_format: RAW, networks: [{port: {get_resource: port}}]}}
      two: {type: OS::Nova::Server, depends_on: one, properties: *plugged}
  an image for a volume of no size:
    rule: refused-at-create
    reason: non-zero size
    resources:
      server: {type: OS::Nova::Server, properties: {<<: &diskless {flavor: m1.large, user_data_format: RAW, networks: [*on_subnet]}, block_device_mapping_v2: [{image: debian-12}]}}
  an empty boot volume:
    rule: refused-at-create
    reason: not bootable
    resources:
      disk: {type: OS::Cinder::Volume, properties: {size: 1}}
      server: {type: OS::Nova::Server, properties: {<<: *diskless, block_device_mapping_v2: [{volume_id: {get_resource: disk}}]}}
  a server group by its name:
    rule: refused-at-create
    reason: group
    resources:
      server: {type: OS::Nova::Server, properties: {<<: *diskless, image: debian-12, scheduler_hints: {group: apart}}}
  rules for a soft policy:
    rule: refused-at-create
    reason: anti-affinity
    resources:
      near: {type: OS::Nova::ServerGroup, properties: {policies: [affinity], rules: {max_server_per_host: 2}}}
  a next hop on no subnet:
    rule: refused-at-create
    reason: nexthop is not connected
    resources:
      router: {type: OS::Neutron::Router}
      uplink: *uplink
      route: {type: OS::Neutron::ExtraRouteSet, depends_on: uplink, properties: {router: {get_resource: router}, routes: [{destination: 10.9.0.0/16, nexthop: 10.8.0.9}]}}
  a next hop on a subnet:
    resources:
      router: {type: OS::Neutron::Router}
      uplink: *uplink
      route: {type: OS::Neutron::ExtraRouteSet, depends_on: uplink, properties: {router: {get_resource: router}, routes: [{destination: 10.9.0.0/16, nexthop: 10.7.0.9}]}}
  no gateway for a range from a pool:
    resources:
      pool: {type: OS::Neutron::SubnetPool, properties: {prefixes: [10.60.0.0/16], default_prefixlen: 26}}
      subnet: {type: OS::Neutron::Subnet, properties: {network: *net, subnetpool: {get_resource: pool}, gateway_ip: null}}
      router: {type: OS::Neutron::Router}
      uplink: *uplink
  an empty boot volume in the older mapping:
    rule: refused-at-create
    reason: not bootable
    resources:
      disk: {type: OS::Cinder::Volume, properties: {size: 1}}
      server: {type: OS::Nova::Server, properties: {<<: *diskless, block_device_mapping: [{device_name: vda, volume_id: {get_resource: disk}}]}}
  a single route to a hop on no subnet:
    rule: refused-at-create
    reason: nexthop is not connected
    resources:
      router: {type: OS::Neutron::Router}
      uplink: *uplink
      route: {type: OS::Neutron::ExtraRoute, depends_on: uplink, properties: {router_id: {get_resource: router}, destination: 10.9.0.0/16, nexthop: 10.8.0.9}}
  a route twice:
    rule: several-holders
    reason: duplicates an existing route
    resources:
      router: {type: OS::Neutron::Router}
      uplink: *uplink
      route: {type: OS::Neutron::ExtraRoute, depends_on: uplink, properties: &route {router_id: {get_resource: router}, destination: 10.9.0.0/16, nexthop: 10.7.0.9}}
      second: {type: OS::Neutron::ExtraRoute, depends_on: route, properties: *route}
  a MAC address twice:
    rule: several-holders
    reason: is in use
    resources:
      port: {type: OS::Neutron::Port, properties: &mac {network: *net, mac_address: "fa:16:3e:00:00:07"}}
      second: {type: OS::Neutron::Port, depends_on: port, properties: *mac}
  a key pair's name twice:
    rule: several-holders
    reason: already exists
    resources:
      key: {type: OS::Nova::KeyPair, properties: &key {name: ours, public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJNGiPv3BpjwYiDZkUeGcM53SPvhnCpajGnYKUopKo6H}}
      second: {type: OS::Nova::KeyPair, depends_on: key, properties: *key}
  a deployment to a server that fetches none:
    rule: refused-at-create
    stuck: run
    resources:
      server: {type: OS::Nova::Server, properties: {<<: *diskless, image: debian-12}}
      script: {type: OS::Heat::SoftwareConfig, properties: {group: script, config: "#!/bin/sh"}}
      run: {type: OS::Heat::SoftwareDeploymentGroup, properties: {config: {get_resource: script}, servers: {one: {get_resource: server}}, signal_transport: HEAT_SIGNAL}}
  a load balancer with TCP and UDP on one port:
    resources:
      balancer: *balancer
      listener: *listener
      pool: {type: OS::Octavia::Pool, properties: {<<: *listened_to, protocol: HTTP}}
      monitor: {type: OS::Octavia::HealthMonitor, properties: {<<: *probe, type: HTTP, url_path: /, http_method: GET, expected_codes: "200"}}
      member: {type: OS::Octavia::PoolMember, properties: *member}
      second: {type: OS::Octavia::PoolMember, properties: {<<: *member, protocol_port: 54}}
      udp_pool: {type: OS::Octavia::Pool, properties: {<<: *tcp_pool, protocol: UDP, session_persistence: {type: SOURCE_IP}}}
      udp: {type: OS::Octavia::Listener, properties: {<<: *tcp, protocol: UDP, default_pool: {get_resource: udp_pool}}}
      udp_monitor: {type: OS::Octavia::HealthMonitor, properties: {<<: *probe, pool: {get_resource: udp_pool}}}
  a path for a TCP monitor:
    rule: refused-at-create
    reason: url_path is not a valid option
    resources:
      balancer: *balancer
      pool: *pool
      monitor: {type: OS::Octavia::HealthMonitor, properties: {<<: *probe, url_path: /}}
  a method for a TCP monitor:
    rule: refused-at-create
    reason: http_method is not a valid option
    resources:
      balancer: *balancer
      pool: *pool
      monitor: {type: OS::Octavia::HealthMonitor, properties: {<<: *probe, http_method: GET}}
  codes for a TCP monitor:
    rule: refused-at-create
    reason: expected_codes is not a valid option
    resources:
      balancer: *balancer
      pool: *pool
      monitor: {type: OS::Octavia::HealthMonitor, properties: {<<: *probe, expected_codes: "200"}}
  a UDP monitor for a TCP pool:
    rule: refused-at-create
    reason: only supported for pools of type
    resources:
      balancer: *balancer
      pool: *pool
      monitor: {type: OS::Octavia::HealthMonitor, properties: {<<: *probe, type: UDP-CONNECT}}
  a ping for a UDP pool:
    rule: refused-at-create
    reason: so only
    resources:
      balancer: *balancer
      pool: *udp_pool
      monitor: {type: OS::Octavia::HealthMonitor, properties: {<<: *probe, type: PING}}
  a TCP pool for an HTTP listener:
    rule: refused-at-create
    reason: is invalid while the listener protocol
    resources:
      balancer: *balancer
      listener: {type: OS::Octavia::Listener, properties: {<<: *tcp, protocol: HTTP}}
      pool: {type: OS::Octavia::Pool, properties: *listened_to}
  the same pool, if it also names its load balancer:
    resources:
      balancer: *balancer
      listener: {type: OS::Octavia::Listener, properties: {<<: *tcp, protocol: HTTP}}
      pool: {type: OS::Octavia::Pool, properties: {<<: *listened_to, loadbalancer: *balancer_id}}
  a TCP pool for a UDP listener:
    rule: refused-at-create
    reason: is invalid while the listener protocol
    resources:
      balancer: *balancer
      listener: {type: OS::Octavia::Listener, properties: {<<: *tcp, protocol: UDP}}
      pool: {type: OS::Octavia::Pool, properties: *listened_to}
  an HTTP pool as the default of an HTTPS listener:
    rule: refused-at-create
    reason: is invalid while the listener protocol
    resources:
      balancer: *balancer
      pool: {type: OS::Octavia::Pool, properties: {<<: *tcp_pool, protocol: HTTP}}
      listener: {type: OS::Octavia::Listener, properties: {<<: *tcp, protocol: HTTPS, default_pool: *pool_id}}
  cookies for a UDP pool:
    rule: refused-at-create
    reason: not supported for UDP
    resources:
      balancer: *balancer
      pool: {type: OS::Octavia::Pool, properties: {<<: *tcp_pool, protocol: UDP, session_persistence: {type: HTTP_COOKIE}}}
  two listeners on one port:
    rule: several-holders
    stuck: second
    resources:
      balancer: *balancer
      listener: *listener
      second: {<<: *listener, depends_on: listener}
  two pools for one listener:
    rule: several-holders
    stuck: second
    resources:
      balancer: *balancer
      listener: *listener
      pool: {type: OS::Octavia::Pool, properties: *listened_to}
      second: {type: OS::Octavia::Pool, depends_on: pool, properties: *listened_to}
  two monitors for one pool:
    rule: several-holders
    stuck: second
    resources:
      balancer: *balancer
      pool: *pool
      monitor: {type: OS::Octavia::HealthMonitor, properties: *probe}
      second: {type: OS::Octavia::HealthMonitor, depends_on: monitor, properties: *probe}
  a pool's member twice:
    rule: several-holders
    stuck: second
    resources:
      balancer: *balancer
      pool: *pool
      member: {type: OS::Octavia::PoolMember, properties: *member}
      second: {type: OS::Octavia::PoolMember, depends_on: member, properties: *member}
  one address for two load balancers:
    rule: several-holders
    reason: already allocated
    resources:
      balancer: {type: OS::Octavia::LoadBalancer, properties: &at_address {vip_subnet: *subnet_id, vip_address: 10.7.0.99}}
      second: {type: OS::Octavia::LoadBalancer, depends_on: balancer, properties: *at_address}
