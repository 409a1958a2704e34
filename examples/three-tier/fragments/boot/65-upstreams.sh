# shellcheck shell=bash
# Lists the application servers for the proxy.
list_upstreams() {
  local address addresses
  IFS=, read -ra addresses <<<"$(value peers)"
  for address in "${addresses[@]}"; do
    echo "$address:$(value application_port)"
  done >/etc/upstreams
}
if [[ $(value role) == proxy ]]; then step upstreams list_upstreams; fi
