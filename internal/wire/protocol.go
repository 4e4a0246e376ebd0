// Package wire is JSON-RPC and SSE framing, and MCP's names for things. Payloads stay raw bytes.
package wire

// Revision is a version of MCP. Revisions are dates, so they compare as strings.
type Revision string

// The revisions that toolcat speaks.
const (
	March2025    Revision = "2025-03-26"
	June2025     Revision = "2025-06-18"
	November2025 Revision = "2025-11-25"
	July2026     Revision = "2026-07-28"
)

// Revisions lists them, newest first.
var Revisions = []Revision{July2026, November2025, June2025, March2025}

// Legacy reports whether the revision opens with the initialize handshake.
func (r Revision) Legacy() bool { return r < July2026 }

// Header names, in the canonical form of net/http.
const (
	HeaderProtocolVersion = "Mcp-Protocol-Version"
	HeaderMethod          = "Mcp-Method"
	HeaderName            = "Mcp-Name"
	HeaderSession         = "Mcp-Session-Id"
	HeaderParamPrefix     = "Mcp-Param-"
)

// Media types of answers.
const (
	MediaJSON = "application/json"
	MediaSSE  = "text/event-stream"
)

// Keys of _meta.
const (
	MetaProtocolVersion    = "io.modelcontextprotocol/protocolVersion"
	MetaClientInfo         = "io.modelcontextprotocol/clientInfo"
	MetaClientCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaLogLevel           = "io.modelcontextprotocol/logLevel"
	MetaServerInfo         = "io.modelcontextprotocol/serverInfo"
	MetaSubscriptionID     = "io.modelcontextprotocol/subscriptionId"
)

// Methods of requests.
const (
	MethodDiscover      = "server/discover"
	MethodListTools     = "tools/list"
	MethodCallTool      = "tools/call"
	MethodListPrompts   = "prompts/list"
	MethodGetPrompt     = "prompts/get"
	MethodListResources = "resources/list"
	MethodListTemplates = "resources/templates/list"
	MethodReadResource  = "resources/read"
	MethodComplete      = "completion/complete"
	MethodListen        = "subscriptions/listen"

	MethodInitialize  = "initialize"
	MethodPing        = "ping"
	MethodSetLevel    = "logging/setLevel"
	MethodSubscribe   = "resources/subscribe"
	MethodUnsubscribe = "resources/unsubscribe"

	MethodElicit    = "elicitation/create"
	MethodSample    = "sampling/createMessage"
	MethodListRoots = "roots/list"
)

// Methods of notifications.
const (
	NotifyInitialized      = "notifications/initialized"
	NotifyCancelled        = "notifications/cancelled"
	NotifyProgress         = "notifications/progress"
	NotifyLog              = "notifications/message"
	NotifyAcknowledged     = "notifications/subscriptions/acknowledged"
	NotifyToolsChanged     = "notifications/tools/list_changed"
	NotifyPromptsChanged   = "notifications/prompts/list_changed"
	NotifyResourcesChanged = "notifications/resources/list_changed"
	NotifyResourceUpdated  = "notifications/resources/updated"

	NotifyElicitationComplete = "notifications/elicitation/complete"
)

// List is one of a server's four lists.
type List int

// The lists.
const (
	Tools List = iota
	Prompts
	Resources
	Templates
)

// Lists holds every List.
var Lists = [...]List{Tools, Prompts, Resources, Templates}

// Method returns the request that reads the list.
func (l List) Method() string {
	return [...]string{MethodListTools, MethodListPrompts, MethodListResources, MethodListTemplates}[l]
}

// Field returns the member of a result that holds the entries.
func (l List) Field() string {
	return [...]string{"tools", "prompts", "resources", "resourceTemplates"}[l]
}

// Key returns the member that identifies an entry.
func (l List) Key() string {
	return [...]string{"name", "name", "uri", "uriTemplate"}[l]
}

// Capability returns the capability by which a server declares the list.
func (l List) Capability() string {
	return [...]string{"tools", "prompts", "resources", "resources"}[l]
}

// Changed returns the notification that tells of a change to the list.
func (l List) Changed() string {
	return [...]string{NotifyToolsChanged, NotifyPromptsChanged, NotifyResourcesChanged, NotifyResourcesChanged}[l]
}

// NameField returns the parameter of a method that the Mcp-Name header mirrors, or "".
func NameField(method string) string {
	switch method {
	case MethodCallTool, MethodGetPrompt:
		return "name"
	case MethodReadResource:
		return "uri"
	default:
		return ""
	}
}
