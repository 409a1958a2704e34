# kubeadm gives up on a manager if etcd is slow for a moment.
join_as_manager() { attempt 3 join_afresh; }

join_afresh() (
  if [[ -s $WORK/reason ]]; then rm "$WORK/reason" && kubeadm reset --force; fi
  kubeadm_join
)

# At first boot:
if installer_is kubeadm && manages_cluster && ! founds_cluster; then
  step kubeadm_join join_as_manager
fi
