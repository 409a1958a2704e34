# Works if: kubernetes_installer
# Needed if: node_type=ucp|master|worker
# Needs: cluster join_client

wait_for_node() { ask ready; }
set_node_labels() { ask label; }

# At first boot:
if in_cluster; then step labels wait_for_node set_node_labels; fi
