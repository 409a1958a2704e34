# Works if: kubernetes_installer=k0s
# Needed if: node_type=ucp|master|worker
# Needs: cluster join_client
# Values: k0s_version kubernetes_pod_cidr kubernetes_service_cidr public_address role.taints
# Values: single_node

# Only the first node chooses a version. The others take the one that it runs.
install_k0s() {
  local version
  if ! node_is ucp; then
    version=$(ask version)
  elif is_set k0s_version; then
    version=$(checked k0s_version 'v?[0-9.]+(-[a-z0-9.]+)?(\+k0s\.[0-9]+)?')
    [[ $version == *+* ]] || version+=+k0s.0
  else
    retry download_release docs.k0sproject.io/stable.txt "$WORK/version"
    version=$(<"$WORK/version")
  fi
  version=v${version#v}
  # It goes into a URL, and may have come from another machine.
  [[ $version =~ ^v1\.([0-9]+)\.[0-9]+(-[a-z0-9.]+)?\+k0s\.[a-z0-9.]+$ ]] ||
    fail "the version of k0s is not of the form v1.36.3+k0s.2"
  [[ -e /sys/fs/cgroup/cgroup.controllers ]] || ((10#${BASH_REMATCH[1]} < 35)) ||
    fail "k0s $version needs cgroup v2, and this image has v1: use Ubuntu 22.04 or later"
  retry download_release \
    "github.com/k0sproject/k0s/releases/download/$version/k0s-$version-$(dpkg --print-architecture)" \
    "$WORK/k0s"
  write_file /usr/local/bin/k0s 755 <"$WORK/k0s"
}

# Node-local load balancing is on even with one controller, so that more can be added. For
# the same reason a single node takes --no-taints, and not --single.
write_k0s_config() {
  jq 'def given: with_entries(select(.value and .value != ""));
    .nics[0].address as $address
    | {apiVersion: "k0s.k0sproject.io/v1beta1", kind: "ClusterConfig", metadata: {name: "k0s"},
      spec: {
        api: {address: $address, sans: ([$address, .public_address] - ["", null])},
        storage: {type: "etcd", etcd: {peerAddress: $address}},
        network: ({podCIDR: .kubernetes_pod_cidr, serviceCIDR: .kubernetes_service_cidr,
          nodeLocalLoadBalancing: {enabled: true, type: "EnvoyProxy"}} | given)}}
  ' /etc/heatgen/values.json | write_file /etc/k0s/k0s.yaml
}

start_k0s() {
  local options=(worker)
  if ! node_is worker; then
    write_k0s_config
    options=(controller --config /etc/k0s/k0s.yaml --enable-worker)
    if is_set single_node; then options+=(--no-taints); fi
  fi
  if ! node_is ucp; then
    ask token | write_file /etc/k0s/join-token 600
    options+=(--token-file /etc/k0s/join-token)
  fi
  if is_set role.taints; then options+=(--taints "$(value role.taints | jq -r 'join(",")')"); fi
  k0s install "${options[@]}" "--kubelet-extra-args=--node-ip=$(value nic.control.address)"
  k0s start
}

# At first boot:
export RUNTIME_UNITS='k0scontroller k0sworker'
NODE_UNITS+=' k0scontroller.service k0sworker.service'
if installer_is k0s; then step k0s install_k0s start_k0s; fi
