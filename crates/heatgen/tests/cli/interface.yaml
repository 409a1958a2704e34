# What pipelines rely on in top.yaml. More may be added; nothing here may change.

# name: [type, default]
parameters:
  acmp_cinder_lvm_loop_device_size: [number, 0]
  acmp_lvm_loop_device_size: [number, 0]
  acmp_metadata: [json, {}]
  acmp_size: [number, 0]
  acmps_flavor: [string, "system.compact.openstack.control.ephemeral.numa"]
  availability_zone: [string, "nova"]
  binary_base_url: [string, "http://binary.mirantis.com"]
  cluster_public_key: [string]
  cmp_cinder_lvm_loop_device_size: [number, 0]
  cmp_lvm_loop_device_size: [number, 50]
  cmp_metadata: [json, {}]
  cmp_size: [number, 0]
  cmps_flavor: [string, "system.compact.openstack.control"]
  control_network_cidr: [string, "10.10.0.0/24"]
  control_network_host_routes: [json, []]
  devops_utils_refspec: [string, "master"]
  dns_nameservers: [json, []]
  docker_default_address_pool: [string, "10.128.0.0/16"]
  docker_ee_packages: [string, "docker-ee"]
  docker_ee_release: [string, "stable-19.03"]
  docker_ee_url: [string, "https://repos.mirantis.com/ubuntu"]
  docker_ucp_image: [string, "docker/ucp:3.2.4"]
  docker_ucp_swarm_data_port: [string, "4789"]
  evpn_network_cidr: [string, "10.20.100.0/24"]
  evpn_network_ipam_pool_end: [string, "10.20.100.99"]
  evpn_network_ipam_pool_start: [string, "10.20.100.2"]
  evpn_network_pool_end: [string, "10.20.100.200"]
  evpn_network_pool_start: [string, "10.20.100.105"]
  evpn_network_vmx_ip: [string, ""]
  external_control_gateway_ip: [string, "10.199.0.1"]
  external_control_network_cidr: [string, "10.199.0.0/24"]
  external_data_network_cidr: [string, "10.200.0.0/24"]
  external_router_control_ip: [string, "10.199.0.5"]
  external_router_data_ip: [string, "10.200.0.5"]
  external_router_lo_ip: [string, "10.199.199.199"]
  external_services_network_cidr: [string, "10.172.1.0/24"]
  external_services_network_gateway: [string, "10.172.1.1"]
  external_services_network_ipam_pool_end: [string, "10.172.1.99"]
  external_services_network_ipam_pool_start: [string, "10.172.1.2"]
  frr_metadata: [json, {}]
  frr_size: [number, 0]
  frrs_flavor: [string, "system.compact.openstack.control"]
  functions_override: [string, ""]
  gtw_metadata: [json, {}]
  gtw_size: [number, 0]
  gtws_flavor: [string, "system.compact.openstack.control"]
  hardware_metadata: [string, ""]
  huge_pages: [string, "0,0"]
  image: [string]
  ironic_baremetal_network_cidr: [string, "10.13.0.0/24"]
  ironic_baremetal_network_gateway: [string, ""]
  ironic_baremetal_network_interface: [string, "veth-bm"]
  ironic_baremetal_network_ipam_pool_end: [string, "10.13.0.99"]
  ironic_baremetal_network_ipam_pool_start: [string, "10.13.0.2"]
  ironic_baremetal_network_pool_end: [string, "10.13.0.200"]
  ironic_baremetal_network_pool_start: [string, "10.13.0.100"]
  ironic_baremetal_network_vbmc_interface: [string, "veth-vbmc"]
  ironic_baremetal_provisioning_interface: [string, "br-baremetal"]
  ironic_baremetal_pxe_interface: [string, "pxe.1000"]
  ironic_baremetal_tunnel_cidr: [string, "10.16.0.0/24"]
  ironic_mt_enabled: [boolean, false]
  k0s_version: [string, ""]
  kubectl_version: [string, "1.18.8"]
  kubernetes_container_runtime: [string, "docker"]
  kubernetes_installer: [string, "ucp"]
  live_migration_interface: [string, ""]
  lma_metadata: [json, {}]
  lma_size: [number, 0]
  lmas_flavor: [string, "system.compact.openstack.control"]
  master_metadata: [json, {"role": "master"}]
  masters_flavor: [string, "system.compact.openstack.proxy"]
  masters_size: [number, 2]
  metallb_address_pools: [comma_delimited_list, []]
  ntw_metadata: [json, {}]
  ntw_size: [number, 0]
  ntws_flavor: [string, "mos.tf.control"]
  osd_metadata: [json, {}]
  osd_size: [number, 0]
  osds_flavor: [string, "system.virtual.ceph.osd"]
  private_floating_interface: [string]
  private_floating_network_cidr: [string, "10.11.12.0/24"]
  private_floating_network_gateway: [string, ""]
  private_floating_network_interface: [string, "veth-phy"]
  private_floating_network_ipam_pool_end: [string, "10.11.12.70"]
  private_floating_network_ipam_pool_start: [string, "10.11.12.2"]
  private_floating_network_pool_end: [string, "10.11.12.200"]
  private_floating_network_pool_start: [string, "10.11.12.100"]
  public_net_id: [string, ""]
  secure_overlay_enabled: [boolean, false]
  single_node: [string, "false"]
  storage_backend_interface: [string, "ens6"]
  storage_backend_network_cidr: [string, "10.11.0.0/24"]
  storage_frontend_interface: [string, "ens5"]
  storage_frontend_network_cidr: [string, "10.12.0.0/24"]
  storage_frontend_network_gateway: [string, "10.12.0.1"]
  storage_frontend_network_ipam_pool_end: [string, "10.12.0.254"]
  storage_frontend_network_ipam_pool_start: [string, "10.12.0.3"]
  tsrv_metadata: [json, {"labels": {"tempest": "enabled", "stepler": "enabled", "local-volume-provisioner": "enabled"}}]
  tsrv_size: [number, 1]
  tsrvs_flavor: [string, "mosk.s.testserver"]
  tun_network_cidr: [string, "10.15.0.0/24"]
  tun_network_gateway: [string, "10.15.0.1"]
  tun_network_host_routes: [json, []]
  tun_network_pool_end: [string, "10.15.0.99"]
  tun_network_pool_start: [string, "10.15.0.2"]
  tungstenfabric_enabled: [boolean, false]
  tunnel_interface: [string, ""]
  ucp_audit_log_level: [string, ""]
  ucp_boot_timeout: [number, 3600]
  ucp_flavor: [string, "mosk.s.ucp"]
  ucp_metadata: [json, {"role": "ucp"}]
  vbmc_metadata: [json, {}]
  vbmc_size: [number, 0]
  vbmcs_flavor: [string, "system.compact.openstack.control"]
  vmx_enabled: [boolean, false]
  vmx_junos_flav: [string, "vcp.lite"]
  vmx_junos_img: [string, "vmx-re-2nets-x86-64-17.1R1.8"]
  vmx_linux_flav: [string, "vfp.lite"]
  vmx_linux_img: [string, "vPFC-20170216"]
  volumes_per_osd_instance: [number, 0]
  vsrx_enabled: [boolean, false]
  vsrx_flavor: [string, "oc_vsrx"]
  vsrx_image: [string, "mos-vsrx-2nets-ctl-data"]
  worker_metadata: [json, {}]
  worker_size: [number, 5]
  workers_flavor: [string, "system.compact.openstack.control"]

# name: its type, or that of its members
resources:
  accessible_network: MCP2::NetworkAcc
  acmps: MCP2::SrvInstancesCephOSD
  cmps: MCP2::SrvInstancesCephOSD
  external_services_network: MCP2::NetworkExtSrv
  frrs: MCP2::SrvInstancesCephOSD
  gtws: MCP2::SrvInstancesCeph
  ironic_baremetal_network: MCP2::NetworkIronicFlat
  key_pair: OS::Nova::KeyPair
  keypair_name: OS::Heat::RandomString
  lmas: MCP2::SrvInstancesCeph
  masters: MCP2::SrvInstances
  ntws: MCP2::SrvInstancesCephOSD
  osds: MCP2::SrvInstancesCephOSD
  private_floating_network: MCP2::NetworkPrvFl
  storage_network: MCP2::NetworkAccStorage
  tsrvs: MCP2::SrvInstancesCeph
  tun_network: MCP2::NetworkTun
  ucp: MCP2::SrvInstances
  vbmcs: MCP2::SrvInstancesCeph
  vmx: MCP2::VMX
  vsrx: MCP2::VSRX
  workers: MCP2::SrvInstancesCephOSD

conditions:
  aio_deploy:
  ext_router_deploy:
  tf:
  vmx_deploy:
  vsrx_deploy:

# name: what it reads
outputs:
  accessible_router: accessible_network accessible_router
  acmps_ips: acmps server_public_ip
  acmps_wc_data: acmps wc_data
  cmps_ips: cmps server_public_ip
  cmps_wc_data: cmps wc_data
  control_network_ext_router_ip: external_router_control_ip
  evpn_network_cidr: evpn_network_cidr
  evpn_network_pool_end: evpn_network_pool_end
  evpn_network_pool_start: evpn_network_pool_start
  frrs_ips: frrs server_public_ip
  frrs_tunnel_ips: frrs server_tun_ip
  gtws_ips: gtws server_public_ip
  gtws_wc_data: gtws wc_data
  ironic_baremetal_network_gateway: ironic_baremetal_network_gateway
  ironic_baremetal_network_interface: ironic_baremetal_network_interface
  ironic_baremetal_network_pool_end: ironic_baremetal_network_pool_end
  ironic_baremetal_network_pool_start: ironic_baremetal_network_pool_start
  ironic_baremetal_network_vbmc_interface: ironic_baremetal_network_vbmc_interface
  ironic_baremetal_provisioning_interface: ironic_baremetal_provisioning_interface
  ironic_baremetal_pxe_interface: ironic_baremetal_pxe_interface
  live_migration_interface: live_migration_interface
  lmas_ips: lmas server_public_ip
  lmas_wc_data: lmas wc_data
  masters_ips: masters server_public_ip
  masters_wc_data: masters wc_data
  metallb_address_pools: metallb_address_pools
  ntws_ips: ntws server_public_ip
  ntws_wc_data: ntws wc_data
  osds_ips: osds server_public_ip
  osds_wc_data: osds wc_data
  private_floating_cidr: private_floating_network_cidr
  private_floating_network_gateway: private_floating_network_gateway
  private_floating_network_interface: private_floating_network_interface
  private_floating_network_pool_end: private_floating_network_pool_end
  private_floating_network_pool_start: private_floating_network_pool_start
  public_network_ext_router_ip: if vmx_deploy vmx re_floating_ip vsrx server_public_ip
  storage_backend_network_cidr: storage_backend_network_cidr
  storage_frontend_network_cidr: storage_frontend_network_cidr
  tsrvs_ips: tsrvs server_public_ip
  tsrvs_private_floating_ips: tsrvs server_private_floating_ip
  tun_network_ext_router_ip: tun_network_gateway
  tungstenfabric_enabled: tungstenfabric_enabled
  tunnel_interface: tunnel_interface
  ucp_ips: ucp server_public_ip
  ucp_private_floating_ip: ucp server_private_floating_ip
  ucp_wc_data: ucp wc_data
  vbmc_ironic_baremetal_ips: vbmcs server_ironic_baremetal_ip
  vbmcs_ips: vbmcs server_public_ip
  worker_private_floating_ips: if aio_deploy ucp server_private_floating_ip workers server_private_floating_ip
  workers_ips: workers server_public_ip
  workers_wc_data: workers wc_data
