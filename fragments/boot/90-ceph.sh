# Needed if: metadata.labels.role=ceph-osd-node !api.address

# Reports ceph.yaml in wc_data, and wipes the disks that it names: all of them, or none.
collect_ceph_metadata() {
  local file=/usr/share/metadata/ceph.yaml disks disk mounts
  [[ -e $file && $(value metadata | jq -r .labels.role) == ceph-osd-node ]] || return 0
  python3 /opt/heatgen/ceph_disks.py <"$file" >"$WORK/disks" ||
    fail "$file must give each of its storageDevices a name"
  mapfile -t disks <"$WORK/disks"
  for disk in "${disks[@]}"; do
    mounts=$(lsblk --noheadings --output MOUNTPOINT "$disk") || fail "there is no disk $disk"
    [[ $mounts != *[![:space:]]* ]] || fail "$disk is mounted, so no disk was wiped"
  done
  # Without --force, wipefs also refuses a disk that LVM or RAID holds.
  for disk in "${disks[@]}"; do wipefs --all "$disk"; done
  SIGNAL_DATA=$(jq -Rs --arg host "$(hostname)" '{ceph: {($host): @base64}}' "$file")
}

# At first boot:
step ceph collect_ceph_metadata
