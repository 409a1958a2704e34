# A leader that cannot renew its lease within ten seconds would exit.
- {op: add, path: /spec/containers/0/command/-, value: --leader-elect-lease-duration=120s}
- {op: add, path: /spec/containers/0/command/-, value: --leader-elect-renew-deadline=110s}
- {op: add, path: /spec/containers/0/command/-, value: --leader-elect-retry-period=20s}
- {op: add, path: /spec/containers/0/command/-, value: --node-monitor-grace-period=5m}
