# Any manager can invite a node, so each keeps what that takes.
become_equal() {
  write_file /root/.kube/config 600 </etc/kubernetes/admin.conf
  write_kubeadm_config
}

# create_token ROLE CALLER: a replaced server has the address of the one before it, whose place in
# Kubernetes and in etcd it cannot take over.
create_token() {
  kubectl get nodes --output json |
    jq -r --arg address "$2" '.items[]
      | select(any(.status.addresses[]?; .address == $address)).metadata.name' |
    xargs -r kubectl delete node >&2
  [[ $1 != manager ]] || leave_etcd "$2"
  kubeadm_invitation "$1"
}

leave_etcd() {
  local member
  member=$(call_etcd list '{}' |
    jq -r --arg url "https://$1:2380" '.members[] | select(any(.peerURLs[]; . == $url)).ID')
  [[ -z $member ]] || call_etcd remove "{\"ID\": \"$member\"}" >/dev/null
}

call_etcd() {
  local keys=/etc/kubernetes/pki/etcd
  curl -fsS --noproxy '*' --max-time 60 --cacert $keys/ca.crt --cert $keys/healthcheck-client.crt \
    --key $keys/healthcheck-client.key --data "$2" "https://127.0.0.1:2379/v3/cluster/member/$1"
}

# At first boot:
if manages_cluster && is_set api.address; then step kubeconfig become_equal; fi
