# Needed if: installer_is kubeadm && ! founds_cluster
kubeadm_join() {
  { kubeadm_node JoinConfiguration && ask token; } |
    jq -s --arg address "$(value nic.control.address)" \
      'add | (.controlPlane | objects).localAPIEndpoint.advertiseAddress = $address' >"$WORK/join" &&
    run_kubeadm join --config "$WORK/join"
}

# At first boot:
if installer_is kubeadm && node_is worker; then step kubeadm_join kubeadm_join; fi
