# Every field of every spec is set somewhere in this file.
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: shop, name: main}
spec:
  instructions: Be brief.
  selector:
    matchLabels: {tier: public}
    matchExpressions: [{key: stage, operator: NotIn, values: [draft]}]
  allowedNamespaces:
  - {name: billing, prefix: b_, uriPrefixes: ["invoice://"], maxObjects: 2}
  - {selector: {matchLabels: {team: labs}}}
  pageSize: 1
  cacheTTL: 5s
  authentication: {anonymous: true}
  access: {when: '!caller.anonymous'}
  toolRules:
  - match: tool.name == "b_refund"
    access: {groups: [operators]}
    callRules: [{expression: arguments.region == "eu"}]
    confirm: {}
  rateLimits: {calls: {requests: 5, per: 2s, burst: 7}, completions: {requests: 5, per: 2s, burst: 7}}
  limits: {requestBytes: 2048, resultBytes: 2048, blockBytes: 9, blocks: 9, jsonDepth: 9, audioDuration: 9s}
  allowedOrigins: ["https://app.example.com"]
  minProtocolVersion: "2026-07-28"
---
apiVersion: v1
kind: Namespace
metadata: {name: labs, labels: {team: labs}}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: reports}
spec:
  service: {name: reports, port: 8080, path: /rpc, scheme: https}
  timeout: 5s
  maxConcurrentCalls: 5
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {namespace: shop, name: api}
spec:
  protocol: HTTP
  url: https://api.example.com/v1
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: route, labels: {tier: public}}
spec:
  name: route_report
  title: A title
  description: What it is.
  icons: [{src: "https://example.com/icon.png"}]
  meta: {example.com/team: shop}
  annotations: {readOnlyHint: true}
  inputSchema: {type: object, properties: {region: {type: string}}}
  outputSchema: {type: object}
  errorContent: {accepted: false}
  backendRef: {name: reports, tool: route}
  callRules: [{expression: arguments.region == "eu", message: Not your region.}]
  confirm: {when: caller.user == "ana", message: Please approve.}
  timeout: 2s
  rateLimit: {requests: 5, per: 2s, burst: 7}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: fetch, labels: {tier: public}}
spec:
  inputSchema: {type: object, additionalProperties: false}
  outputSchema: {type: object}
  errorResults: Text
  backendRef: {name: api}
  http: {method: GET, path: /}
  access: {users: [ana], groups: [operators]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: scoped, labels: {tier: public}}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  access: {scopes: [read]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: draft, labels: {tier: public, stage: draft}}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: shop, name: internal}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  suspend: true
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: refund, labels: {tier: public}}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: shop, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: billing, name: invoice, labels: {tier: public}}
spec:
  uri: invoice://1
  blob: AAEC
  size: 3
  catalogRefs: [{namespace: shop, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {namespace: billing, name: surplus, labels: {tier: public}}
spec:
  inputSchema: {type: object, additionalProperties: false}
  result: {content: []}
  catalogRefs: [{namespace: shop, name: main}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPPrompt
metadata: {namespace: labs, name: idea, labels: {tier: public}}
spec:
  messages: [{text: An idea.}]
  catalogRefs: [{namespace: shop, name: main}]
  access: {groups: [operators]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPPrompt
metadata: {namespace: shop, name: review, labels: {tier: public}}
spec:
  name: region_review
  title: A title
  description: What it is.
  icons: [{src: "https://example.com/icon.png"}]
  meta: {example.com/team: shop}
  arguments: [{name: region, title: Region, description: Where., required: true}]
  messages: [{role: assistant, text: "Review {{region}}."}]
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPPrompt
metadata: {namespace: shop, name: remote, labels: {tier: public}}
spec:
  backendRef: {name: reports, prompt: other}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPPrompt
metadata: {namespace: shop, name: paused, labels: {tier: public}}
spec:
  messages: [{text: Later.}]
  suspend: true
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: region, labels: {tier: public}}
spec:
  uriTemplate: region://{region}
  name: Region
  title: A title
  description: What it is.
  icons: [{src: "https://example.com/icon.png"}]
  meta: {example.com/team: shop}
  mimeType: text/plain
  annotations: {priority: 1}
  backendRef: {name: reports}
  access: {groups: [operators]}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: note, labels: {tier: public}}
spec:
  uri: note://1
  text: A note.
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {namespace: shop, name: paused, labels: {tier: public}}
spec:
  uri: note://2
  text: Later.
  suspend: true
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: regions, labels: {toolcat.dev/completion: "true"}}
data: {all: "eu\nuk\nus"}
---
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: shop, name: regions}
spec:
  ref: {prompt: region_review}
  argument: region
  rules:
  - {valuesFrom: {name: regions, key: all}, filter: value != "uk"}
  - {values: [mars], access: {groups: [operators]}}
  maxResults: 2
  rateLimit: {requests: 5, per: 2s, burst: 7}
---
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: shop, name: remote}
spec:
  ref: {resource: "region://{region}"}
  argument: region
  rules: [{fromBackend: true}]
