apiVersion: v1
kind: Namespace
metadata:
  name: demo
  labels:
    # Stores rejected.yaml and shows why it is not served. Without this label, kubectl is refused.
    toolcat.dev/admission: warn
    pod-security.kubernetes.io/enforce: restricted
