# Works if: api.address
# Needed if: node_type=master
# Needs: equal_managers signal_deployment
# Values: api.address api.founding_record api.managers

# The first manager founds the cluster, unless there is one or ever was. Heat keeps a record of that
# from the time when all managers have joined.
decide_on_founding() {
  if find_manager >/dev/null; then return; fi
  retry read_founding_record
  if grep -q deploy_server_id "$WORK/founded"; then
    attempt 7 find_manager >/dev/null ||
      fail "none of the cluster's other managers answers, and this one will not found a second"
  elif [[ $(value api.managers), == "$(value nic.control.address),"* ]]; then
    FOUNDS_CLUSTER=yes
    touch /etc/heatgen/founding
  fi
}

read_founding_record() { deployments_under "$(value api.founding_record)" >"$WORK/founded"; }

# At first boot:
# Not as a step, since the later modules choose their steps by it.
if manages_cluster && is_set api.address; then
  STEP=founding
  decide_on_founding
fi
