# Works if: api.address
# Needed if: node_type=master
# Needs: equal_managers
# Values: api.address

# Nobody is invited until the founder has done all its steps. If one of them fails, the server that
# replaces it then finds no other member, and does them all again.
open_cluster() { rm -f /etc/heatgen/founding; }

# At first boot:
if is_set api.address && founds_cluster; then step founded open_cluster; fi
