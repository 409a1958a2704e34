# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp|master
# Needs: cluster equal_managers one_first_node

# `deploy` sends these functions to running managers too, so they use no helper of the boot script.

install_upkeep() {
  local unit=/etc/systemd/system/heatgen-upkeep program=/usr/local/sbin/heatgen-upkeep
  printf '%s\n' '#!/bin/bash' 'set -euo pipefail' 'export KUBECONFIG=/etc/kubernetes/admin.conf' \
    "$(declare -f make_backup keep_backup renew_certificates)" '"$@"' >$program.new
  chmod 700 $program.new && mv $program.new $program
  printf '%s\n' '[Service]' Type=oneshot TimeoutStartSec=1h "ExecStart=$program renew_certificates" \
    "ExecStart=$program keep_backup" >$unit.service
  printf '%s\n' '[Timer]' OnActiveSec=10m OnUnitInactiveSec=1h '[Install]' WantedBy=timers.target >$unit.timer
  systemctl enable --now heatgen-upkeep.timer
}

# Prints the archive. etcd ends a snapshot with its checksum.
make_backup() (
  umask 077 && mkdir -p /var/lib/heatgen/backups && cd "$(mktemp -dp /var/lib/heatgen)" || exit
  trap 'rm -r "$PWD"' EXIT
  keys=/etc/kubernetes/pki/etcd
  curl -fsS --noproxy '*' --max-time 600 --cacert $keys/ca.crt --cert $keys/healthcheck-client.crt \
    --key $keys/healthcheck-client.key --data '{}' https://127.0.0.1:2379/v3/maintenance/snapshot |
    jq -r .result.blob | base64 -d >etcd.db
  head -c -32 etcd.db | openssl dgst -sha256 -binary | cmp - <(tail -c 32 etcd.db) >&2 || exit
  jq --arg version "$(sed -n 's/.*image: .*:v//p' /etc/kubernetes/manifests/kube-apiserver.yaml)" \
    '{format: 1, stack: ."api.founding_record", $version, made: now | todate}' /etc/heatgen/values.json >backup.json
  tar -cz backup.json etcd.db -C /etc/kubernetes pki/{,front-proxy-,etcd/}ca.{crt,key} pki/sa.{key,pub}
)

keep_backup() {
  local file
  file=/var/lib/heatgen/backups/daily-$(date -u +%F).tar.gz
  [[ ! -e $file ]] || return 0
  install -D -m 600 /dev/null "${file%/*}/new" && make_backup >"${file%/*}/new" && mv "${file%/*}/new" "$file" || return
  printf '%s\n' "${file%/*}"/daily-* | head -n -3 | xargs -r rm
}

# In the last third of their life. The others wait for a lock, unless nobody can log in to take one.
renew_certificates() {
  local file=/etc/kubernetes/pki/apiserver.crt lock=(--namespace kube-system heatgen-renewal) ends born old
  ends=$(date +%s -d "$(openssl x509 -in $file -noout -enddate | cut -d= -f2)")
  born=$(date +%s -d "$(openssl x509 -in $file -noout -startdate | cut -d= -f2)")
  ((ends - $(date +%s) < (ends - born) / 3)) || return 0
  if openssl x509 -in $file -noout -checkend 0 && ! kubectl create configmap "${lock[@]}"; then
    # Its holder is gone for good.
    kubectl get configmap "${lock[@]}" -o json | jq -e 'now - (.metadata.creationTimestamp | fromdate) > 86400' &&
      kubectl delete configmap "${lock[@]}"
    return 0
  fi
  kubeadm certs renew all
  # etcd reads its own for each connection. keepalived hands the address on.
  systemctl try-restart keepalived || true
  old=$(pidof kube-apiserver kube-controller-manager kube-scheduler) || true
  # The API server would wait a minute for its watchers, and answer nobody meanwhile.
  { xargs -r kill <<<"$old" && sleep 5 && xargs -r kill -9 <<<"$old"; } 2>/dev/null || true
  for _ in {1..100}; do
    sleep 2
    ! curl -fsk --noproxy '*' https://127.0.0.1:6443/readyz || break
  done
  kubectl delete configmap "${lock[@]}" --ignore-not-found
}

# At first boot:
if installer_is kubeadm && manages_cluster; then step upkeep install_upkeep; fi
