# yaml-language-server: $schema=../schemas/profile.schema.json
#
# How many servers, how big, and with which features. Render it with:
#   heatgen render lab

description: A small cluster

# One manager, two workers and no test server.
extends: mstr1-wrkr2-tsrv0

# The other installers are k0s, and mke, which needs a licence.
kubernetes: {installer: kubeadm, version: 1.34.3}

# Flavors of your cloud: `openstack flavor list` shows them.
roles:
  ucp: {flavor: m1.large}
  workers:
    flavor: m1.large
    labels: {rack: r1}

# Without these, only the key of whoever creates the stack opens it.
# ssh_keys: [ssh-ed25519 AAAA... you@host, keys/ops.pub]
