# Works if: kubernetes_installer=ucp
# Needed if: node_type=ucp
# Needs: cluster
# Values: admin_password docker_swarm_address_pool docker_ucp_image docker_ucp_swarm_data_port
# Values: kubernetes_pod_cidr kubernetes_service_cidr public_address secure_overlay_enabled
# Values: single_node ucp_audit_log_level ucp_license

# This follows MKE's manual: the password goes in UCP_ADMIN_PASSWORD and the licence in a mounted
# file. Only 3.4 and later describe --service-cluster-ip-range, so it is passed only if it is set.

# option FLAG VALUE: adds to the caller's options, if the value is set.
option() { if is_set "$2"; then options+=("$1" "$(value "$2")"); fi; }

swarm_init() {
  local options=()
  option --advertise-addr nic.control.address
  option --data-path-port docker_ucp_swarm_data_port
  option --default-addr-pool docker_swarm_address_pool
  # It prints a join token.
  docker swarm init "${options[@]}" >/dev/null
}

# A JSON string is a TOML one too. Calico's MTUs assume a network of 1500, which few clouds give.
# After MKE 3.2 it tunnels in VXLAN, but the secure overlay encrypts only IP-in-IP, and takes 46
# bytes of each packet, rounded up to a word.
create_ucp_config() {
  local nic
  nic=$(find_nic control)
  jq -r --argjson mtu "$(<"/sys/class/net/$nic/mtu")" '
    "[scheduling_configuration]",
    "enable_admin_ucp_scheduling = true",
    (select(.single_node) | "enable_user_ucp_scheduling = true"),
    "default_node_orchestrator = \"kubernetes\"",
    "[audit_log_configuration]",
    "level = \(.ucp_audit_log_level // "" | tojson)",
    "[cluster_config]",
    (select(.secure_overlay_enabled) | "secure_overlay = true"),
    "ipip_mtu = \"\(if .secure_overlay_enabled then (($mtu - 46) / 4 | floor) * 4
      else $mtu - 20 end)\"",
    (select(.docker_ucp_image | contains(":3.2.") | not)
      | "calico_vxlan = \(.secure_overlay_enabled | not)", "calico_vxlan_mtu = \"\($mtu - 50)\"")
  ' /etc/heatgen/values.json | docker config create com.docker.ucp.config -
}

run_mke() {
  docker container run --rm --name ucp --volume /var/run/docker.sock:/var/run/docker.sock "$@"
}

# The installer would pull them too, but a pull is far cheaper to repeat than an install.
pull_mke_images() { run_mke "$1" images --list | xargs -L 1 docker image pull; }

install_ucp() {
  local image licence=() options=()
  image=$(value docker_ucp_image)
  if is_set ucp_license; then
    value ucp_license >"$WORK/licence"
    licence=(--volume "$WORK/licence:/config/docker_subscription.lic")
  fi
  option --host-address nic.control.address
  option --san nic.control.address
  option --san public_address
  option --pod-cidr kubernetes_pod_cidr
  option --service-cluster-ip-range kubernetes_service_cidr
  retry pull_mke_images "$image"
  set -- "${licence[@]}" "$image" install --existing-config "${options[@]}"
  run_mke_as_admin "$@" && return
  log "the install of MKE failed; trying once more"
  remove_mke "$image"
  create_ucp_config
  run_mke_as_admin "$@"
}

run_mke_as_admin() {
  UCP_ADMIN_USER=admin UCP_ADMIN_PASSWORD=$(value admin_password) \
    run_mke --env UCP_ADMIN_USER --env UCP_ADMIN_PASSWORD "$@"
}

# The installer refuses a node with remains of MKE. Which there are depends on how far it came.
remove_mke() {
  run_mke "$1" uninstall-ucp --id "$(docker info --format '{{.Swarm.Cluster.ID}}')" \
    --purge-config || true
  docker container ls --all --quiet --filter name=ucp- | xargs -r docker container rm --force
  rm_ucp_config || true
}

rm_ucp_config() { docker config rm com.docker.ucp.config; }

# At first boot:
if installer_is ucp && node_is ucp; then
  step mke swarm_init create_ucp_config install_ucp rm_ucp_config
fi
