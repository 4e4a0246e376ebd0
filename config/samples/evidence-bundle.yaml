# Answers with all five types of content block, each of which the gateway checks.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {name: evidence-bundle, namespace: demo}
spec:
  name: evidence_bundle
  description: Fetch the summary, chart, recording, timeline and log of the latest incident.
  annotations: {readOnlyHint: true, idempotentHint: false}
  inputSchema:
    type: object
    additionalProperties: false
  backendRef: {name: demo}
