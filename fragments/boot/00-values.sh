# Values: node_type role

# Python reads the values because Ubuntu 18.04 has no jq, and a node that cannot install packages
# must still signal. All Python in these steps has to run on 3.6, and all bash on 4.4.
# Values are read from JSON as data, and never pass through the shell's parser.
start() {
  set -o errexit -o errtrace -o nounset -o pipefail
  shopt -s inherit_errexit nullglob
  umask 022
  export HOME=/root LC_ALL=C.UTF-8
  WORK=$(mktemp -d)
  trap 'rm -rf "$WORK"' EXIT
  python3 /opt/heatgen/read_values.py </etc/heatgen/values.json >"$WORK/values"
  declare -gA VALUES
  local key text
  while IFS= read -rd '' key && IFS= read -rd '' text; do
    VALUES["$key"]=$text
  done <"$WORK/values"
}

# value NAME: prints a value; lists and maps as JSON. nic.PURPOSE.FIELD describes a NIC.
value() { printf %s "${VALUES[$1]-}"; }
is_set() { [[ ! ${VALUES[$1]-} =~ ^(0|false|\[\]|\{\})?$ ]]; }
node_is() { [[ " $* " == *" $(value node_type) "* ]]; }
role_is() { [[ " $* " == *" $(value role) "* ]]; }
# On bare metal an entry has no MAC, and all but control are only reserved addresses.
has_network() { is_set "nic.$1.mac"; }

# checked NAME PATTERN: prints a value that is bound for a file in which spaces have a meaning.
checked() {
  [[ $(value "$1") =~ ^($2)$ ]] || fail "$1 does not have the form $2"
  value "$1"
}

# At first boot:
start
