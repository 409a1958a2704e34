join_as_manager() {
  # Now, since managers join one at a time.
  retry kubeadm config images pull --kubernetes-version "$(kubeadm version -o short)" \
    --image-repository "$(value kubernetes.image_repository)"
  # A manager that fails is replaced. If it were one of two members then, etcd would be lost.
  trap 'attempt 6 call_first_node leave || log "cannot leave etcd"; signal_failure' EXIT
  # kubeadm gives up on a manager if etcd is slow for a moment.
  attempt 3 join_afresh
  if [[ $(value api.endpoint) == vip ]]; then systemctl start keepalived; fi
}

# `kubeadm reset` would wipe etcd's data even if it could not leave, and so could end the majority.
join_afresh() (
  if [[ -s $WORK/reason ]]; then
    attempt 8 call_first_node leave &&
      kubeadm reset --force --skip-phases remove-etcd-member &&
      rm -rf /var/lib/etcd/member "$WORK/reason" || return
  fi
  kubeadm_join
)

# At first boot:
if installer_is kubeadm && manages_cluster && ! founds_cluster; then
  step kubeadm_join join_as_manager
fi
