# The nodes get this by way of `kubernetes.manifests`: a web server on each, and a Service for all.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: probe}
spec:
  selector: {matchLabels: {app: probe}}
  template:
    metadata: {labels: {app: probe}}
    spec:
      tolerations: [{operator: Exists}]
      containers:
        - name: web
          image: mirror.lab.test/k8s/busybox:1
          command: [sh, -c, "mkdir /www && hostname >/www/index.html && exec httpd -f -h /www"]
---
apiVersion: v1
kind: Service
metadata: {name: probe, annotations: {text: "%index%"}}
spec:
  type: NodePort
  selector: {app: probe}
  ports: [{port: 80, nodePort: 30080}]
