# Works if: !api.address
# Needed if: kubernetes_installer
# Values: ucp_master_host

founds_cluster() { node_is ucp; }
manages_cluster() { node_is ucp master; }
first_node() { if node_is ucp; then value nic.control.address; else value ucp_master_host; fi; }

# At first boot:
CLUSTER_SECRETS+=' admin_password ucp_license'
