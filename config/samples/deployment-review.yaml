apiVersion: toolcat.dev/v1alpha1
kind: MCPPrompt
metadata: {name: deployment-review, namespace: demo}
spec:
  name: deployment_review
  description: Review a deployment before it goes out.
  arguments:
  - {name: environment, description: Where it goes., required: true}
  messages:
  - text: List the risks of the pending deployment to {{environment}}, worst first.
---
# Both callers are offered development and staging. Only the operator is offered production.
apiVersion: toolcat.dev/v1alpha1
kind: CompletionPolicy
metadata: {name: environments, namespace: demo}
spec:
  ref: {prompt: deployment_review}
  argument: environment
  rules:
  - values: [development, staging]
  - values: [production]
    access:
      users: [system:serviceaccount:demo:operator]
