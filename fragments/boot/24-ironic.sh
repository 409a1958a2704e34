# Works if: nic.provisioning
# Needs: bridges ironic_tenants?
# Values: ironic_baremetal_network_interface ironic_baremetal_network_vbmc_interface
# Values: ironic_baremetal_provisioning_interface ironic_mt_enabled

# Ironic's bridge joins Neutron and the simulated machines to the provisioning network.
configure_ironic() {
  if is_set ironic_mt_enabled; then
    address_ironic_tunnel
  else
    bridge_nic provisioning "$(value ironic_baremetal_provisioning_interface)"
  fi
  on_every_boot plug_ironic_links
}

plug_ironic_links() {
  local bridge
  bridge=$(value ironic_baremetal_provisioning_interface)
  if is_set ironic_mt_enabled; then tunnel_ironic_vlans "$bridge"; fi
  plug_veth "$bridge" veth-bm-br "$(value ironic_baremetal_network_interface)"
  plug_veth "$bridge" veth-vbmc-br "$(value ironic_baremetal_network_vbmc_interface)"
}

# At first boot:
if has_network provisioning; then step ironic configure_ironic; fi
