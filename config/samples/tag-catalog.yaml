# No arguments, and an array as the result.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {name: tag-catalog, namespace: demo}
spec:
  name: tag_catalog
  description: List the tags that evidence can carry.
  annotations: {readOnlyHint: true, idempotentHint: false}
  inputSchema:
    type: object
    additionalProperties: false
  outputSchema:
    type: array
    items: {type: string}
  backendRef: {name: demo}
