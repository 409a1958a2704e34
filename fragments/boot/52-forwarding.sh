# Needed if: kubernetes_installer=ucp node_type=ucp|master|worker nic.floating
# Needed if: kubernetes_installer=ucp node_type=ucp|master|worker nic.provisioning
# Needs: cluster
# Values: ironic_baremetal_provisioning_interface

# Docker drops forwarded packets, bridged ones too, unless DOCKER-USER accepts them.
workaround_default_forward_policy() { on_every_boot accept_inner_traffic; }

accept_inner_traffic() {
  iptables -w -nL DOCKER-USER &>/dev/null || iptables -w -N DOCKER-USER
  if has_network floating; then
    accept_forwarded -s "$(value nic.floating.cidr)"
    accept_forwarded -d "$(value nic.floating.cidr)"
  fi
  if has_network provisioning; then
    accept_forwarded -i "$(value ironic_baremetal_provisioning_interface)"
  fi
}

accept_forwarded() {
  iptables -w -C DOCKER-USER "$@" -j ACCEPT 2>/dev/null || iptables -w -I DOCKER-USER "$@" -j ACCEPT
}

# At first boot:
if installer_is ucp && { has_network floating || has_network provisioning; }; then
  step forwarding workaround_default_forward_policy
fi
