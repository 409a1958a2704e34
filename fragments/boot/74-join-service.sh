# Works if: kubernetes_installer
# Needed if: node_type=ucp
# Needed if: node_type=master api.address
# Needs: cluster installer_tokens join_client members? serving_manager
# Values: api.address kubernetes.cni kubernetes.manifests

# start_join_service [ROLE]: answers those that join, on one port for each role, for as long as the
# node lives.
start_join_service() {
  local role
  for role in ${1-manager worker}; do
    [[ ! -e /etc/systemd/system/heatgen-join-$role.service ]] || continue
    make_join_keys "$role"
    add_service "join-$role" "serve_joins $role" Restart=always RestartSec=5
    systemctl start "heatgen-join-$role.service"
  done
}

serve_joins() {
  cd "/etc/heatgen/$1" || return
  python3 /opt/heatgen/join_service.py "$0" "$1" "$(value nic.control.address)" \
    "$(join_port "$1")" "$(value nic.control.cidr)"
}

# answer ROLE QUESTION CALLER: standard input is the caller's metadata. Silence means "not yet".
answer() {
  case $1/$2 in
    */version) if installer_is k0s; then k0s version; else kubeadm version -o short; fi ;;
    worker/token) create_token worker "$3" ;;
    manager/token) if patiently take_turn "$3"; then create_token manager "$3"; fi ;;
    manager/leave) dismiss_manager "$3" && rm -f "/run/heatgen-turn.$3" ;;
    manager/kubeconfig) cat /etc/kubernetes/admin.conf ;;
    */ready) ready_node "$3" ;;
    */label) label_node "$3" "$1" ;;
    */taint/*) taint_node "$3" "${2#taint/}" ;;
    *) fail "a $1 may not ask for $2" ;;
  esac
}

# Saves the caller from asking again and again, for as long as a thread can be spared.
patiently() {
  for _ in {1..5}; do if "$@"; then return; else sleep 1; fi; done
  return 1
}

# etcd takes one new member at a time. A turn ends with the manager's labels at the latest, or in
# 10 minutes.
take_turn() (
  flock 9
  if is_set api.address && founder_is_done; then end_turns; fi
  if [[ -z $(find /run -maxdepth 1 -name 'heatgen-turn.*' ! -name "*n.$1" -mmin -10) ]]; then
    touch "/run/heatgen-turn.$1"
  else
    return 1
  fi
) 9>/run/heatgen-turn

admin_kubectl() { if installer_is k0s; then k0s kubectl "$@"; else kubectl "$@"; fi; }

# Without a pod network no node becomes Ready, and its owner may want to bring one later.
has_pod_network() {
  ! installer_is kubeadm || [[ $(value kubernetes.cni) != none ]] || is_set kubernetes.manifests
}

# A caller is known by its address and names no node, so it can label only itself. While managers
# join the API may be away for a time, which is one more way of not being ready.
ready_node() {
  local wanted=True
  has_pod_network || wanted=
  { admin_kubectl get nodes --output json --request-timeout 30s || true; } |
    jq -r --arg address "$1" --arg wanted "$wanted" 'first(.items[]
      | select(any(.status.addresses[]?; .address == $address))
      | select($wanted == "" or any(.status.conditions[]?; .type == "Ready" and .status == $wanted))
      | .metadata.name)'
}

label_node() {
  local node patch
  patch=$(if [[ ${2-} == worker ]] && is_set api.address; then check_voucher; else cat; fi |
    jq -c '{metadata: {labels, annotations} | map_values(. // {} | map_values(tostring))}')
  node=$(ready_node "$1")
  [[ $node ]] || return 0
  admin_kubectl patch node "$node" --type merge --patch "$patch"
  rm -f "/run/heatgen-turn.$1"
}

# taint_node CALLER TAINT,...
taint_node() {
  local node taints
  # To kubectl, a word with no effect would be the name of one more node.
  [[ $2, =~ ^([[:alnum:]][^,:]*:[[:alpha:]]+,)+$ ]] || fail "each taint must be KEY[=VALUE]:EFFECT"
  IFS=, read -ra taints <<<"$2"
  node=$(ready_node "$1")
  [[ $node ]] || return 0
  admin_kubectl taint --overwrite node "$node" -- "${taints[@]}"
}

# At first boot:
if founds_cluster || { manages_cluster && is_set api.address; }; then
  step join_service start_join_service
fi
