# The region is mirrored in the header Mcp-Param-Region, and a call whose header and body differ is refused.
# The backend fails for any region but eu-west and us-east, and that failure fits outputSchema too.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {name: route-report, namespace: demo}
spec:
  name: route_report
  description: Send the incident report to the team of a region.
  annotations: {readOnlyHint: false, destructiveHint: false, idempotentHint: false}
  inputSchema:
    type: object
    properties:
      region: {type: string, x-mcp-header: Region}
    required: [region]
    additionalProperties: false
  outputSchema:
    type: object
    properties:
      region: {type: string}
      accepted: {type: boolean}
    required: [region, accepted]
  errorContent: {region: "", accepted: false} # For failures that bring no content, such as a time-out.
  backendRef: {name: demo}
