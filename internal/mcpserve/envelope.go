package mcpserve

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// handler answers a request, or returns why not.
type handler func(*exchange) *wire.Error

// logLevels are MCP's, least severe first.
var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// readEnvelope reads the request as far as its method, and returns what serves it.
func (x *exchange) readEnvelope() (handler, *wire.Error) {
	if x.request.Method != http.MethodPost {
		return x.readSessionRequest()
	}
	if !x.takesJSON && !x.takesSSE {
		return nil, refusal(http.StatusNotAcceptable, reasonNotAcceptable, "Accept must allow application/json or text/event-stream")
	}
	if failure := x.readMessage(); failure != nil {
		return nil, failure
	}

	meta := x.message.Params.Get("_meta")
	stated := meta.Get(wire.MetaProtocolVersion)
	var failure *wire.Error
	if stated.Exists() || !x.looksLegacy() {
		failure = x.readMeta(meta, stated)
	} else {
		failure = x.readLegacyHeaders()
	}
	if failure != nil {
		return nil, failure
	}
	return x.handlerOfMessage()
}

func (x *exchange) readMessage() *wire.Error {
	limits := &x.endpoint.Limits
	switch err := x.in.ReadAll(x.request.Body, int(x.request.ContentLength), limits.RequestBytes); {
	case errors.Is(err, wire.ErrTooLarge):
		return refusal(http.StatusRequestEntityTooLarge, reasonRequestTooLarge, fmt.Sprintf("The request is over this catalog's limit of %d bytes", limits.RequestBytes))
	case errors.Is(err, wire.ErrNoRoom):
		return x.overloaded(backend.ReasonOutOfMemory)
	case err != nil:
		return refusal(http.StatusRequestTimeout, reasonRequestIncomplete, "The request's body did not arrive whole and in time")
	}
	var failure *wire.Error
	x.message, failure = wire.ParseMessage(&x.in.Doc, x.in.Bytes, limits.Depth)
	x.id, x.method = bytes.Clone(x.message.ID.Raw()), x.message.Method
	if failure != nil {
		return failure
	}
	return x.reserveLarge(x.in.Doc.IndexBytes())
}

// looksLegacy reports whether a message without a revision in _meta is one of 2025, and not a faulty one of 2026.
func (x *exchange) looksLegacy() bool {
	announced := wire.Revision(x.request.Header.Get(wire.HeaderProtocolVersion))
	switch {
	case announced == wire.July2026:
		return false
	case x.message.Method == wire.MethodInitialize || len(x.request.Header[wire.HeaderSession]) > 0:
		return true
	default:
		return slices.Contains(wire.Revisions, announced)
	}
}

// readMeta reads what a client of 2026 says of itself, and holds its headers to its body.
func (x *exchange) readMeta(meta, stated rawjson.Value) *wire.Error {
	if !x.message.IsRequest() {
		// That revision sets no rules for notifications.
		x.client.Revision = wire.July2026
		return x.checkNameParity(false)
	}
	capabilities, info, level := meta.Get(wire.MetaClientCapabilities), meta.Get(wire.MetaClientInfo), meta.Get(wire.MetaLogLevel)
	x.client = backend.Profile{Revision: wire.Revision(stated.Text()), Info: info.Raw(), LogLevel: level.Text()}
	var problem string
	switch {
	case stated.Kind() != rawjson.String:
		problem = "params._meta needs the string " + wire.MetaProtocolVersion + ". A client of 2025 must initialize first, and send the Mcp-Session-Id that it gets"
	case capabilities.Kind() != rawjson.Object:
		problem = "params._meta needs the object " + wire.MetaClientCapabilities
	case info.Exists() && info.Kind() != rawjson.Object:
		problem = wire.MetaClientInfo + " must be an object"
	case level.Exists() && !slices.Contains(logLevels, x.client.LogLevel):
		problem = wire.MetaLogLevel + " is not one of MCP's log levels"
	}
	if problem != "" {
		x.client.Revision = ""
		return &wire.Error{Code: wire.CodeInvalidParams, Message: problem, Status: http.StatusBadRequest, Reason: reasonInvalidMeta}
	}
	x.client.Capabilities = offeredCapabilities(capabilities)

	if failure := contract.CheckHeader(x.request.Header, wire.HeaderProtocolVersion, string(x.client.Revision), true); failure != nil {
		return failure
	}
	if failure := x.checkNameParity(true); failure != nil {
		return failure
	}
	if x.client.Revision != wire.July2026 {
		return x.unsupported(x.client.Revision)
	}
	return nil
}

// offeredCapabilities leaves out tasks, whose results would come by ways that toolcat does not check.
func offeredCapabilities(capabilities rawjson.Value) []byte {
	const tasks = "io.modelcontextprotocol/tasks"
	extensions := capabilities.Get("extensions")
	if !capabilities.Get("tasks").Exists() && !extensions.Get(tasks).Exists() {
		return capabilities.Raw()
	}
	offered := rawjson.AppendMembers([]byte("{"), capabilities, "tasks", "extensions")
	if extensions.Exists() {
		offered = append(rawjson.AppendMembers(append(rawjson.AppendKey(offered, "extensions"), '{'), extensions, tasks), '}')
	}
	return append(offered, '}')
}

// checkNameParity holds Mcp-Method and Mcp-Name to the body.
func (x *exchange) checkNameParity(required bool) *wire.Error {
	header := x.request.Header
	if failure := contract.CheckHeader(header, wire.HeaderMethod, x.message.Method, required); failure != nil {
		return failure
	}
	// Where a method has no name, or a request lacks it, any header differs.
	var name rawjson.Value
	if field := wire.NameField(x.message.Method); field != "" {
		name = x.message.Params.Get(field)
	}
	return contract.CheckHeader(header, wire.HeaderName, name.Text(), required && name.Kind() == rawjson.String)
}

func (x *exchange) supported(revision wire.Revision) bool {
	return slices.Contains(wire.Revisions, revision) && revision >= x.endpoint.MinRevision
}

func (x *exchange) appendSupported(dst []byte) []byte {
	dst = append(dst, '[')
	for _, revision := range wire.Revisions {
		if x.supported(revision) {
			dst = rawjson.AppendString(rawjson.AppendComma(dst), revision)
		}
	}
	return append(dst, ']')
}

func (x *exchange) unsupported(requested wire.Revision) *wire.Error {
	x.client.Revision = ""
	supported := x.appendSupported(nil)
	message := "Unsupported protocol version; this catalog speaks " + string(supported)
	if x.supported(requested) {
		message = "A client of " + string(requested) + " opens with initialize, and names no version in _meta"
	}
	data := rawjson.AppendString([]byte(`{"requested":`), clip(string(requested)))
	return &wire.Error{
		Code: wire.CodeUnsupportedVersion, Message: message, Data: append(rawjson.AppendMember(data, "supported", supported), '}'),
		Status: http.StatusBadRequest, Reason: reasonUnsupportedVersion,
	}
}
