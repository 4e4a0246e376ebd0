objects:
  MCPCatalog shop/faulty:
    - 'Accepted=False InvalidRule - spec.access.when: does not compile at 1:16: undefined field ''group''; here a rule sees only caller (anonymous, claims, groups, provider, scopes, user)'
    - Ready=False InvalidRule
    - Stalled=True InvalidRule
  MCPCatalog shop/main:
    - |-
      Accepted=True Accepted - warning: SeveralPages: spec.pageSize: 3 tools take several pages of 2, and many hosts read only the first; raise pageSize or split the catalog
      warning: SeveralPages: spec.pageSize: 3 resources take several pages of 2, and many hosts read only the first; raise pageSize or split the catalog
    - Ready=True Ready
    - 3 tools, 0 prompts, 3 resources, 7 rejected
    - without MCPResource shop/keys InvalidField
    - without MCPResource shop/salaries InvalidRule
    - without MCPTool shop/misruled InvalidRule
    - without MCPTool shop/misruled-heir NameConflict
    - without MCPTool shop/orphan BackendNotFound
    - without MCPTool shop/orphan-heir NameConflict
    - without MCPTool shop/paused-heir NameConflict
  MCPResource shop/incident:
    - Ready=True Ready
    - in shop/main Served incident://7
    - in shop/faulty CatalogRejected
  MCPResource shop/incidents:
    - 'Ready=False Suspended - spec.suspend: it is not served while this is true'
    - in shop/faulty CatalogRejected
    - in shop/main Suspended
  MCPResource shop/key:
    - Ready=True Ready
    - in shop/main Served key://front-door
    - in shop/faulty CatalogRejected
  MCPResource shop/keys:
    - 'Accepted=False InvalidField - spec.uriTemplate: is not a usable RFC 6570 template: incomplete expression: key://{name_'
    - Ready=False InvalidField
    - Stalled=True InvalidField
    - in shop/faulty CatalogRejected
    - in shop/main Rejected
  MCPResource shop/salaries:
    - 'Accepted=False InvalidRule - spec.access.when: gives string, not true or false; compare it with something'
    - Ready=False InvalidRule
    - Stalled=True InvalidRule
    - in shop/faulty CatalogRejected
    - in shop/main Rejected
  MCPResource shop/salary:
    - Ready=True Ready
    - in shop/main Served salary://ana
    - in shop/faulty CatalogRejected
  MCPTool shop/admin:
    - Ready=True Ready
    - in shop/main Served admin
    - in shop/faulty CatalogRejected
  MCPTool shop/draft:
    - 'Ready=False CatalogRejected - MCPCatalog shop/faulty: the catalog is rejected; its own status says why'
    - in shop/faulty CatalogRejected
    - in shop/main NotSelected
  MCPTool shop/first:
    - 'ResolvedRefs=False CatalogNotFound - spec.catalogRefs: MCPCatalog shop/absent: the catalog does not exist'
    - Ready=True Ready
    - in shop/main Served first
    - in shop/absent CatalogNotFound
  MCPTool shop/misruled:
    - |-
      Accepted=False InvalidRule - InvalidRule: spec.access.when: does not compile at 1:1: undeclared reference to 'arguments'; here a rule sees only caller (anonymous, claims, groups, provider, scopes, user)
      InvalidRule: spec.callRules[0].expression: reads the argument "regoin", which inputSchema does not allow; check its spelling
    - Ready=False InvalidRule
    - Stalled=True InvalidRule
    - in shop/faulty CatalogRejected
    - in shop/main Rejected
  MCPTool shop/misruled-heir:
    - 'Ready=False NameConflict - spec.name: MCPCatalog shop/main: "misruled" is held by MCPTool shop/misruled, which is older or sorts first; rename or delete one of them'
    - in shop/faulty CatalogRejected
    - in shop/main NameConflict
  MCPTool shop/orphan:
    - 'ResolvedRefs=False BackendNotFound - spec.backendRef.name: MCPBackend "absent" does not exist in this namespace'
    - Ready=False BackendNotFound
    - in shop/faulty CatalogRejected
    - in shop/main Unresolved
  MCPTool shop/orphan-heir:
    - 'Ready=False NameConflict - spec.name: MCPCatalog shop/main: "orphan" is held by MCPTool shop/orphan, which is older or sorts first; rename or delete one of them'
    - in shop/faulty CatalogRejected
    - in shop/main NameConflict
  MCPTool shop/paused:
    - 'Ready=False Suspended - spec.suspend: it is not served while this is true'
    - in shop/faulty CatalogRejected
    - in shop/main Suspended
  MCPTool shop/paused-heir:
    - 'Ready=False NameConflict - spec.name: MCPCatalog shop/main: "paused" is held by MCPTool shop/paused, which is older or sorts first; rename or delete one of them'
    - in shop/faulty CatalogRejected
    - in shop/main NameConflict
  MCPTool shop/second:
    - Ready=True Ready
    - in shop/main Served second
    - in shop/faulty CatalogRejected
seen:
  shop/main:
    analyst:
      - first
      - second
    operator:
      - admin
      - first
      - second
      - incident://7
      - key://front-door
