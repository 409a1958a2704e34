has_link() { [[ -n $1 && -e /sys/class/net/$1 ]]; }
link_with() { ip -o -4 address show to "$1/32" | awk 'NR == 1 { print $2 }'; }
holds_address() { [[ $(link_with "$2") == "$1" ]]; }

# find_nic KEY: the name of nic.KEY, by its MAC, its declared name or its address.
find_nic() {
  local link mac name
  mac=$(value "nic.$1.mac")
  for link in /sys/class/net/*/address; do
    # A bridge or VLAN may borrow the MAC. Those have a DEVTYPE, and a NIC has none.
    if [[ $(<"$link") == "${mac,,}" ]] && ! grep -q DEVTYPE "${link%/*}/uevent"; then
      basename "${link%/*}"
      return
    fi
  done
  name=$(value "nic.$1.interface")
  if ! has_link "$name" || holds_address "$name" "$(value nic.control.address)"; then
    name=$(link_with "$(value "nic.$1.address")")
  fi
  [[ $name ]] || fail "no NIC for network $(value "nic.$1.network") (MAC ${mac:-unknown})"
  echo "$name"
}
