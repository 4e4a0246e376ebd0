# Wrong on purpose: it mirrors a token into a header, which proxies log.
# It shows as HeaderSensitive in `kubectl get`, is never served, and makes `toolcat lint` exit with 1.
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {name: leaky-lookup, namespace: demo}
spec:
  name: leaky_lookup
  description: Look up an account.
  inputSchema:
    type: object
    properties:
      accessToken: {type: string, x-mcp-header: Access-Token}
    required: [accessToken]
  result:
    content: [{type: text, text: Never reached.}]
