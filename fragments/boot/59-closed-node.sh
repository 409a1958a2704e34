# Needed if: node_type=ucp|master|worker
# Needs: cluster

# The metadata service hands out the user data, which holds the secrets that join nodes. A pod on the
# node's own network cannot be told from the node, so nothing may reach it.
close_metadata() {
  drop_metadata iptables 169.254.169.254
  [[ ! -e /proc/net/if_inet6 ]] || drop_metadata ip6tables fe80::a9fe:a9fe
}

# What is only bridged passes: the servers of an inner cloud have a metadata service of their own.
drop_metadata() {
  local rule=(POSTROUTING -d "$2" -p tcp --dport 80 -m physdev ! --physdev-is-bridged -j DROP)
  "$1" -w -t mangle -C "${rule[@]}" 2>/dev/null || "$1" -w -t mangle -I "${rule[@]}"
}

# At first boot:
if in_cluster; then step metadata 'on_every_boot close_metadata'; fi
