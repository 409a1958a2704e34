# `netplan apply` reconfigures each link twice at once, which can leave networkd stuck with no lease.
# Several steps in a row would pass systemd's limit on restarts.
apply_netplan() {
  netplan generate
  systemctl reset-failed systemd-networkd
  systemctl restart systemd-networkd
}
