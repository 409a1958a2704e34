# Works if: nic.tunnel
# Needed if: tungstenfabric_enabled tun_network_gateway
# Values: external_data_network_cidr external_router_lo_ip tun_network_gateway
# Values: tungstenfabric_enabled

# The vRouter's tunnels to the external router must leave by the tunnel network. Its NIC keeps
# its address, for the vRouter to take over.
route_to_external_router() {
  local nic
  nic=$(find_nic tunnel)
  jq --arg nic "$nic" '.tun_network_gateway as $via
    | [.external_data_network_cidr, .external_router_lo_ip + "/32"]
    | {network: {version: 2, ethernets: {($nic): {routes: map({to: ., via: $via})}}}}
  ' /etc/heatgen/values.json | write_file /etc/netplan/61-heatgen-tungsten-fabric.yaml 600
  apply_netplan
  retry has_route "$(value external_router_lo_ip)"
}

has_route() { [[ $(ip -4 route show exact "$1") ]]; }

# At first boot:
if is_set tungstenfabric_enabled && has_network tunnel && is_set tun_network_gateway; then
  step tungsten_fabric route_to_external_router
fi
