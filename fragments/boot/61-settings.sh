# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp|master|worker kubernetes.kubelet
# Needed if: node_type=ucp|master|worker kubernetes.cloud_provider
# Needed if: node_type=ucp|master kubernetes.api_server_flags
# Needs: cluster
# Values: node_type kubernetes.api_server_flags kubernetes.cloud_provider kubernetes.kubelet

# `deploy` sends these functions to running nodes too, so they use no helper of the boot script.

# settings_of NODE_TYPE: picks them from the values on standard input.
settings_of() {
  jq -cS --arg type "$1" '{kubelet: ."kubernetes.kubelet", provider: ."kubernetes.cloud_provider",
    flags: (if $type == "worker" then {} else ."kubernetes.api_server_flags" end)}
    | del(.[] | select(length == 0))'
}

# A node has this as a label, by which `deploy` sees whether its settings are the latest.
fingerprint() { [[ $1 == '{}' ]] || sha256sum <<<"$1" | cut -c-16; }

# write_settings JSON: as patches of kubeadm's, which outlast its upgrades.
write_settings() {
  local patches=/etc/kubernetes/patches flags
  mkdir -p $patches /etc/kubernetes/api-server
  echo '{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]}' \
    >/etc/kubernetes/api-server/audit-metadata.json
  jq --rawfile id /var/lib/cloud/data/instance-id '.kubelet + if .provider
    then {providerID: "openstack:///\($id | rtrimstr("\n"))"} else {} end' <<<"$1" \
    >$patches/kubeletconfiguration0heatgen+merge.json
  jq '[.flags // empty | if ."audit-log-path"
      then ."audit-policy-file" //= "/etc/kubernetes/api-server/audit-metadata.json" else . end
    | (to_entries[] | ["containers/0/command", "--\(.key)=\(.value)"]),
      ({name: "own-files", path: "/etc/kubernetes/api-server"}, {name: "own-logs", path: "/var/log/kubernetes"}
      | ["volumes", {name, hostPath: {path, type: "DirectoryOrCreate"}}],
        ["containers/0/volumeMounts", {name, mountPath: .path}])
    | {op: "add", path: "/spec/\(.[0])/-", value: .[1]}]' <<<"$1" >$patches/kube-apiserver0heatgen+json.json
  flags="--node-labels=heatgen.io/settings=$(fingerprint "$1")$(jq -r '.provider // empty | " --cloud-provider=\(.)"' <<<"$1")"
  sed -i "s|\(bin/kubelet\) .*--config=|\1 $flags --config=|" /etc/systemd/system/kubelet.service
  systemctl daemon-reload
}

# At first boot:
apply_settings() { write_settings "$(settings_of "$(value node_type)" </etc/heatgen/values.json)"; }
if installer_is kubeadm && { is_set kubernetes.kubelet || is_set kubernetes.cloud_provider ||
  { is_set kubernetes.api_server_flags && ! node_is worker; }; }; then
  step settings apply_settings
fi
