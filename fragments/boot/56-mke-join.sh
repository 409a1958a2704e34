# Works if: kubernetes_installer=ucp
# Needed if: node_type=master|worker
# Needs: cluster join_client

join_node() {
  local token
  token=$(ask token)
  retry join_swarm "$token"
}

# A join that times out goes on in the background, and a second one would be refused.
join_swarm() {
  case $(docker info --format '{{.Swarm.LocalNodeState}}') in
    active) return 0 ;;
    pending) return 1 ;;
    error) docker swarm leave ;;
  esac
  docker swarm join --advertise-addr "$(value nic.control.address)" --token "$1" \
    "$(first_node):2377"
}

# At first boot:
if installer_is ucp && ! node_is ucp; then step mke_join "join_node $(join_role)"; fi
