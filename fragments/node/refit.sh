# shellcheck shell=bash
# The verbs that change a node in place. $INPUT has the values that the stack wishes for.

wish() { printf %s "$INPUT" | jq -r "$@"; }
wished_settings() { printf %s "$INPUT" | settings_of "$1"; }
own_type() { if has_own_etcd; then echo master; else echo worker; fi; }

# fetch URL FILE
fetch() {
  https_proxy=$(wish '."proxy.url" // ""') http_proxy=$(wish '."proxy.url" // ""') \
  no_proxy=$(wish '."proxy.no_proxy" // [] | join(",")') \
    curl -fsSL --retry 4 --connect-timeout 20 --speed-time 60 -o "$2" --url "$1"
}

# fetch_program NAME VERSION: into the current folder, if it has its published checksum.
fetch_program() {
  local mirror site ending
  mirror=$(wish '.binary_base_url // "" | select(startswith("https://")) | rtrimstr("/") + "/"')
  site=dl.k8s.io/release/$2/bin/linux/$(dpkg --print-architecture)
  for ending in .sha256 ''; do
    { [[ $mirror ]] && fetch "$mirror$site/$1$ending" "$1$ending"; } || fetch "https://$site/$1$ending" "$1$ending"
  done
  [[ $(sha256sum <"$1") == "$(head -c 64 "$1.sha256") "* ]] || fail "$1 $2 does not match its checksum"
  chmod 755 "$1"
}

# It goes on if the connection ends, so that kubeadm is never cut short. The next call waits for it.
refit() {
  local log=/var/log/heatgen-refit.log
  trap '' HUP PIPE
  exec 9>/run/heatgen-refit && flock 9
  refit_here &>$log &
  wait $! || fail "$(tail -n 15 $log)"
}

refit_here() {
  local version patches=(--patches /etc/kubernetes/patches)
  version=v$(wish '."kubernetes.version"')
  write_settings "$(wished_settings "$(own_type)")"
  if [[ $(kubelet --version) != *" $version" ]]; then
    upgrade "$version"
    systemctl restart kubelet
    ! has_own_etcd || settle
  else
    ! has_own_etcd ||
      kubeadm upgrade node phase control-plane "${patches[@]}" --certificate-renewal=false --etcd-upgrade=false
    kubeadm upgrade node phase kubelet-config "${patches[@]}"
    systemctl restart kubelet
  fi
}

# A new kubelet may start etcd and the API anew, a few seconds after its own start.
settle() {
  local calm=0 end=$((SECONDS + 600))
  while ((calm < 10)); do
    ((SECONDS < end)) || fail "etcd or the API does not answer under the new kubelet"
    if is_serving 127.0.0.1; then calm=$((calm + 1)); else calm=0; fi
    sleep 1
  done
}

# A manager tells those that join its kubeadm's version, so a failure puts the old one back.
upgrade() (
  local programs=(kubeadm kubelet) program how=(node)
  cd "$(mktemp -d -p /usr/local/bin)" || exit
  trap '[[ ! -e old ]] || mv old ../kubeadm; rm -r "$PWD"' EXIT
  ! has_own_etcd || programs+=(kubectl)
  for program in "${programs[@]}"; do fetch_program "$program" "$1"; done
  if has_own_etcd && [[ $(cluster_version) != "$1" ]]; then how=(apply "$1" --yes); fi
  ln ../kubeadm old && mv kubeadm ..
  kubeadm upgrade "${how[@]}" --patches /etc/kubernetes/patches
  mv "${programs[@]:1}" .. && rm old
  [[ ! -e /etc/heatgen/kubeadm.yaml ]] ||
    sed -i "s/\(\"kubernetesVersion\": \"\)[^\"]*/\1$1/" /etc/heatgen/kubeadm.yaml
)

cluster_configuration() {
  kubectl get configmap kubeadm-config --namespace kube-system --output 'jsonpath={.data.ClusterConfiguration}'
}

cluster_version() { cluster_configuration | sed -n 's/^kubernetesVersion: //p'; }

unseal() { names_at "$@" | xargs -rI NODE kubectl label --overwrite node NODE "$SETTINGS=changing"; }

# Once they show the version, notes that they have the settings.
seal() {
  local address type
  for address; do
    names_at "$address" | xargs -I NODE kubectl wait node/NODE --timeout 120s \
      --for "jsonpath={.status.nodeInfo.kubeletVersion}=v$(wish '."kubernetes.version"')"
    type=$(nodes_at "$address" | jq -r "$NODE_TYPE")
    names_at "$address" |
      xargs -I NODE kubectl label --overwrite node NODE "$SETTINGS=$(fingerprint "$(wished_settings "$type")")"
  done
}

# With all certificates ended, the first manager's API cannot answer until a second has new ones.
renew() {
  take_upkeep
  if openssl x509 -in /etc/kubernetes/pki/apiserver.crt -noout -checkend 0 >/dev/null; then return; fi
  systemctl start --no-block heatgen-upkeep.service
  until openssl x509 -in /etc/kubernetes/pki/apiserver.crt -noout -checkend 0 >/dev/null; do
    ((SECONDS < 180)) || fail "$(journalctl --unit heatgen-upkeep --lines 15)"
    sleep 2
  done
}

take_upkeep() {
  has_own_etcd || return 0
  install_upkeep
  # A copy would never be renewed.
  ln -sf /etc/kubernetes/admin.conf /root/.kube/config
}
