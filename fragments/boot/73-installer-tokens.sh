# Works if: kubernetes_installer !api.address
# Needed if: node_type=ucp
# Needs: kubeadm_init?
# Values: kubernetes_installer

create_token() {
  case $(value kubernetes_installer) in
    ucp) docker swarm join-token --quiet "$1" ;;
    k0s) k0s token create --role "${1/manager/controller}" --expiry 1h ;;
    kubeadm) kubeadm_invitation "$1" ;;
  esac
}
