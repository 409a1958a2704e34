# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=master
# Needs: kubeadm_join
# Values: api.address api.endpoint kubernetes.image_repository

join_as_manager() {
  # Now, since managers join one at a time.
  retry kubeadm config images pull --kubernetes-version "$(kubeadm version -o short)" \
    --image-repository "$(value kubernetes.image_repository)"
  # A manager that fails is replaced. If it were one of two members then, etcd would be lost.
  trap 'leave_cluster || log "cannot leave etcd"; signal_failure' EXIT
  hurry_kubelet &>/dev/null &
  # kubeadm gives up on a manager if etcd is slow for a moment.
  attempt 3 join_afresh
  if [[ $(value api.endpoint) == vip ]]; then systemctl start keepalived; fi
}

# Runs in a trap, where a bare `return` gives the status of what failed.
leave_cluster() {
  { ! is_set api.address || find_manager >/dev/null; } && attempt 7 call_first_node leave
}

# The kubelet asks the API beside it, which starts late, and by then waits long between its tries.
hurry_kubelet() {
  until curl -fsk --noproxy '*' https://127.0.0.1:6443/readyz; do
    [[ -d $WORK ]] || return 0
    sleep 1
  done
  systemctl restart kubelet
}

# `kubeadm reset` would wipe etcd's data even if it could not leave, and so could end the majority.
join_afresh() (
  if [[ -s $WORK/reason ]]; then
    leave_cluster &&
      kubeadm reset --force --skip-phases remove-etcd-member &&
      rm -rf /var/lib/etcd/member "$WORK/reason" || return
  fi
  kubeadm_join
)

# At first boot:
if installer_is kubeadm && manages_cluster && ! founds_cluster; then
  step kubeadm_join join_as_manager
fi
