# Needed if: huge_pages !huge_pages=0,0
# Values: huge_pages

# huge_pages is "GB of 1 GB pages,MB of 2 MB pages". The kubelet counts them only as it starts.
# They are reserved through sysfs, so that the first boot needs no restart.
reserve_huge_pages() {
  local sizes gigabytes megabytes
  sizes=$(checked huge_pages ' *[0-9]+ *, *[0-9]+ *')
  IFS=', ' read -r gigabytes megabytes <<<"$sizes"
  reserve_pages 1048576 $((10#$gigabytes))
  reserve_pages 2048 $((10#$megabytes / 2))
}

reserve_pages() {
  local pool=/sys/kernel/mm/hugepages/hugepages-$1kB/nr_hugepages
  (($2 > 0)) || return 0
  [[ -e $pool ]] || fail "this CPU has no huge pages of $1 kB"
  echo "$2" >"$pool"
  (($(<"$pool") >= $2)) || fail "there is memory for only $(<"$pool") of $2 pages of $1 kB"
}

# At first boot:
if [[ $(value huge_pages) == *[!0,\ ]* ]]; then
  step huge_pages 'on_every_boot reserve_huge_pages'
fi
