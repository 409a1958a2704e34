# The standard topology, in the format of heatgen.yaml. A project's file is laid over this one.
# Every name here is a parameter, a resource or an output of stacks that are running: keep it.

networks:
  control:
    description: Management, Kubernetes and the way out
    purpose: control
    cidr: 10.10.0.0/24
    dns: []
    host_routes: []
    names:
      resource: accessible_network
      fragment: {type: NetworkAcc, file: NetworkAccVM, baremetal_file: NetworkAccBM}
      stem: accessible
      id_output: public_network
      address_output: server_private_ip
      parameters: {dns: dns_nameservers}

  private_floating:
    description: Floating IPs of the inner cloud
    purpose: floating
    cidr: 10.11.12.0/24
    pool: {start: 10.11.12.2, end: 10.11.12.70}
    inner_pool: {start: 10.11.12.100, end: 10.11.12.200}
    routed: true
    gateway: ""
    interface: ens4
    required: [interface]
    names:
      fragment: {type: NetworkPrvFl}
      outputs: {cidr: private_floating_cidr}

  storage_frontend:
    description: Ceph's clients
    cidr: 10.12.0.0/24
    pool: {start: 10.12.0.3, end: 10.12.0.254}
    routed: true
    gateway: 10.12.0.1
    dhcp: true
    interface: ens5
    names: &storage
      resource: storage_network
      fragment: {type: NetworkAccStorage, file: NetworkAccVMStorage}

  storage_backend:
    description: Ceph's replication
    cidr: 10.11.0.0/24
    dhcp: true
    interface: ens6
    names: *storage

  tun:
    description: Tunnels of the inner cloud
    purpose: tunnel
    cidr: 10.15.0.0/24
    # Pipelines readdress nodes from .100 up, out of sight of the outer cloud's ARP responder.
    pool: {start: 10.15.0.2, end: 10.15.0.99}
    routed: true
    gateway: 10.15.0.1
    host_routes: []
    names:
      parameters: {pool.start: tun_network_pool_start, pool.end: tun_network_pool_end}

  ironic_baremetal:
    description: Provisioning by the inner cloud's Ironic
    purpose: provisioning
    cidr: 10.13.0.0/24
    pool: {start: 10.13.0.2, end: 10.13.0.99}
    inner_pool: {start: 10.13.0.100, end: 10.13.0.200}
    gateway: ""
    names:
      fragment: {type: NetworkIronicFlat}

  external_services:
    description: Load balancers of the cluster
    cidr: 10.172.1.0/24
    pool: {start: 10.172.1.2, end: 10.172.1.99}
    routed: true
    gateway: 10.172.1.1
    names:
      fragment: {type: NetworkExtSrv}

  external_control:
    description: Management of the vMX or vSRX
    purpose: router_control
    cidr: 10.199.0.0/24
    # Without a pool, a DHCP port could take the router's fixed address first.
    pool: {start: 10.199.0.10, end: 10.199.0.254}
    gateway: 10.199.0.1
    router_ip: 10.199.0.5
    dhcp: true
    names:
      id_output: external_router_control_network
      parameters: {gateway: external_control_gateway_ip, router_ip: external_router_control_ip}

  external_data:
    description: Traffic through the vMX or vSRX
    purpose: router_data
    cidr: 10.200.0.0/24
    pool: {start: 10.200.0.10, end: 10.200.0.254}
    router_ip: 10.200.0.5
    dhcp: true
    names:
      id_output: external_router_data_network
      parameters: {router_ip: external_router_data_ip}

  evpn:
    description: EVPN tests behind the vMX
    purpose: evpn
    cidr: 10.20.100.0/24
    pool: {start: 10.20.100.2, end: 10.20.100.99}
    inner_pool: {start: 10.20.100.105, end: 10.20.100.200}
    router_ip: ""
    names:
      parameters: {router_ip: evpn_network_vmx_ip}

# The order of the networks is that of the NICs, and gives them the names ens3, ens4, ...
server_types:
  - fragment: {type: SrvInstances, file: SrvInstancesVM, baremetal_file: SrvInstancesBM}
    networks: &basic [control, private_floating, external_services]
  - fragment: {type: SrvInstancesCeph, file: SrvInstancesVMCeph, baremetal_file: SrvInstancesBMCeph}
    networks: &ceph_client
      [control, private_floating, storage_frontend, ironic_baremetal, external_services]
  - fragment:
      type: SrvInstancesCephOSD
      file: SrvInstancesVMCephOSD
      baremetal_file: SrvInstancesBMCephOSD
    networks: &ceph_osd
      [control, private_floating, storage_frontend, storage_backend, ironic_baremetal, tun,
       external_services]

roles:
  ucp:
    description: The first manager, which installs the cluster
    token: mstr
    single: true
    node_type: first
    networks: *basic
    flavor: mosk.s.ucp
    metadata: {role: ucp}
    conditional_labels:
      - if_on: all_in_one
        labels:
          openstack-control-plane: enabled
          openstack-compute-node: enabled
          openvswitch: enabled
          gateway: enabled
          role: ceph-osd-node
    address_outputs: {private_floating: ucp_private_floating_ip}
    names: {stem: ucp}

  masters:
    description: The other managers
    token: mstr
    count: 2
    node_type: manager
    networks: *basic
    flavor: system.compact.openstack.proxy
    metadata: {role: master}
    names:
      stem: master
      parameters: {count: masters_size}

  workers:
    description: Workers for the inner cloud's control plane
    token: wrkr
    count: 5
    count_if_unnamed: 0
    networks: *ceph_osd
    flavor: &control system.compact.openstack.control
    labels: {openstack-control-plane: enabled, openvswitch: enabled}
    conditional_labels:
      - {if_empty: cmps, labels: {openstack-compute-node: enabled}}
      - &osd_unless_dedicated {if_empty: osds, labels: {role: ceph-osd-node}}
    nova_lvm_size: 50
    cinder_lvm_size: 0
    all_in_one_stand_in: ucp
    address_outputs: {private_floating: worker_private_floating_ips}
    names:
      stem: worker
      parameters:
        nova_lvm_size: cmp_lvm_loop_device_size
        cinder_lvm_size: cmp_cinder_lvm_loop_device_size

  cmps:
    description: Compute nodes
    token: cmp
    networks: *ceph_osd
    flavor: *control
    labels: &compute {openstack-compute-node: enabled, openvswitch: enabled}
    conditional_labels: &compute_conditions
      - *osd_unless_dedicated
      - {if_on: tungsten_fabric, labels: {openvswitch: null, tfvrouter: enabled}}
    nova_lvm_size: 50
    cinder_lvm_size: 0

  acmps:
    description: Compute nodes with NUMA and huge pages
    token: acmp
    networks: *ceph_osd
    flavor: system.compact.openstack.control.ephemeral.numa
    labels: *compute
    conditional_labels: *compute_conditions
    huge_pages: "0,0"
    nova_lvm_size: 0
    cinder_lvm_size: 0
    names:
      parameters: {huge_pages: huge_pages}

  gtws:
    description: Network gateways
    token: gtw
    networks: *ceph_client
    flavor: *control
    labels: {openvswitch: enabled, gateway: enabled}

  lmas:
    description: Logging, monitoring and alerting
    token: lma
    networks: *ceph_client
    flavor: *control
    labels: {role: stacklight, stacklight: enabled}

  osds:
    description: Ceph storage nodes
    token: osd
    networks: *ceph_osd
    flavor: system.virtual.ceph.osd
    labels: {role: ceph-osd-node}
    volumes: 0
    names:
      parameters: {volumes: volumes_per_osd_instance}

  frrs:
    description: BGP peers outside Kubernetes
    token: frr
    node_type: bgp_peer
    networks: *ceph_osd
    flavor: *control
    peers: {role: workers, network: tun}
    address_outputs: {tun: frrs_tunnel_ips}

  ntws:
    description: Tungsten Fabric's control plane
    token: ntw
    networks: *ceph_osd
    flavor: mos.tf.control
    turns_on: tungsten_fabric
    labels:
      tfanalytics: enabled
      tfanalyticsdb: enabled
      tfconfig: enabled
      tfconfigdb: enabled
      tfcontrol: enabled
      tfwebui: enabled
      local-volume-provisioner: enabled

  vbmcs:
    description: Hosts of simulated bare-metal machines
    token: vbmc
    networks: *ceph_client
    flavor: *control
    labels: {virtualbmc: enabled}
    address_outputs: {ironic_baremetal: vbmc_ironic_baremetal_ips}

  tsrvs:
    description: Test servers
    token: tsrv
    count: 1
    networks: *ceph_client
    flavor: mosk.s.testserver
    metadata:
      labels: {tempest: enabled, stepler: enabled, local-volume-provisioner: enabled}
    address_outputs: {private_floating: tsrvs_private_floating_ips}
