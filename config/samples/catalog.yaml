# Served at /mcp/demo/main, by default to the ServiceAccounts of this namespace:
#   kubectl -n demo create token analyst --audience toolcat/demo/main
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {name: main, namespace: demo}
spec:
  instructions: Tools for looking into incidents and reviewing deployments.
  access:
    users:
    - system:serviceaccount:demo:analyst
    - system:serviceaccount:demo:operator
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: analyst, namespace: demo}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: operator, namespace: demo}
