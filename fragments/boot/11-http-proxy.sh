# Needed if: proxy.url
# Values: proxy.no_proxy proxy.url

# For apt, for this script's downloads, and for the container runtime.
use_http_proxy() {
  local unit
  http_proxy=$(checked proxy.url 'https?://[][:alnum:].:[_-]+/?')
  https_proxy=$http_proxy
  no_proxy=$(hosts_without_proxy)
  # apt reads these too. Other programs differ on which letter case wins, so there is only one.
  export http_proxy https_proxy no_proxy
  unset HTTP_PROXY HTTPS_PROXY NO_PROXY
  {
    printf 'Acquire::%s::Proxy "%s";\n' http "$http_proxy" https "$http_proxy"
    # Later runs of apt have no such environment, and its configuration knows only whole names.
    tr , '\n' <<<"$no_proxy" |
      sed -En 's/^[[:alnum:]][[:alnum:].-]*$/Acquire::http::Proxy::& "DIRECT";/p'
  } | write_file /etc/apt/apt.conf.d/90heatgen-proxy
  for unit in containerd docker ${RUNTIME_UNITS-}; do
    lines '[Service]' \
      "Environment=HTTP_PROXY=$http_proxy HTTPS_PROXY=$http_proxy NO_PROXY=$no_proxy" |
      write_file "/etc/systemd/system/$unit.service.d/heatgen-proxy.conf"
  done
  systemctl daemon-reload
}

# The cluster's own addresses, and then those of the profile.
hosts_without_proxy() {
  local given
  given=$(checked proxy.no_proxy '\[("[[:alnum:].:/*_-]+",? ?)*\]')
  printf '%s,' localhost 127.0.0.1 "$(hostname)" "$(value nic.control.cidr)" \
    "${CLUSTER_HOSTS-}${given//[\[\]\" ]/}" | sed 's/,*$//'
}

# At first boot:
if is_set proxy.url; then step http_proxy use_http_proxy; fi
