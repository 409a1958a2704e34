# Needed if: lvm_loop_device_size
# Needed if: cinder_lvm_loop_device_size
# Values: cinder_lvm_loop_device_size lvm_loop_device_size

attach_loop_devices() {
  attach_volume_group nova-vol lvm_loop_device_size
  attach_volume_group cinder-vol cinder_lvm_loop_device_size
}

# attach_volume_group NAME SIZE_VALUE: a volume group on a sparse file.
attach_volume_group() {
  local image=/var/lib/heatgen/$1.img size device
  is_set "$2" || return 0
  size=$(checked "$2" '[0-9]+')
  [[ -e $image ]] || write_file "$image" 600 </dev/null
  truncate --size ">${size}G" "$image"
  device=$(losetup --find --show --nooverlap "$image")
  # Without --yes, vgcreate refuses a device that holds anything.
  vgs "$1" &>/dev/null || vgcreate "$1" "$device"
  vgchange --activate y "$1"
}

# At first boot:
if is_set lvm_loop_device_size || is_set cinder_lvm_loop_device_size; then
  step lvm 'retry apt_install lvm2' 'on_every_boot attach_loop_devices'
fi
