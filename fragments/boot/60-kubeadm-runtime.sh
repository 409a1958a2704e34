# Works if: kubernetes_installer=kubeadm
# Needed if: node_type=ucp|master|worker
# Needs: cluster join_client
# Values: api.address kubernetes.image_repository kubernetes.version

# What a kubelet needs: kubeadm's programs, containerd, and the kernel's settings.
install_kubeadm() {
  local version
  [[ -e /sys/fs/cgroup/cgroup.controllers ]] ||
    fail "kubeadm needs cgroup v2: use Ubuntu 22.04, Debian 12 or later"
  retry apt_install conntrack containerd containernetworking-plugins
  if is_set api.address; then STEP=cluster await_cluster; fi
  # Only the first node chooses a version. The others take the one that it runs.
  if founds_cluster; then version=v$(value kubernetes.version); else version=$(ask version); fi
  [[ $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "the version is not like v1.34.3"
  check_containerd "${version#v1.}"
  install_checked kubeadm "$version"
  install_checked kubelet "$version"
  install_containerd "$version"
  write_file /etc/systemd/system/kubelet.service <<'END'
[Unit]
After=network-online.target containerd.service
[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS \
  --kubeconfig=/etc/kubernetes/kubelet.conf \
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf
Restart=always
RestartSec=5
[Install]
WantedBy=multi-user.target
END
  systemctl enable --no-reload kubelet
}

# check_containerd MINOR.PATCH: by containerd's own table.
check_containerd() {
  local least=1.7
  ((${1%.*} > 34)) || return 0
  ((${1%.*} < 36)) || least=2.2
  dpkg --compare-versions "$(containerd --version | awk '{sub(/^v/, "", $3); print $3}')" ge $least ||
    fail "Kubernetes 1.$1 needs containerd $least: use a later image"
}

# install_checked PROGRAM VERSION: one of Kubernetes' programs, if it has its published checksum.
install_checked() {
  local path sum
  path=dl.k8s.io/release/$2/bin/linux/$(dpkg --print-architecture)/$1
  retry download_release "$path.sha256" "$WORK/sum"
  retry download_release "$path" "$WORK/$1"
  sum=$(openssl dgst -sha256 -r "$WORK/$1")
  grep -qw "^${sum%% *}" "$WORK/sum" || fail "$1 $2 does not match its checksum"
  chmod 755 "$WORK/$1" && mv "$WORK/$1" /usr/local/bin
}

install_containerd() {
  local pause
  lines br_netfilter | write_file /etc/modules-load.d/heatgen.conf
  modprobe br_netfilter
  lines net.ipv4.ip_forward=1 | write_file /etc/sysctl.d/99-heatgen-pods.conf
  sysctl -qp /etc/sysctl.d/99-heatgen-pods.conf
  # Calico and Cilium put their own plugins there, beside these.
  install -D -t /opt/cni/bin /usr/lib/cni/{bridge,host-local,loopback,portmap}
  pause=$(kubeadm config images list --kubernetes-version "$1" \
    --image-repository "$(value kubernetes.image_repository)" | grep /pause:)
  # containerd 1.6 knows no later form, and 2.x still reads this one.
  write_file /etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$pause"
containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options = {SystemdCgroup = true}}
END
  systemctl restart containerd
}

# At first boot:
if installer_is kubeadm; then step kubeadm install_kubeadm; fi
