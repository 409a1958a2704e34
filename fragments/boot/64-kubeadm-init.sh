# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp
# Needed if: node_type=master api.address
# Needs: cluster join_client join_service? kubeadm_node
# Values: api.address api.public_address kubernetes.cni kubernetes.image_repository
# Values: kubernetes_service_cidr public_address single_node

kubeadm_init() {
  write_kubeadm_config
  retry kubeadm config images pull --config /etc/heatgen/kubeadm.yaml
  local options=(--skip-token-print --skip-phases addon)
  # A restored cluster has its keys and its data.
  if [[ -d /var/lib/etcd/member ]]; then
    options+=(--ignore-preflight-errors DirAvailable--var-lib-etcd)
  else
    make_token_key
  fi
  run_kubeadm init --config /etc/heatgen/kubeadm.yaml "${options[@]}"
  # kubeadm itself gives up on these if a busy API takes ten seconds to answer.
  retry install_addons
}

# The other keys are ECDSA, which is quick to make. But many who check a pod's token know only RSA.
make_token_key() (
  mkdir -p /etc/kubernetes/pki && cd "$_" || exit
  openssl genrsa -out sa.key
  openssl pkey -in sa.key -pubout -out sa.pub
)

install_addons() (
  unset {http,https,no}_proxy && kubeadm init phase addon all --config /etc/heatgen/kubeadm.yaml
)

write_kubeadm_config() {
  is_set single_node || spread_dns
  {
    kubeadm_node InitConfiguration |
      jq --arg address "$(value nic.control.address)" '.localAPIEndpoint.advertiseAddress = $address'
    echo ---
    kubeadm_cluster
    # Many flavors come with swap, and pods get none of it.
    lines --- 'apiVersion: kubelet.config.k8s.io/v1beta1' 'kind: KubeletConfiguration' \
      'failSwapOn: false'
  } | write_file /etc/heatgen/kubeadm.yaml 600
}

# Both of CoreDNS's pods would start on the founder, and stay there. As a patch, this outlasts upgrades.
spread_dns() {
  write_file /etc/kubernetes/patches/corednsdeployment0heatgen+merge.yaml <<END
spec: {template: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
  [{labelSelector: {matchLabels: {k8s-app: kube-dns}}, topologyKey: kubernetes.io/hostname}]}}}}}
END
}

# With routed pods a node's block follows from its address, so Kubernetes must give out none.
kubeadm_cluster() {
  jq --arg pods "$(pod_range)" --arg version "$(kubeadm version -o short)" '
    (."api.address" // .nics[0].address) as $address | {
    apiVersion: "kubeadm.k8s.io/v1beta4", kind: "ClusterConfiguration",
    kubernetesVersion: $version,
    imageRepository: ."kubernetes.image_repository", encryptionAlgorithm: "ECDSA-P256",
    controlPlaneEndpoint: ($address + ":6443"),
    apiServer: {certSANs: ([$address, .public_address, ."api.public_address"] - ["", null])},
    networking: {podSubnet: $pods, serviceSubnet: .kubernetes_service_cidr}
      | with_entries(select(.value != "")),
    controllerManager: {extraArgs: [
      {name: "allocate-node-cidrs", value: (."kubernetes.cni" != "routed" | tostring)}]}}
  ' /etc/heatgen/values.json
}

# kubeadm_invitation ROLE: the part of a join configuration that only a manager knows. The
# token is new and lasts an hour. A manager also gets a new key to the cluster's certificates.
kubeadm_invitation() {
  local command endpoint token hash key=
  command=$(kubeadm token create --ttl 1h --print-join-command)
  read -r _ _ endpoint _ token _ hash _ <<<"$command"
  if [[ $1 == manager ]]; then
    key=$(kubeadm init phase upload-certs --upload-certs --config /etc/heatgen/kubeadm.yaml |
      tail -n 1)
  fi
  lines "$endpoint" "$token" "$hash" "$key" | jq -Rn '[inputs] as [$endpoint, $token, $hash, $key]
    | {discovery: {bootstrapToken: {apiServerEndpoint: $endpoint, $token, caCertHashes: [$hash]}}}
    | if $key != "" then .controlPlane.certificateKey = $key else . end'
}

# At first boot:
if installer_is kubeadm && founds_cluster; then
  # So that the other managers learn the version, and fetch it meanwhile. Workers have time until the
  # second manager has joined, and leave the bandwidth to them.
  if is_set api.address; then step join_service 'start_join_service manager'; fi
  step kubeadm_init kubeadm_init
fi
