# Needed if: !api.address

# The inner cloud's traffic may leave by another interface than it came in on.
disable_rp_filter() {
  local setting
  printf 'net.ipv4.conf.%s.rp_filter = 0\n' all default '*' |
    write_file /etc/sysctl.d/99-heatgen.conf
  for setting in /proc/sys/net/ipv4/conf/*/rp_filter; do echo 0 >"$setting"; done
}

# At first boot:
step rp_filter disable_rp_filter
