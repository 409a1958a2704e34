# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp|master|worker
# Values: kubernetes_pod_cidr node_type role.taints single_node

pod_range() { value kubernetes_pod_cidr | grep . || echo 10.244.0.0/16; }

# kubeadm_node KIND: what the configurations of `init` and `join` both say of this node. A manager
# that names any taint loses the default one, so that is named too.
kubeadm_node() {
  mkdir -p /etc/kubernetes/patches
  jq --arg kind "$1" '{
    apiVersion: "kubeadm.k8s.io/v1beta4", kind: $kind,
    timeouts: {controlPlaneComponentHealthCheck: "15m", kubernetesAPICall: "5m"},
    patches: {directory: "/etc/kubernetes/patches"},
    nodeRegistration: {
      kubeletExtraArgs: [{name: "node-ip", value: .nics[0].address}],
      taints: [."role.taints"[]?,
        (select(.node_type != "worker" and (.single_node | not))
          | "node-role.kubernetes.io/control-plane:NoSchedule")
        | capture("(?<key>[^=:]+)=?(?<value>.*):(?<effect>.+)")] | unique}}' /etc/heatgen/values.json
}

# run_kubeadm COMMAND ARGUMENT...: without the proxy, which kubeadm would copy into its own pods.
run_kubeadm() {
  (unset {http,https,no}_proxy && kubeadm "$@") 2>&1 | tee "$WORK/log" ||
    fail "kubeadm $1: $(grep -im1 '^\s*\[\?error' "$WORK/log")"
}
