# Needed if: kubernetes_installer
# Values: kubernetes_installer kubernetes_pod_cidr kubernetes_service_cidr

in_cluster() { ! node_is frr plain; }
installer_is() { in_cluster && [[ $(value kubernetes_installer) == "$1" ]]; }

# At first boot:
# What the modules that every server has must know of Kubernetes.
export NODE_UNITS=kubelet.service
CLUSTER_HOSTS=.svc,.cluster.local,${VALUES[kubernetes_pod_cidr]:-10.244.0.0/16}
CLUSTER_HOSTS+=,${VALUES[kubernetes_service_cidr]:-10.96.0.0/12},
export CLUSTER_SECRETS='worker_secret manager_secret'
