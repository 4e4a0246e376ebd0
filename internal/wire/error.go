package wire

import "fmt"

// Error codes of JSON-RPC and MCP.
const (
	CodeParse              = -32700
	CodeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	CodeInternal           = -32603
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022
	// CodeResourceNotFound and CodeURLElicitation exist only in the 2025 revisions.
	CodeResourceNotFound = -32002
	CodeURLElicitation   = -32042
)

// Error is a JSON-RPC error.
type Error struct {
	Code    int
	Message string
	// Data is JSON, or nil.
	Data []byte
	// Status is the HTTP status that carries it; 0 stands for 200.
	Status int
	// Reason is the true cause in one CamelCase word, for audit records and metrics. It is never sent.
	Reason string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s (JSON-RPC error %d)", e.Message, e.Code)
}
