# Needed if: nic.1
# Needs: bridges

# The control NIC stays as cloud-init set it up, and keeps the only default route.
configure_nics() {
  local index
  lines 'network: {config: disabled}' | write_file /etc/cloud/cloud.cfg.d/99-heatgen.cfg
  for ((index = 1; ; index++)); do
    has_network "$index" || break
    write_netplan "$index"
  done
  apply_netplan
  while ((--index)); do
    retry holds_address "$(find_nic "$index")" "$(value "nic.$index.address")"
  done
  retry default_route_is_on "$(find_nic control)"
}

default_route_is_on() {
  [[ $(ip -4 route show default | grep -Po ' dev \K\S+' | sort -u) == "$1" ]]
}

# At first boot:
if has_network 1; then step nics configure_nics; fi
