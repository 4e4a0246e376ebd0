apiVersion: v1
kind: Namespace
metadata:
  name: toolcat-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
