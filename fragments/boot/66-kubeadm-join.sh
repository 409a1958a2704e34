# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=master|worker
# Needs: kubeadm_node kubeadm_runtime

kubeadm_join() {
  ask token >"$WORK/invitation" || return
  # The founder may have been replaced meanwhile, to mend the version.
  [[ $(ask version) == "$(kubeadm version -o short)" ]] || install_kubeadm
  jq -r .kubeconfig "$WORK/invitation" >"$WORK/kubelet.conf"
  { kubeadm_node JoinConfiguration && cat "$WORK/invitation"; } |
    jq -s --arg address "$(value nic.control.address)" --arg file "$WORK/kubelet.conf" '.[0] * .[1]
      | (.controlPlane | objects).localAPIEndpoint.advertiseAddress = $address
      | .discovery //= {file: {kubeConfigPath: $file}} | del(.kubeconfig)
    ' >"$WORK/join" && run_kubeadm join --config "$WORK/join"
}

# At first boot:
if installer_is kubeadm && node_is worker; then step kubeadm_join kubeadm_join; fi
