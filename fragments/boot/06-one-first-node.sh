# Needed if: ! is_set api.address
founds_cluster() { node_is ucp; }
manages_cluster() { node_is ucp master; }
first_node() { if node_is ucp; then value nic.control.address; else value ucp_master_host; fi; }
