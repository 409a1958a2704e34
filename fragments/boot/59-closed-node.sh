# The metadata service hands out the user data, which holds the secrets that join nodes. Pods on a
# manager's own network are kept from it too.
close_metadata() {
  drop_metadata iptables PREROUTING 169.254.169.254
  if manages_cluster; then
    drop_metadata iptables OUTPUT 169.254.169.254
    drop_metadata ip6tables OUTPUT fe80::a9fe:a9fe
  fi
}

# In the table `raw`, which comes before any rule of a pod network.
drop_metadata() {
  local rule=("$2" -d "$3" -p tcp --dport 80 -j DROP)
  "$1" -w -t raw -C "${rule[@]}" 2>/dev/null || "$1" -w -t raw -A "${rule[@]}"
}

await_cluster() { founds_cluster || wait_until find_manager >/dev/null; }

# At first boot:
if in_cluster && is_set api.address; then
  step metadata 'on_every_boot close_metadata'
  step cluster await_cluster
fi
