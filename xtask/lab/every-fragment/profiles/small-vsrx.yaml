description: The vSRX, one server of each type, and both kinds of volume
extends: vsrx
roles:
  workers: {count: 1, volumes: 1, root_volume_size: 10}
