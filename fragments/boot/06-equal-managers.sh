# Needed if: is_set api.address
founds_cluster() { [[ ${FOUNDS_CLUSTER-} ]]; }
manages_cluster() { node_is master; }

# Prints the first of the other managers that takes joins. All nodes try them in the same order, and
# so agree on whose turn it is.
find_manager() {
  local addresses address
  IFS=, read -ra addresses <<<"$(value api.managers)"
  for address in "${addresses[@]}"; do
    [[ $address != "$(value nic.control.address)" ]] || continue
    if timeout 10 bash -c ": </dev/tcp/$address/$(join_port "$(join_role)")" 2>/dev/null; then
      echo "$address"
      return
    fi
  done
  return 1
}

first_node() { find_manager || value nic.control.address; }
