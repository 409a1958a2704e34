# shellcheck shell=bash
# The verbs with which each `deploy` ends, and those that give something out.

# admit KEY...: the caller's user then opens to these keys, and to no other.
admit() {
  local file
  file=$(getent passwd "${SUDO_USER:-root}" | cut -d: -f6)/.ssh/authorized_keys
  cp --preserve "$file" "$file.new"
  printf '%s\n' "$@" >"$file.new"
  sync "$file.new" && mv "$file.new" "$file"
}

# Takes off what the role had before, and leaves alone what others have put there.
mark_nodes() {
  local name patch
  { printf %s "$INPUT" && kubectl get nodes --output json; } | jq -rs '
    def taint: capture("(?<key>[^=:]+)=?(?<value>.*):(?<effect>.+)") | del(.value | select(. == ""));
    .[0].marks[] as $wish | .[1].items[] | select(any(.status.addresses[]?; .address == $wish.address))
    | (.metadata.annotations."heatgen.io/marks" // "null" | fromjson // $wish.former) as $former
    | ([$former.taints[]?, $wish.now.taints[]] | map(taint | [.key, .effect])) as $ours
    | {metadata: {resourceVersion: .metadata.resourceVersion, annotations: {"heatgen.io/marks": ($wish.now | tojson)},
        labels: (($former.labels // {} | map_values(null)) + $wish.now.labels)},
      spec: {taints: ([.spec.taints[]? | select([.key, .effect] | IN($ours[]) | not)] + ($wish.now.taints | map(taint)))}}
      as $patch
    | select(. != (. * $patch | del(.metadata.labels[] | nulls) | del(.spec.taints | select(. == []))))
    | "\(.metadata.name) \($patch | tojson)"' |
    while read -r name patch; do kubectl patch node "$name" --type merge --patch "$patch" >/dev/null || return; done
}

provide() {
  local count number
  patiently mark_nodes || fail "Kubernetes refuses the labels or taints"
  count=$(wish '.manifests | length')
  ((count)) || return 0
  WORK=$(mktemp -d -p /run) && trap 'rm -r "$WORK"' EXIT
  keep_parameters
  for ((number = 0; number < count; number++)); do
    printf %s "$INPUT" | jq -j ".manifests[$number].text" >"$WORK/manifest"
    if [[ $(wish ".manifests[$number].checksum") != null ]]; then
      fetch "$(<"$WORK/manifest")" "$WORK/manifest"
      [[ $(sha256sum <"$WORK/manifest") == "$(wish ".manifests[$number].checksum") "* ]] ||
        fail "manifest $((number + 1)) does not match its checksum"
    elif [[ $(wish ".manifests[$number].parameters | length") != 0 ]]; then
      fill_in "$number"
    fi
    patiently apply_manifest || fail "Kubernetes refuses manifest $((number + 1)) of $count"
  done
}

# A resource is refused until the definition above it is in force, and a node changes by itself.
patiently() {
  local pause
  for pause in 1 2 4 8; do if "$@" 2>/dev/null; then return; else sleep $pause; fi; done
  "$@"
}

# Heat gives no hidden value back, so the cluster keeps them for the next `deploy`.
keep_parameters() {
  local secret=(secret heatgen-parameters --namespace kube-system)
  { printf %s "$INPUT" && kubectl get "${secret[@]}" --ignore-not-found --output json; } |
    jq -s '(.[1].data // {} | map_values(@base64d)) + .[0].parameters' >"$WORK/parameters"
  [[ $(wish '.parameters | length') != 0 ]] || return 0
  jq '{apiVersion: "v1", kind: "Secret", metadata: {name: "heatgen-parameters", namespace: "kube-system"},
    data: map_values(@base64)}' "$WORK/parameters" | kubectl apply --server-side --force-conflicts --filename - >/dev/null
}

# In the parsed manifest, so that a value stays text whatever it holds.
fill_in() {
  local names missing
  names=$(wish -c ".manifests[$1].parameters")
  missing=$(jq -r --argjson names "$names" 'first(($names - keys)[])' "$WORK/parameters")
  [[ -z $missing ]] || fail "the cluster has no value of $missing yet: pass --parameter-file $missing=FILE"
  kubectl annotate --local --overwrite --filename "$WORK/manifest" --output json heatgen.io/filled=true |
    jq --slurpfile given "$WORK/parameters" --argjson names "$names" 'walk(if type == "string" then
      gsub("\\$\\{(?<name>\\w+)\\}"; if .name | IN($names[]) then $given[0][.name] else "${\(.name)}" end) else . end)' \
      >"$WORK/filled"
  mv "$WORK/filled" "$WORK/manifest"
}

# A refusal may quote a value.
apply_manifest() {
  kubectl apply --server-side --force-conflicts --filename "$WORK/manifest" 2>&1 >/dev/null |
    jq -Rrs --slurpfile given "$WORK/parameters" 'select(. != "")
      | reduce ($given[0][] | select(. != "") | (tojson[1:-1], .)) as $it (.; split($it) | join("******"))' >&2
}

# credential NAME SECONDS. With no configuration, kubeadm would ask the internet for a version.
credential() {
  has_own_etcd || fail "only kubeadm can make a credential that ends"
  cluster_configuration |
    kubeadm kubeconfig user --config /dev/stdin --client-name "$1" --org kubeadm:cluster-admins --validity-period "$2s"
}

kubeconfig() { cat "$KUBECONFIG"; }

backup() {
  has_own_etcd || fail "only a cluster of kubeadm can be backed up"
  make_backup
}
