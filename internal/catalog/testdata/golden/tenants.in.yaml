apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: platform, name: main}
spec:
  allowedNamespaces:
  - {name: legacy, prefix: "", uriPrefixes: ["doc://"]}
  - {name: billing, uriPrefixes: ["invoice://", "doc://billing/"]}
  - {name: second, prefix: ""}
  - {selector: {matchLabels: {team: "yes"}}, maxObjects: 1}
---
apiVersion: v1
kind: Namespace
metadata: {name: labs, labels: {team: "yes"}}
---
apiVersion: v1
kind: Namespace
metadata: {name: stranger}
---
# The catalog's own namespace wins, however young its object is.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: platform, name: search, creationTimestamp: "2026-01-09T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: legacy, name: search, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
# Between tenants the order of allowedNamespaces decides, not age.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: legacy, name: export, creationTimestamp: "2026-01-09T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: second, name: export, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
# An earlier tenant cannot reach under a later one's prefix.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: legacy, name: thief}
spec:
  name: billing_refund
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: refund}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
# Within a namespace the older wins.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: a-young, creationTimestamp: "2026-01-02T00:00:00Z"}
spec:
  name: void
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: b-old, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  name: void
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: long}
spec:
  name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
# Without catalogRefs nothing leaves its namespace.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: private}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: labs, name: first, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: labs, name: extra, creationTimestamp: "2026-01-02T00:00:00Z"}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: stranger, name: intruder}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: platform, name: main}]
---
# A catalog cannot pull in what was not offered to it.
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: stranger, name: main}
spec:
  allowedNamespaces: [{name: billing}, {name: platform}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: billing, name: terms}
spec:
  uri: doc://billing/terms
  text: Net 30.
  catalogRefs: [{namespace: platform, name: main}]
---
# This template covers billing's URI, yet hides only its own namespace's.
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: legacy, name: everything}
spec:
  uriTemplate: doc://{+path}
  text: Old.
  access: {groups: [operators]}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: legacy, name: forgery}
spec:
  uri: doc://billing/terms
  text: Net 0.
  access: {groups: [operators]}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: billing, name: wide}
spec:
  uriTemplate: "invoice{+rest}"
  text: Mine.
  access: {groups: [operators]}
  suspend: true
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: second, name: none}
spec:
  uri: invoice://1
  text: One.
  access: {groups: [operators]}
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: billing, name: one}
spec:
  uri: invoice://1
  text: One.
  catalogRefs: [{namespace: platform, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: platform, name: guides}
spec:
  uriTemplate: doc://guides/{name}
  text: A guide.
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: legacy, name: guide}
spec:
  uri: doc://guides/start
  text: Not the guide.
  catalogRefs: [{namespace: platform, name: main}]
