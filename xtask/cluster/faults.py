"""Bash for `boot.functions_override` that makes a real node fail."""

# The join fails once etcd counts the node, and etcd stays out of kubeadm's reach for the reset.
FIRST_JOIN_FAILS = """
kubeadm() {
  local blip=(OUTPUT -p tcp --dport 2379 -j REJECT)
  command kubeadm "$@" || return
  if [[ $1 == join ]] && manages_cluster && [[ ! -e /run/has-failed ]]; then
    touch /run/has-failed && iptables -I "${blip[@]}" && echo "error: a blip" && return 1
  elif [[ $1 == reset ]] && iptables -C "${blip[@]}"; then
    iptables -D "${blip[@]}"
  fi
}
"""

LAST_STEP_FAILS = "if manages_cluster && ! founds_cluster; then step last false; fi"

SECOND_MANAGER_FAILS = "[[ $(hostname) != managers-1-* ]] || install_required_packages() { false; }"
