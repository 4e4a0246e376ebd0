objects:
  MCPCatalog platform/main:
    - Ready=True Ready
    - 5 tools, 0 prompts, 4 resources, 10 rejected
    - without MCPResource billing/wide URINotAllowed
    - without MCPTool billing/a-young NameConflict
    - without MCPTool billing/long InvalidName
    - without MCPTool labs/extra TooManyObjects
    - without MCPResource legacy/forgery URINotAllowed
    - without MCPResource legacy/guide NameConflict
    - without MCPTool legacy/search NameConflict
    - without MCPTool legacy/thief NameConflict
    - without MCPResource second/none URINotAllowed
    - without MCPTool second/export NameConflict
  MCPCatalog stranger/main:
    - Ready=True Ready
    - 0 tools, 0 prompts, 0 resources, 0 rejected
  MCPResource billing/one:
    - Ready=True Ready
    - in platform/main Served invoice://1
  MCPResource billing/terms:
    - Ready=True Ready
    - in platform/main Served doc://billing/terms
  MCPResource billing/wide:
    - 'Ready=False Suspended - spec.suspend: it is not served while this is true'
    - in platform/main URINotAllowed
  MCPResource legacy/everything:
    - Ready=True Ready
    - in platform/main Served doc://{+path}
  MCPResource legacy/forgery:
    - 'Ready=False URINotAllowed - spec.uri: MCPCatalog platform/main: it lies under a longer prefix, which the catalog grants to another namespace'
    - in platform/main URINotAllowed
  MCPResource legacy/guide:
    - 'Ready=False NameConflict - spec.uri: MCPCatalog platform/main: "doc://guides/start" is held by the namespace platform, which comes first in the catalog'
    - in platform/main NameConflict
  MCPResource platform/guides:
    - Ready=True Ready
    - in platform/main Served doc://guides/{name}
  MCPResource second/none:
    - 'Ready=False URINotAllowed - spec.uri: MCPCatalog platform/main: the catalog grants this namespace no URIs; its owner can add uriPrefixes to spec.allowedNamespaces'
    - in platform/main URINotAllowed
  MCPTool billing/a-young:
    - 'Ready=False NameConflict - spec.name: MCPCatalog platform/main: "billing_void" is held by MCPTool billing/b-old, which is older or sorts first; rename or delete one of them'
    - in platform/main NameConflict
  MCPTool billing/b-old:
    - Ready=True Ready
    - in platform/main Served billing_void
  MCPTool billing/long:
    - 'Accepted=True Accepted - warning: LongName: spec.name: the name has 121 characters, and common hosts allow about 60 with their own prefix; keep it to 50'
    - 'Ready=False InvalidName - spec.name: MCPCatalog platform/main: with the prefix "billing_" its name is over 128 characters; shorten it'
    - in platform/main InvalidName
  MCPTool billing/private:
    - 'Ready=False NoCatalog - spec.catalogRefs: this namespace has no MCPCatalog; create one, or name one of another namespace here'
  MCPTool billing/refund:
    - Ready=True Ready
    - in platform/main Served billing_refund
  MCPTool labs/extra:
    - 'Ready=False TooManyObjects - spec.catalogRefs: MCPCatalog platform/main: the catalog takes 1 objects from this namespace, and that many are older'
    - in platform/main TooManyObjects
  MCPTool labs/first:
    - Ready=True Ready
    - in platform/main Served labs_first
  MCPTool legacy/export:
    - Ready=True Ready
    - in platform/main Served export
  MCPTool legacy/search:
    - 'Ready=False NameConflict - spec.name: MCPCatalog platform/main: "search" is held by the namespace platform, which comes first in the catalog'
    - in platform/main NameConflict
  MCPTool legacy/thief:
    - 'Ready=False NameConflict - spec.name: MCPCatalog platform/main: "billing_refund" begins with a longer prefix, which the catalog grants to another namespace; rename it'
    - in platform/main NameConflict
  MCPTool platform/search:
    - Ready=True Ready
    - in platform/main Served search
  MCPTool second/export:
    - 'Ready=False NameConflict - spec.name: MCPCatalog platform/main: "export" is held by the namespace legacy, which comes first in the catalog'
    - in platform/main NameConflict
  MCPTool stranger/intruder:
    - 'ResolvedRefs=False NamespaceNotAllowed - spec.catalogRefs: MCPCatalog platform/main: the catalog does not admit this namespace; its owner can add it to spec.allowedNamespaces'
    - Ready=False NamespaceNotAllowed
    - in platform/main NamespaceNotAllowed
seen:
  platform/main:
    analyst:
      - billing_refund
      - billing_void
      - export
      - labs_first
      - search
      - doc://billing/terms
      - invoice://1
      - doc://guides/{name}
    operator:
      - billing_refund
      - billing_void
      - export
      - labs_first
      - search
      - doc://billing/terms
      - invoice://1
      - doc://guides/{name}
      - doc://{+path}
  stranger/main:
    analyst: []
    operator: []
