# Needed if: ntp_servers
# Values: ntp_servers

configure_ntp() {
  local list servers
  list=$(checked ntp_servers '\[("[[:alnum:].:_-]+",? ?)+\]')
  read -ra servers <<<"${list//[\[\]\",]/ }"
  if [[ -d /etc/chrony/sources.d ]]; then
    printf 'server %s iburst prefer\n' "${servers[@]}" |
      write_file /etc/chrony/sources.d/heatgen.sources
    systemctl restart chrony
  else
    lines '[Time]' "NTP=${servers[*]}" | write_file /etc/systemd/timesyncd.conf.d/heatgen.conf
    systemctl restart systemd-timesyncd
  fi
}
