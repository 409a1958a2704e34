# Works if: kubernetes_installer=ucp
# Needed if: node_type=ucp|master|worker role.taints
# Needs: cluster join_client
# Values: role.taints

# k0s and kubeadm register a node with its taints. MKE has no way to, so the first node adds them.
set_node_taints() { ask "taint/$(value role.taints | jq -r 'join(",")')"; }

# At first boot:
if installer_is ucp && is_set role.taints; then step mke_taints set_node_taints; fi
