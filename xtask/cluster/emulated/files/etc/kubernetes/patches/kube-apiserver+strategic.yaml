# Under emulation a probe takes much of the CPU, and one that is late kills a healthy pod.
spec:
  containers:
    - {name: kube-apiserver, livenessProbe: null, readinessProbe: null, startupProbe: null}
