# Works if: nic.floating
# Needs: bridges
# Values: private_floating_network_interface

# The inner cloud reaches the floating network through a veth pair on br-public.
network_config() {
  bridge_nic floating br-public
  on_every_boot plug_floating_veth
}

plug_floating_veth() {
  plug_veth br-public veth-br "$(value private_floating_network_interface)"
}

# At first boot:
if has_network floating; then step floating_bridge network_config; fi
