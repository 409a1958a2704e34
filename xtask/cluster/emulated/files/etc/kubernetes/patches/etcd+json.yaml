# An idle etcd wakes for each heartbeat.
- {op: add, path: /spec/containers/0/command/-, value: --heartbeat-interval=500}
- {op: add, path: /spec/containers/0/command/-, value: --election-timeout=5000}
