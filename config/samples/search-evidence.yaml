# The backend gives everyone the same hits. For the analyst, the gateway drops the one that links to the postmortem.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {name: search-evidence, namespace: demo}
spec:
  name: search_evidence
  description: Search the evidence of a region, best match first.
  annotations: {readOnlyHint: true, idempotentHint: false}
  inputSchema:
    type: object
    properties:
      query: {type: string, minLength: 1, maxLength: 200}
      limit: {type: integer, minimum: 1, maximum: 20, default: 10}
      region: {type: string, x-mcp-header: Region}
    required: [query, region]
    additionalProperties: false
  outputSchema:
    type: array
    items:
      type: object
      properties:
        uri: {type: string}
        title: {type: string}
        score: {type: number}
      required: [uri, title, score]
  backendRef: {name: demo}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {name: incident, namespace: demo}
spec:
  uriTemplate: evidence://incidents/{id}
  mimeType: text/plain
  backendRef: {name: demo}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPResource
metadata: {name: postmortem, namespace: demo}
spec:
  uri: evidence://postmortems/7
  mimeType: text/plain
  text: The warm-up job lost its credentials, so the cache started cold.
  access:
    users: [system:serviceaccount:demo:operator]
