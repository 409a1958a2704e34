# Needed if: node_type=frr
# Values: peers

# An internal BGP peer of every worker, for BGP VPN and EVPN tests.
configure_frr() {
  local list peers peer family address
  list=$(checked peers '[0-9a-f.:, ]*')
  read -ra peers <<<"${list//,/ }"
  address=$(value nic.tunnel.address)
  retry apt_install frr
  sed -i 's/^bgpd=.*/bgpd=yes/' /etc/frr/daemons
  {
    lines 'frr defaults traditional' 'log syslog informational' 'router bgp 64512' \
      " bgp router-id ${address:-$(value nic.control.address)}" \
      ' neighbor cluster peer-group' ' neighbor cluster remote-as 64512'
    for peer in "${peers[@]}"; do lines " neighbor $peer peer-group cluster"; done
    for family in 'ipv4 vpn' 'l2vpn evpn'; do
      lines " address-family $family" '  neighbor cluster activate' ' exit-address-family'
    done
  } >/etc/frr/frr.conf
  systemctl enable frr
  systemctl restart frr
}

# At first boot:
if node_is frr; then step frr configure_frr; fi
