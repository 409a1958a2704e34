# Needs: host_ntp?
# Values: ntp_servers

prepare_network() {
  local address entry
  address=$(value nic.control.address)
  [[ $(link_with "$address") ]] || fail "no NIC holds the control address $address"
  entry="$address $(hostname)"
  grep -qxF "$entry" /etc/hosts || echo "$entry" >>/etc/hosts
  if is_set ntp_servers; then configure_ntp; fi
}

# At first boot:
step host prepare_network
