# Works if: api.address
# Needed if: kubernetes_installer
# Needs: join_client
# Values: api.managers

founds_cluster() { [[ ${FOUNDS_CLUSTER-} ]]; }
manages_cluster() { node_is master; }

# All nodes try the managers in the same order, and so agree on whose turn it is. But one that has
# failed this node goes to the end.
managers_in_order() {
  touch "$WORK/unhelpful"
  value api.managers | tr , '\n' | awk 1 - "$WORK/unhelpful" | tac | awk '!seen[$0]++' | tac
}

# Prints the first of the other managers that takes joins.
find_manager() {
  local address
  for address in $(managers_in_order); do
    [[ $address != "$(value nic.control.address)" ]] || continue
    if timeout 10 bash -c ": </dev/tcp/$address/$(join_port "$(join_role)")" 2>/dev/null; then
      echo "$address"
      return 0
    fi
  done
  return 1
}

await_cluster() { founds_cluster || wait_until find_manager >/dev/null; }

# With none to ask, the founder is being replaced, or this is the founder.
first_node() {
  if founds_cluster; then find_manager || value nic.control.address; else wait_until find_manager; fi
}
