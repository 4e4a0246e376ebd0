apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Namespace
metadata: {name: billing}
---
apiVersion: v1
kind: Namespace
metadata: {name: stranger}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: shop, name: main}
spec:
  allowedNamespaces: [{name: billing}]
  authentication:
    serviceAccounts: {namespaces: [agents]}
    oidc: [{name: corp, issuer: "https://login.example.com", audiences: [shop]}]
    apiKeys: [{user: otto, groups: [operators], secretRef: {name: keys, key: otto}}]
  access: {groups: [analysts, operators, "system:serviceaccounts:agents"]}
  toolRules:
  - {match: tool.annotations.destructiveHint, access: {groups: [operators]}, confirm: {}}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: route-report}
spec:
  name: route_report
  inputSchema: {type: object, properties: {region: {type: string}}}
  result: {content: []}
  callRules: [{expression: arguments.region in caller.claims.regions}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: faq}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  annotations: {readOnlyHint: true}
  access: {when: caller.claims.level > 2}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: paused}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  suspend: true
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: misruled}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  access: {when: caller.group}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: orphan}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: absent}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: elsewhere}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{name: other}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: refund}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: shop, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: stranger, name: intruder}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: shop, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: files}
spec:
  uriTemplate: doc://files/{name}
  text: A file.
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: secret}
spec:
  uri: doc://files/secret
  text: A secret.
  access: {groups: [operators]}
