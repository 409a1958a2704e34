# Works if: api.address
# Needed if: node_type=master
# Needs: founding kubeadm_init

# The later revision makes whoever has watched the old managers read everything again.
restore_backup() {
  local image peer
  peer=https://$(value nic.control.address):2380
  tar -xzf "$BACKUP" -C "$WORK" etcd.db && tar -xzf "$BACKUP" -C /etc/kubernetes pki
  write_kubeadm_config
  retry kubeadm config images pull --config /etc/heatgen/kubeadm.yaml
  image=$(kubeadm config images list --config /etc/heatgen/kubeadm.yaml | grep /etcd:)
  mkdir /run/etcd && ctr -n k8s.io images mount "$image" /run/etcd
  /run/etcd/usr/local/bin/etcdutl snapshot restore "$WORK/etcd.db" --data-dir /var/lib/etcd \
    --name "$(hostname)" --initial-cluster "$(hostname)=$peer" --initial-advertise-peer-urls "$peer" \
    --bump-revision 1000000000 --mark-compacted
  ctr -n k8s.io images unmount --rm /run/etcd
  rm "$BACKUP"
}

# At first boot:
if [[ -e ${BACKUP-} ]]; then step restore restore_backup; fi
