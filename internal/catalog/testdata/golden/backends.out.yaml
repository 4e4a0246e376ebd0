objects:
  MCPBackend shop/alias:
    - 'ResolvedRefs=False ServiceNotAllowed - spec.service.name: Service "alias" is of type ExternalName, so it could lead anywhere; use spec.url for an address outside the cluster'
    - Ready=False ServiceNotAllowed
  MCPBackend shop/api:
    - Ready=True Ready
  MCPBackend shop/foreign:
    - 'ResolvedRefs=False SecretNotFound - spec.credentials.headers[0].secretRef: Secret "elsewhere" does not exist in this namespace, or lacks the label toolcat.dev/credential: "true"'
    - Ready=False SecretNotFound
  MCPBackend shop/leak:
    - 'ResolvedRefs=False SecretHostNotAllowed - spec.credentials.headers[0].secretRef: Secret "pinned" may not be used for notexample.com; its owner can add that host to its annotation toolcat.dev/hosts'
    - Ready=False SecretHostNotAllowed
  MCPBackend shop/manual:
    - 'ResolvedRefs=False ServiceNotAllowed - spec.service.name: Service "manual" has no selector, so it could lead anywhere; use spec.url for an address outside the cluster'
    - Ready=False ServiceNotAllowed
  MCPBackend shop/no-key:
    - 'ResolvedRefs=False KeyNotFound - spec.credentials.headers[0].secretRef: Secret "pinned" has no key "absent"'
    - Ready=False KeyNotFound
  MCPBackend shop/no-service:
    - 'ResolvedRefs=False ServiceNotFound - spec.service.name: Service "absent" does not exist in this namespace'
    - Ready=False ServiceNotFound
  MCPBackend shop/private:
    - 'Accepted=False EgressDenied - spec.url: egress refused: 10.0.0.1 is a private address, which the administrator has not opened with --allow-egress'
    - Ready=False EgressDenied
    - Stalled=True EgressDenied
  MCPBackend shop/reports:
    - Ready=True Ready
  MCPBackend shop/token-leak:
    - 'ResolvedRefs=False SecretHostNotAllowed - spec.credentials.clientCredentials.clientSecretRef: Secret "login-only" may not be used for example.org; its owner can add that host to its annotation toolcat.dev/hosts'
    - Ready=False SecretHostNotAllowed
  MCPBackend shop/unlabelled:
    - 'ResolvedRefs=False SecretNotLabelled - spec.credentials.headers[0].secretRef: Secret "unlabelled" lacks the label toolcat.dev/credential: "true"'
    - Ready=False SecretNotLabelled
  MCPBackend shop/wrong-port:
    - 'ResolvedRefs=False PortNotFound - spec.service.port: Service "reports" has no TCP port 80; it has [8080]'
    - Ready=False PortNotFound
  MCPCatalog shop/locked:
    - 'ResolvedRefs=False SecretNotFound - spec.authentication.apiKeys[0].secretRef: Secret "absent" does not exist in this namespace, or lacks the label toolcat.dev/credential: "true"'
    - Ready=False SecretNotFound
    - 0 tools, 0 prompts, 0 resources, 0 rejected
  MCPCatalog shop/main:
    - 'ResolvedRefs=False SecretNotLabelled - spec.authentication.apiKeys[1].secretRef: Secret "unlabelled" lacks the label toolcat.dev/credential: "true"'
    - Ready=True Ready
    - 2 tools, 0 prompts, 0 resources, 5 rejected
    - without MCPPrompt shop/on-http ProtocolMismatch
    - without MCPTool shop/needs-http ProtocolMismatch
    - without MCPTool shop/needs-mcp ProtocolMismatch
    - without MCPTool shop/on-rejected BackendRejected
    - without MCPTool shop/sets-key HeaderProtected
  MCPPrompt shop/on-http:
    - 'ResolvedRefs=False ProtocolMismatch - spec.backendRef.name: MCPBackend "api" has the protocol HTTP, which serves only tools'
    - Ready=False ProtocolMismatch
    - in shop/main Unresolved
    - in shop/locked NotSelected
  MCPTool shop/good:
    - Ready=True Ready
    - in shop/main Served good
    - in shop/locked NotSelected
  MCPTool shop/needs-http:
    - 'ResolvedRefs=False ProtocolMismatch - spec.backendRef.name: MCPBackend "api" has the protocol HTTP; add spec.http with a method and a path'
    - Ready=False ProtocolMismatch
    - in shop/main Unresolved
    - in shop/locked NotSelected
  MCPTool shop/needs-mcp:
    - 'ResolvedRefs=False ProtocolMismatch - spec.backendRef.name: MCPBackend "reports" has the protocol MCP; remove spec.http, or name a backend whose protocol is HTTP'
    - Ready=False ProtocolMismatch
    - in shop/main Unresolved
    - in shop/locked NotSelected
  MCPTool shop/on-rejected:
    - 'ResolvedRefs=False BackendRejected - spec.backendRef.name: MCPBackend "private" is rejected; its own status says why'
    - Ready=False BackendRejected
    - in shop/main Unresolved
    - in shop/locked NotSelected
  MCPTool shop/sets-key:
    - 'ResolvedRefs=False HeaderProtected - spec.http: MCPBackend "api" sets the header X-Key from its credentials; leave it out here'
    - Ready=False HeaderProtected
    - in shop/main Unresolved
    - in shop/locked NotSelected
  MCPTool shop/troubled:
    - 'Ready=False BackendUnavailable - spec.backendRef.name: it is listed, but calls of MCPBackend "alias" fail: Service "alias" is of type ExternalName, so it could lead anywhere; use spec.url for an address outside the cluster'
    - in shop/main Served troubled
    - in shop/locked NotSelected
backends:
  shop/alias: http://alias.shop.svc:8080/mcp its Service is not available
  shop/api: https://api.example.com/v1
  shop/foreign: https://api.example.com/mcp its credentials are not available
  shop/leak: https://notexample.com/mcp its credentials are not available
  shop/manual: http://manual.shop.svc:8080/mcp its Service is not available
  shop/no-key: https://api.example.com/mcp its credentials are not available
  shop/no-service: http://absent.shop.svc:8080/mcp its Service is not available
  shop/reports: http://reports.shop.svc:8080/mcp 10.96.0.7:8080
  shop/token-leak: https://example.org/mcp its credentials are not available
  shop/unlabelled: https://api.example.com/mcp its credentials are not available
  shop/wrong-port: http://reports.shop.svc:80/mcp its Service is not available
secrets:
  Secret shop/keys:
    - ana
  Secret shop/login-only:
    - token
  Secret shop/pinned:
    - absent
    - token
seen:
  shop/locked:
    analyst: []
    operator: []
  shop/main:
    analyst:
      - good
      - troubled
    operator:
      - good
      - troubled
