# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp|master|worker kubernetes.cni=routed
# Needs: cluster kubeadm_node
# Values: kubernetes.cni

# A pod network with no daemon. A node's place in the control network gives it its block of the pod
# range, so every node knows the route to every block, and has nothing to learn when others come.
route_pods() {
  python3 /opt/heatgen/route_pods.py "$(pod_range)" "$(find_nic control)" \
    "$(value nic.control.address)" "$(value nic.control.cidr)" ||
    fail "the pod range has no /25 for each address of the control network"
  apply_netplan
  on_every_boot masquerade_pods
}

masquerade_pods() {
  set -- POSTROUTING -s "$(pod_range)" ! -d "$(pod_range)" -j MASQUERADE
  iptables -w -t nat -C "$@" 2>/dev/null || iptables -w -t nat -A "$@"
}

# At first boot:
if installer_is kubeadm && [[ $(value kubernetes.cni) == routed ]]; then
  step routed_pods route_pods
fi
