#!/usr/bin/env bash
# Runs as root on a manager that stays. Each argument is manager=ADDRESS or worker=ADDRESS.
# A second run finishes what a first one left.
set -euo pipefail
export KUBECONFIG=/root/.kube/config

call_etcd() {
  local keys=/etc/kubernetes/pki/etcd
  curl -fsS --noproxy '*' --max-time 60 --cacert $keys/ca.crt --cert $keys/healthcheck-client.crt \
    --key $keys/healthcheck-client.key --data "$2" "https://127.0.0.1:2379/v3/cluster/member/$1"
}

leave_etcd() {
  local members member
  if command -v k0s; then
    members=$(k0s etcd member-list)
    [[ $members != *"//$1:"* ]] || k0s etcd leave --peer-address "$1"
    return
  fi
  member=$(call_etcd list '{}' |
    jq -r --arg url "https://$1:2380" '.members[] | select(any(.peerURLs[]; . == $url)).ID')
  [[ -z $member ]] || call_etcd remove "{\"ID\": \"$member\"}" >/dev/null
}

# A node that is down never confirms that its pods have ended, so they are not waited for long.
drain() {
  kubectl cordon "$@"
  kubectl drain --ignore-daemonsets --delete-emptydir-data --skip-wait-for-delete-timeout=300 \
    --timeout=10m "$@" || {
    kubectl uncordon "$@"
    exit 1
  }
  kubectl delete node "$@"
}

main() {
  local found names leaver
  if [[ $* == *manager=* && ! -d /etc/kubernetes/pki/etcd ]] && ! command -v k0s; then
    echo "Demote a manager of MKE by hand first: docker node demote NODE"
    exit 1
  fi
  found=$(kubectl get nodes --output json | jq -r --args '.items[]
    | select(any(.status.addresses[]?.address; IN($ARGS.positional[]))).metadata.name' "${@#*=}")
  if [[ -n $found ]]; then
    mapfile -t names <<<"$found"
    drain "${names[@]}"
  fi
  # Last, since the API's address may be on a manager that goes.
  for leaver; do
    [[ $leaver == worker=* ]] || leave_etcd "${leaver#*=}"
  done
}

# The script itself is on stdin.
main "$@" >&2 </dev/null
