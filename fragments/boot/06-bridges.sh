# Needed if: nic.1

# write_netplan KEY [BRIDGE [ADDRESS/LENGTH]]: takes nic.KEY from cloud-init and makes it static.
write_netplan() {
  local name
  name=$(find_nic "$1")
  python3 /opt/heatgen/write_netplan.py "$(value "nic.$1")" "$name" "${2-}" "${3-}"
  ip -4 address flush dev "$name"
}

# bridge_nic KEY BRIDGE: puts nic.KEY in a bridge, which takes over its address and MAC.
bridge_nic() {
  write_netplan "$1" "$2"
  apply_netplan
  retry holds_address "$2" "$(value "nic.$1.address")"
}

# Netplan has had veth pairs only since 0.107, which is newer than Ubuntu 22.04.
# plug_veth BRIDGE PORT END: a veth pair with PORT in the bridge, and END left for others to use.
plug_veth() {
  local mtu
  retry has_link "$1"
  mtu=$(<"/sys/class/net/$1/mtu")
  has_link "$2" || ip link add name "$2" type veth peer name "$3"
  ip link set dev "$2" mtu "$mtu" master "$1" up
  ip link set dev "$3" mtu "$mtu" up
}
