apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
nodes:
- role: control-plane
  # The gateway's node port. A port-forward would hold on to one pod.
  extraPortMappings:
  - {containerPort: 30880, hostPort: 30880, listenAddress: 127.0.0.1}
