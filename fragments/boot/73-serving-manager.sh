# Works if: api.address
# Needed if: node_type=master
# Needs: founding join_service kubeadm_init members
# Values: api.address manager_secret

# Any manager can invite a node, so each keeps what that takes.
become_equal() {
  # Not a copy, which no renewal would reach.
  mkdir -p /root/.kube && ln -sf /etc/kubernetes/admin.conf /root/.kube/config
  write_kubeadm_config
}

# create_token ROLE CALLER: a replaced server has the address of the one before it, whose place in
# Kubernetes and in etcd it cannot take over. It is the caller's turn, so any learner is left over.
create_token() {
  patiently founder_is_done || return 0
  if [[ $1 == manager ]]; then
    remove_members .isLearner
    dismiss_manager "$2"
    invite_manager
    echo invited >"/run/heatgen-turn.$2"
  elif cannot_be_founded_again; then
    invite_worker "$2"
  fi
}

founder_is_done() { [[ ! -e /etc/heatgen/founding ]]; }

# Until then, a replaced founder would leave the workers in a cluster that is gone.
cannot_be_founded_again() {
  has_second_voter || { read_founding_record && grep -q deploy_server_id "$WORK/founded"; } ||
    patiently has_second_voter
}

has_second_voter() { (($(etcd_voters | wc -l) > 1)); }

etcd_voters() {
  call_etcd list '{}' | jq -r '.members[] | select(.isLearner | not).peerURLs[0][8:-5]'
}

# A manager that votes in etcd is past the part that takes turns.
end_turns() {
  local address
  for address in $(etcd_voters); do
    [[ ! -s /run/heatgen-turn.$address ]] || rm "/run/heatgen-turn.$address"
  done
}

# With a bare token, the caller would wait for Kubernetes to sign for it, and look every five seconds.
invite_manager() {
  { kubeadm_invitation manager && kubectl config view --raw -o json; } | jq -s '
    .[1].users[].user = (.[0].discovery.bootstrapToken | {token})
    | .[0] + {kubeconfig: .[1] | tojson} | del(.discovery)'
}

# A token would let it take any name, so it gets a credential for the name that the stack gave it.
invite_worker() {
  local name
  name=$(check_voucher | jq -r .name)
  forget_node "$1"
  ! kubectl wait "node/$name" --for condition=Ready --timeout 0 &>/dev/null ||
    fail "the node $name runs at another address"
  kubeadm kubeconfig user --config /etc/heatgen/kubeadm.yaml --validity-period 1h \
    --org system:nodes --client-name "system:node:$name" |
    jq -Rs --arg name "$name" '{kubeconfig: ., nodeRegistration: {$name}}'
}

# Turns what a worker says of itself into what the stack says. Heat has hashed that with a secret
# which no worker has. The claim is the role's server name with # for the index, and its labels.
check_voucher() {
  local said proof
  said=$(cat)
  proof=$({ jq -nj input.voucher.claim <<<"$said" && printf ' %s' "$(value manager_secret)"; } | sha256sum)
  jq -ne --arg proof "${proof%% *}" 'input | select(.voucher.proof == $proof)
    | (.voucher.index // 0 | tonumber) as $index
    | (.voucher.claim | capture("(?<name>\\S+) (?<labels>.*)")) as $stack
    | {annotations, labels: ($stack.labels | fromjson? // {}), name: ($stack.name
      | sub("#"; "\($index)") | ascii_downcase | gsub("\\W|_"; "-")[:63] | sub("-+$"; ""))}' <<<"$said" ||
    fail "the stack does not vouch for this worker"
}

# At first boot:
if manages_cluster && is_set api.address; then step kubeconfig become_equal; fi
