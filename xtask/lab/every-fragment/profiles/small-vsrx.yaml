description: The vSRX, one server of each type, and a volume
extends: vsrx
roles:
  workers: {count: 0}
  osds: {count: 1, volumes: 1}
