# Needed if: num_volumes
# Values: num_volumes volume_size

# Heat attaches the volumes after the server has started. They are left blank.
volumes_attached() {
  lsblk --json --bytes --output NAME,TYPE,SIZE,MOUNTPOINT |
    jq -e --argjson count "$(value num_volumes)" --argjson size "$(value volume_size)" '
      .blockdevices | map(select(.type == "disk" and (.size | tonumber) == $size * 1073741824
        and ([.. | .mountpoint? | strings] == []))) | length >= $count' >/dev/null
}

# At first boot:
if is_set num_volumes; then step volumes 'wait_until volumes_attached'; fi
