# `base: kubernetes` with its defaults. `cargo xtask golden` renders it to heat-templates/.
base: kubernetes

defaults:
  admins: [203.0.113.0/24]
