apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: shop, name: main}
spec:
  pageSize: 2
  selector: {matchExpressions: [{key: draft, operator: DoesNotExist}]}
  toolRules:
  - {match: 'tool.name.startsWith("admin")', access: {groups: [operators]}}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: shop, name: faulty}
spec:
  access: {when: '"ops" in caller.group'}
---
# A suspended, a rejected and an unresolved tool each keep their name from a younger one.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: paused, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  suspend: true
  access: {groups: [operators]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: paused-heir, creationTimestamp: "2026-01-02T00:00:00Z"}
spec:
  name: paused
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: misruled, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  access: {when: arguments.all}
  callRules: [{expression: arguments.regoin == "eu"}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: misruled-heir, creationTimestamp: "2026-01-02T00:00:00Z"}
spec:
  name: misruled
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: orphan, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  backendRef: {name: absent}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: orphan-heir, creationTimestamp: "2026-01-02T00:00:00Z"}
spec:
  name: orphan
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: draft, labels: {draft: "true"}}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: admin}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: first}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{name: absent}, {name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: second}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
# A suspended template still hides what it hid; one whose rule is broken hides it from everyone.
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: incidents}
spec:
  uriTemplate: incident://{id}
  text: Closed.
  access: {groups: [operators]}
  suspend: true
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: incident}
spec:
  uri: incident://7
  text: Seven.
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: salaries}
spec:
  uriTemplate: salary://{name}
  text: High.
  access: {when: caller.user}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: salary}
spec:
  uri: salary://ana
  text: Fair.
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: keys}
spec:
  uriTemplate: key://{name
  text: Secret.
  access: {groups: [operators]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: key}
spec:
  uri: key://front-door
  text: Brass.
