# Works if: api.address
# Needed if: node_type=master
# Needs: equal_managers signal_deployment
# Values: api.address api.founding_record api.managers kubernetes.version

# The first manager founds the cluster, unless there is one or ever was. Heat keeps a record of that
# from the time when all managers have joined.
decide_on_founding() {
  if find_manager >/dev/null; then return; fi
  retry read_founding_record
  if grep -q deploy_server_id "$WORK/founded"; then
    attempt 14 manager_or_backup ||
      fail "none of the cluster's other managers answers, and this one will not found a second"
    [[ -e $BACKUP ]] || return 0
    VALUES['kubernetes.version']=$(tar -xzOf "$BACKUP" backup.json | sed -n 's/.*"version": "\(.*\)".*/\1/p')
  fi
  if [[ $(value api.managers), == "$(value nic.control.address),"* ]]; then
    FOUNDS_CLUSTER=yes
    touch /etc/heatgen/founding
  fi
}

# `heatgen restore` brings the backup to the first manager.
manager_or_backup() { [[ -e $BACKUP ]] || find_manager >/dev/null; }

read_founding_record() { deployments_under "$(value api.founding_record)" >"$WORK/founded"; }

# At first boot:
# Not as a step, since the later modules choose their steps by it.
if manages_cluster && is_set api.address; then
  STEP=founding BACKUP=/var/lib/heatgen/restore.tar.gz
  decide_on_founding
fi
