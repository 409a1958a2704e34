# A node's cgroup has no controllers, and its disk is the host's.
featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard: {imagefs.available: 0%, nodefs.available: 0%}
imageGCHighThresholdPercent: 100
