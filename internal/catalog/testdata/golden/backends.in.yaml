apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: shop, name: main}
spec:
  authentication:
    apiKeys:
    - {user: ana, secretRef: {name: keys, key: ana}}
    - {user: bo, secretRef: {name: unlabelled, key: token}}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: shop, name: locked}
spec:
  selector: {matchLabels: {none: none}}
  authentication: {apiKeys: [{user: ana, secretRef: {name: absent, key: ana}}]}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: keys, labels: {toolcat.dev/credential: "true"}}
stringData: {ana: key-of-ana, unused: other}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: unlabelled}
stringData: {token: made-up}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: pinned, labels: {toolcat.dev/credential: "true"}, annotations: {toolcat.dev/hosts: "*.example.com, reports.shop.svc:8080"}}
stringData: {token: made-up}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: login-only, labels: {toolcat.dev/credential: "true"}, annotations: {toolcat.dev/hosts: login.example.com}}
stringData: {token: made-up}
---
apiVersion: v1
kind: Secret
metadata: {namespace: other, name: elsewhere, labels: {toolcat.dev/credential: "true"}}
stringData: {token: made-up}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: reports}
spec:
  selector: {app: reports}
  clusterIP: 10.96.0.7
  ports: [{port: 8080}]
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: alias}
spec:
  type: ExternalName
  externalName: example.com
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: manual}
spec:
  ports: [{port: 8080}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: reports}
spec:
  service: {name: reports, port: 8080}
  credentials: {headers: [{name: X-Key, secretRef: {name: pinned, key: token}}]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: wrong-port}
spec:
  service: {name: reports, port: 80}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: alias}
spec:
  service: {name: alias, port: 8080}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: manual}
spec:
  service: {name: manual, port: 8080}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: no-service}
spec:
  service: {name: absent, port: 8080}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: private}
spec:
  url: http://10.0.0.1/mcp
  credentials: {headers: [{name: X-Key, secretRef: {name: keys, key: unused}}]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: api}
spec:
  protocol: HTTP
  url: https://api.example.com/v1
  credentials: {headers: [{name: X-Key, secretRef: {name: pinned, key: token}}]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: leak}
spec:
  url: https://notexample.com/mcp
  credentials: {headers: [{name: X-Key, secretRef: {name: pinned, key: token}}]}
---
# The tokens that a client secret buys are held to its hosts too.
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: token-leak}
spec:
  url: https://example.org/mcp
  credentials:
    clientCredentials: {tokenURL: https://login.example.com/token, clientID: shop, clientSecretRef: {name: login-only, key: token}}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: unlabelled}
spec:
  url: https://api.example.com/mcp
  credentials: {headers: [{name: X-Key, secretRef: {name: unlabelled, key: token}}]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: foreign}
spec:
  url: https://api.example.com/mcp
  credentials: {headers: [{name: X-Key, secretRef: {name: elsewhere, key: token}}]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: no-key}
spec:
  url: https://api.example.com/mcp
  credentials: {headers: [{name: X-Key, secretRef: {name: pinned, key: absent}}]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: good}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: reports}
---
# Trouble behind a backend leaves its tools listed.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: troubled}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: alias}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: on-rejected}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: private}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: needs-http}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: api}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: needs-mcp}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: reports}
  http: {method: GET, path: /}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: sets-key}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: api}
  http: {method: GET, path: /, parameters: [{in: Header, name: x-key, value: mine}]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPPrompt
metadata: {namespace: shop, name: on-http}
spec:
  backendRef: {name: api}
