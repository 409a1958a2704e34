# Works if: kubernetes_installer !api.address
# Needed if: node_type=ucp|master
# Needs: cluster join_client mke
# Values: admin_password docker_ucp_image

# Managers get the admin's kubeconfig. Workers never do.
download_bundles() {
  if installer_is k0s; then
    wait_until k0s_kubeconfig
  elif installer_is kubeadm; then
    cp /etc/kubernetes/admin.conf "$WORK/kubeconfig"
  elif node_is ucp; then
    run_mke "$(value docker_ucp_image)" dump-certs --ca >"$WORK/mke-ca.pem"
    retry fetch_mke_bundle
    unzip -p "$WORK/bundle.zip" kube.yml >"$WORK/kubeconfig"
  else
    ask kubeconfig >"$WORK/kubeconfig"
  fi
  write_file /etc/kubernetes/admin.conf 600 <"$WORK/kubeconfig"
  # Not a copy, which no renewal would reach.
  mkdir -p /root/.kube && ln -sf /etc/kubernetes/admin.conf /root/.kube/config
}

k0s_kubeconfig() { k0s kubeconfig admin >"$WORK/kubeconfig"; }

call_mke() {
  curl -fsS --noproxy '*' --max-time 120 --cacert "$WORK/mke-ca.pem" \
    --url "https://$(first_node)/$1" "${@:2}"
}

fetch_mke_bundle() {
  jq '{username: "admin", password: .admin_password}' /etc/heatgen/values.json |
    call_mke auth/login --data-binary @- |
    jq -r '"Authorization: Bearer " + .auth_token' >"$WORK/login" &&
    call_mke api/clientbundle -H "@$WORK/login" -o "$WORK/bundle.zip"
}

# At first boot:
if node_is ucp master; then step kubeconfig download_bundles; fi
