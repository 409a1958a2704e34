# Needed if: node_type=ucp|master
# Needed if: node_type=worker !kubernetes_installer=kubeadm
# Needs: cluster equal_managers one_first_node kubeadm_runtime?
# Values: kubectl_version

install_kubectl() {
  local version
  if is_set kubectl_version; then
    version=$(checked kubectl_version 'v?[0-9][[:alnum:].-]+')
  elif installer_is k0s; then
    version=$(k0s version)
  elif installer_is kubeadm; then
    version=$(kubeadm version -o short)
  else
    retry download_release dl.k8s.io/release/stable.txt "$WORK/version"
    version=$(<"$WORK/version")
  fi
  version=${version%+*}
  version=v${version#v}
  if installer_is kubeadm; then
    install_checked kubectl "$version"
  else
    retry download_release \
      "dl.k8s.io/release/$version/bin/linux/$(dpkg --print-architecture)/kubectl" "$WORK/kubectl"
    write_file /usr/local/bin/kubectl 755 <"$WORK/kubectl"
  fi
  kubectl completion bash | write_file /etc/bash_completion.d/kubectl
}

# At first boot:
# A worker has no credentials to use it with. It keeps it only where it always had it.
if manages_cluster || { node_is worker && ! installer_is kubeadm; }; then
  step kubectl install_kubectl
fi
