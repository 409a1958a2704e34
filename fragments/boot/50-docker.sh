# Works if: kubernetes_installer=ucp
# Needed if: node_type=ucp|master|worker
# Needs: cluster
# Values: docker_default_address_pool docker_ee_packages docker_ee_release docker_ee_url
# Values: kubernetes_container_runtime kubernetes_pod_cidr

update_docker_network() {
  local file=/etc/docker/daemon.json
  is_set docker_default_address_pool || return 0
  # hardware_metadata or the image may have put settings there already.
  [[ -s $file ]] || echo '{}' | write_file "$file"
  jq --arg pool "$(value docker_default_address_pool)" \
    '.["default-address-pools"] = [{base: $pool, size: 24}]' "$file" >"$WORK/daemon.json"
  write_file "$file" <"$WORK/daemon.json"
}

install_docker() {
  local url release packages key=/etc/apt/keyrings/docker.asc
  [[ $(value kubernetes_container_runtime) != containerd ]] ||
    fail "MKE 3 runs pods on Docker; for containerd, set kubernetes_installer to k0s"
  url=$(checked docker_ee_url '[[:graph:]]+')
  release=$(checked docker_ee_release '[[:graph:]]+')
  read -ra packages < <(value docker_ee_packages | tr ',\n' '  ' && echo)
  retry download "${url%/}/gpg" "$WORK/key"
  write_file "$key" <"$WORK/key"
  lines "deb [arch=$(dpkg --print-architecture) signed-by=$key] $url $(lsb_release -cs) $release" |
    write_file /etc/apt/sources.list.d/docker.list
  retry apt_install "${packages[@]}"
  systemctl enable --now docker
}

# At first boot:
if installer_is ucp; then
  is_set kubernetes_pod_cidr || CLUSTER_HOSTS=${CLUSTER_HOSTS/10.244.0.0/192.168.0.0}
  step docker update_docker_network install_docker
fi
