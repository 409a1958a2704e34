# yaml-language-server: $schema=../schemas/profile.schema.json
#
# How many servers, and which Kubernetes. Render it with:
#   heatgen render prod

description: Three managers and three workers

roles:
  managers: {count: 3}
  workers: {count: 3}

kubernetes: {version: 1.34.3}

# Without these, only the key of whoever creates the stack opens it.
# ssh_keys: [ssh-ed25519 AAAA... you@host, keys/ops.pub]
