# Works if: nic.provisioning
# Needed if: ironic_mt_enabled
# Needs: bridges
# Values: ironic_baremetal_pxe_interface ironic_baremetal_tunnel_cidr

address_ironic_tunnel() {
  local address
  address=$(ironic_tunnel_address)
  write_netplan provisioning '' "$address"
  apply_netplan
  retry holds_address "$(find_nic provisioning)" "${address%/*}"
}

# The host that this node is in the provisioning network, it is in the tunnel range too.
ironic_tunnel_address() {
  python3 /opt/heatgen/tunnel_address.py "$(value nic.provisioning.address)" \
    "$(value nic.provisioning.cidr)" "$(value ironic_baremetal_tunnel_cidr)" ||
    fail "ironic_baremetal_tunnel_cidr must be as large as the provisioning network"
}

# The outer cloud drops tagged frames, so the tenants' VLANs travel in VXLAN. Multicast, because a
# node does not know its peers. Port 8472, because swarm and the inner cloud both want 4789.
tunnel_ironic_vlans() {
  local nic pxe cidr vlan=1000
  nic=$(find_nic provisioning)
  pxe=$(value ironic_baremetal_pxe_interface)
  cidr=$(value nic.provisioning.cidr)
  if [[ $pxe =~ \.([0-9]+)$ ]]; then vlan=${BASH_REMATCH[1]}; fi
  has_link "$1" || ip link add name "$1" type bridge
  has_link vxlan-bm ||
    ip link add name vxlan-bm type vxlan id 1000 group 239.1.1.1 dstport 8472 dev "$nic"
  ip link set dev vxlan-bm master "$1" up
  ip link set dev "$1" up
  has_link "$pxe" || ip link add link "$1" name "$pxe" type vlan id "$vlan"
  ip address replace "$(value nic.provisioning.address)/${cidr#*/}" dev "$pxe"
  ip link set dev "$pxe" up
}
