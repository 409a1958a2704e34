description: One bare-metal server of each type
extends: baremetal
roles: {workers: {count: 1}}
