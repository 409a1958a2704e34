# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp
# Needed if: node_type=master api.address

dismiss_manager() {
  leave_etcd "$1"
  forget_node "$1"
}

forget_node() {
  kubectl get nodes --output json |
    jq -r --arg address "$1" '.items[]
      | select(any(.status.addresses[]?; .address == $address)).metadata.name' |
    xargs -r kubectl delete node >&2
}

leave_etcd() { remove_members ".peerURLs == [\"https://$1:2380\"]"; }

# remove_members CONDITION
remove_members() {
  local members member
  members=$(call_etcd list '{}' | jq -r ".members[] | select($1).ID")
  for member in $members; do call_etcd remove "{\"ID\": \"$member\"}" >/dev/null; done
}

call_etcd() {
  local keys=/etc/kubernetes/pki/etcd
  curl -fsS --noproxy '*' --max-time 60 --cacert $keys/ca.crt --cert $keys/healthcheck-client.crt \
    --key $keys/healthcheck-client.key --data "$2" "https://127.0.0.1:2379/v3/cluster/member/$1"
}
