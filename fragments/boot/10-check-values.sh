# Works if: !api.address
# Needed if: kubernetes_installer
# Needs: cluster
# Values: kubernetes_installer node_type ucp_master_host

check_values() {
  node_is ucp master worker frr plain || fail "unknown node_type $(value node_type)"
  is_set nic.control.address || fail "this node is not on the control network"
  in_cluster || return 0
  checked kubernetes_installer 'ucp|k0s|kubeadm' >/dev/null
  node_is ucp || is_set ucp_master_host || fail "there is no first node to join"
}

# At first boot:
step check_values check_values
