apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {name: demo, namespace: demo}
spec:
  service: {name: demo-backend, port: 8080, path: /mcp}
---
apiVersion: v1
kind: Service
metadata: {name: demo-backend, namespace: demo}
spec:
  selector: {app: demo-backend}
  ports: [{port: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-backend, namespace: demo}
spec:
  selector:
    matchLabels: {app: demo-backend}
  template:
    metadata:
      labels: {app: demo-backend}
    spec:
      automountServiceAccountToken: false
      containers:
      - name: server
        image: localhost/toolcat-demo:dev # From `make demo-image`.
        args: [--listen, ":8080"]
        readinessProbe:
          tcpSocket: {port: 8080}
          periodSeconds: 2
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile: {type: RuntimeDefault}
