# shellcheck shell=bash
# VERB ADDRESS...: does something to the nodes at these addresses, as root on a manager. Each verb may
# be repeated. This file ends the script, after the others of this folder.
set -euo pipefail
shopt -s inherit_errexit
export KUBECONFIG=/root/.kube/config

# Tells heatgen's cordons from the owner's.
CORDONED=heatgen.io/cordoned
KEYS=/etc/kubernetes/pki/etcd
SNAPSHOT=/var/lib/heatgen/backups/before-change.tar.gz
SETTINGS=heatgen.io/settings
NODE_TYPE='if .metadata.labels."node-role.kubernetes.io/control-plane" then "master" else "worker" end'

fail() { echo "$*" >&2 && exit 1; }
has_own_etcd() { [[ -d $KEYS ]]; }
# The renewals reach kubeadm's own.
! has_own_etcd || KUBECONFIG=/etc/kubernetes/admin.conf

# call_etcd ADDRESS PATH CURL_OPTION...
call_etcd() {
  curl -fsS --noproxy '*' --max-time 10 --cacert $KEYS/ca.crt --cert $KEYS/healthcheck-client.crt \
    --key $KEYS/healthcheck-client.key "https://$1:2379/$2" "${@:3}"
}

etcd_members() {
  call_etcd 127.0.0.1 v3/cluster/member/list --data '{}' |
    jq -c '.members[] | {ID, isLearner, address: (.peerURLs[0] | capture("//(?<host>.*):").host)}'
}

is_serving() {
  call_etcd "$1" health --max-time 3 &>/dev/null &&
    curl -fsk --noproxy '*' --max-time 3 -o /dev/null "https://$1:6443/readyz"
}

# Of etcd's certificate there. kubeadm makes and renews all of a manager's together.
seconds_left() {
  local end
  end=$({ timeout 3 openssl s_client -connect "$1:2379" || true; } 2>/dev/null </dev/null |
    openssl x509 -noout -enddate 2>/dev/null) || { echo null && return; }
  echo $(($(date +%s -d "${end#*=}") - $(date +%s)))
}

nodes_at() {
  kubectl get nodes --output json --request-timeout 20s |
    jq -c --args '.items[] | select(any(.status.addresses[]?.address; IN($ARGS.positional[])))' "$@"
}

names_at() { nodes_at "$@" | jq -r .metadata.name; }

report() {
  local nodes budgets etcd=null member address
  if has_own_etcd && ! openssl x509 -in $KEYS/../apiserver.crt -noout -checkend 0 >/dev/null; then
    echo '{"has_ended": true, "nodes": [], "spent_budgets": []}' && return
  fi
  nodes=$(kubectl get nodes --output json --request-timeout 20s | jq --arg mark $CORDONED --arg seal $SETTINGS \
    --arg master "$(fingerprint "$(wished_settings master)")" \
    --arg worker "$(fingerprint "$(wished_settings worker)")" '[.items[] | {
    addresses: [.status.addresses[]?.address], version: .status.nodeInfo.kubeletVersion,
    runtime: .status.nodeInfo.containerRuntimeVersion,
    has_settings: ((.metadata.labels[$seal] // "") == $ARGS.named['"$NODE_TYPE"']),
    ready: any(.status.conditions[]?; .type == "Ready" and .status == "True"),
    cordoned: (.metadata.annotations[$mark] != null)}]')
  budgets=$(kubectl get poddisruptionbudgets --all-namespaces --output json | jq '[.items[]
    | select(.status.expectedPods > 0 and .status.disruptionsAllowed == 0)
    | .metadata | .namespace + "/" + .name]')
  if has_own_etcd; then
    etcd=$(etcd_members | while read -r member; do
      address=$(jq -r .address <<<"$member")
      if is_serving "$address"; then serves=true; else serves=false; fi
      jq --argjson serves $serves --argjson certificate_seconds "$(seconds_left "$address")" \
        '{address, serving: ($serves and (.isLearner | not)), $certificate_seconds}' <<<"$member"
    done | jq -s)
  fi
  printf '{"nodes": %s, "spent_budgets": %s, "etcd": %s}' "$nodes" "$budgets" "$etcd"
}

snapshot() {
  has_own_etcd || return 0
  install -D -m 600 /dev/null $SNAPSHOT.new
  make_backup >$SNAPSHOT.new
  mv $SNAPSHOT.new $SNAPSHOT
}

# A node that goes down meanwhile never confirms that its pods have ended, so they are not waited for long.
drain() {
  local nodes open
  nodes=$(nodes_at "$@")
  [[ $nodes ]] || return 0
  open=$(jq -r 'select(.spec.unschedulable | not).metadata.name' <<<"$nodes")
  xargs -rI NODE kubectl patch node NODE --patch \
    "{\"metadata\": {\"annotations\": {\"$CORDONED\": \"\"}}, \"spec\": {\"unschedulable\": true}}" <<<"$open"
  jq -r .metadata.name <<<"$nodes" | xargs kubectl drain --ignore-daemonsets --delete-emptydir-data \
    --skip-wait-for-delete-timeout=300 --timeout="${DRAIN_SECONDS}s"
}

uncordon() {
  nodes_at "$@" | jq -r --arg mark $CORDONED 'select(.metadata.annotations[$mark]).metadata.name' |
    xargs -rI NODE kubectl patch node NODE --patch \
      "{\"metadata\": {\"annotations\": {\"$CORDONED\": null}}, \"spec\": {\"unschedulable\": null}}"
}

# Either would otherwise move only once the others had missed this manager for some seconds.
step_down() {
  local status heir
  if has_own_etcd; then
    status=$(call_etcd 127.0.0.1 v3/maintenance/status --data '{}')
    if jq -e '.leader == .header.member_id' <<<"$status" >/dev/null; then
      heir=$(etcd_members | jq -sr --arg own "$1" 'first(.[] | select(.address != $own and (.isLearner | not))).ID')
      call_etcd 127.0.0.1 v3/maintenance/transfer-leadership --data "{\"targetID\": \"$heir\"}" >/dev/null
    fi
  fi
  if has_keepalived; then systemctl stop keepalived; fi
}

step_up() {
  local file=/etc/keepalived/keepalived.conf
  has_keepalived || return 0
  systemctl start keepalived
  # See hold_virtual_ip. A manager of format 2 has booted without this.
  if ! grep -q higher_prio_send_advert $file; then
    sed -i '/^vrrp_instance api {/a\  higher_prio_send_advert true' $file
    systemctl reload keepalived
  fi
}

has_keepalived() { systemctl --quiet is-enabled keepalived 2>/dev/null; }

dismiss() {
  local address
  for address; do leave_etcd "$address"; done
  names_at "$@" | xargs -r kubectl delete node
}

leave_etcd() {
  local member
  if has_own_etcd; then
    member=$(etcd_members | jq -r --arg address "$1" 'select(.address == $address).ID')
    # etcd refuses for the first seconds after a member has come.
    [[ -z $member ]] || call_etcd 127.0.0.1 v3/cluster/member/remove --data "{\"ID\": \"$member\"}" \
      --retry 5 >/dev/null
  elif command -v k0s >/dev/null; then
    [[ $(k0s etcd member-list) != *"//$1:"* ]] || k0s etcd leave --peer-address "$1"
  elif nodes_at "$1" | jq -r '.metadata.labels | keys[]' | grep -q node-role.kubernetes.io/master; then
    fail "Demote a manager of MKE by hand first: docker node demote NODE"
  fi
}

# A node counts as Ready for most of a minute after it has gone, so its lease must be renewed too.
# Twice, since a kubelet that starts takes its lease before it says that it is not Ready yet.
await() { await_renewal "$@" && await_renewal "$@"; }

await_renewal() {
  local address since
  since=$(date -u +%FT%T.%6N)
  for address; do
    until is_back "$address" "$since" 2>/dev/null; do
      ((SECONDS < 600)) || fail "the node at $address is not Ready after 10 minutes"
      sleep 2
    done
  done
}

is_back() {
  local name renewed
  name=$(nodes_at "$1" |
    jq -er 'select(any(.status.conditions[]; .type == "Ready" and .status == "True")).metadata.name') &&
    renewed=$(kubectl get lease "$name" --namespace kube-node-lease --output 'jsonpath={.spec.renewTime}') &&
    [[ $renewed > $2 ]] || return
  ! has_own_etcd || ! etcd_members | grep -qF "\"$1\"" || is_serving "$1"
}

DRAIN_SECONDS=600
# The script itself is on standard input.
case $1 in
  report | backup | kubeconfig | credential) "$@" </dev/null ;;
  *) "$@" </dev/null >&2 ;;
esac
