# yaml-language-server: $schema=../schemas/profile.schema.json
#
# How many servers, and how big. Render it with:
#   heatgen render prod

description: Two servers behind a bastion

roles:
  apps: {count: 2}

# Without these, only the key of whoever creates the stack opens it.
# ssh_keys: [ssh-ed25519 AAAA... you@host, keys/ops.pub]
