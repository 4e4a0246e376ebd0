apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {namespace: shop, name: main}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPPrompt
metadata: {namespace: shop, name: review}
spec:
  arguments: [{name: a}, {name: b}, {name: c}]
  messages: [{text: "Review {{a}} and {{typo}}."}]
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: regions, labels: {toolcat.dev/completion: "true"}}
data: {all: "eu\nus", tricky: "eu\nu\u202Es"}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: unlabelled}
data: {all: eu}
---
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: shop, name: good}
spec:
  ref: {prompt: review}
  argument: a
  rules: [{valuesFrom: {name: regions, key: all}}]
---
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: shop, name: muted}
spec:
  ref: {prompt: review}
  argument: b
  rules: [{values: [one]}]
---
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: shop, name: misruled}
spec:
  ref: {prompt: review}
  argument: b
  rules: [{values: [two], filter: value}]
---
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: shop, name: maps}
spec:
  ref: {prompt: review}
  argument: c
  rules: [{valuesFrom: {name: absent, key: all}}, {valuesFrom: {name: unlabelled, key: all}}, {valuesFrom: {name: regions, key: absent}}, {valuesFrom: {name: regions, key: tricky}}]
---
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: shop, name: inline}
spec:
  ref: {prompt: review}
  argument: d
  rules: [{fromBackend: true}]
---
# A policy reaches no prompt of another namespace.
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {namespace: other, name: foreign}
spec:
  ref: {prompt: review}
  argument: a
  rules: [{values: [planted]}]
