description: k0s on current Ubuntu, with no licence to get
extends: mstr3-wrkr2
image: ubuntu-24.04
kubernetes: {installer: k0s}
k0s: {version: v1.36.3+k0s.2}
