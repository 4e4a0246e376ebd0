package mcpserve

import (
	"net/http"
	"strconv"
	"time"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

// The gates, in the order in which a request meets them.
const (
	gateRoute        = "route"
	gateOrigin       = "origin"
	gateAuthenticate = "authenticate"
	gateAuthorize    = "authorize"
	gateCapacity     = "capacity"
	gateEnvelope     = "envelope"
	gateRate         = "rate"
	gateDiscover     = "discover"
	gateInvoke       = "invoke"
	gateExecute      = "execute"
	gateConsume      = "consume"
)

// Reasons in audit records and metrics, besides those of the packages that judge for the endpoint.
const (
	reasonNotReady           = "NotReady"
	reasonUnknownCatalog     = "UnknownCatalog"
	reasonOriginDenied       = "OriginDenied"
	reasonAccessDenied       = "AccessDenied"
	reasonInsufficientScope  = "InsufficientScope"
	reasonTooManyRequests    = "RequestsInFlight"
	reasonTooManyStreams     = "OpenStreams"
	reasonRateLimited        = "RateLimited"
	reasonHTTPMethod         = "HTTPMethod"
	reasonNotAcceptable      = "NotAcceptable"
	reasonRequestTooLarge    = "RequestTooLarge"
	reasonRequestIncomplete  = "RequestIncomplete"
	reasonInvalidMeta        = "InvalidMeta"
	reasonUnsupportedVersion = "UnsupportedVersion"
	reasonUnknownSession     = "UnknownSession"
	reasonUnknownMethod      = "UnknownMethod"
	reasonInvalidParams      = "InvalidParams"
	reasonInvalidCursor      = "InvalidCursor"
	reasonInvalidArguments   = "InvalidArguments"
	reasonCallRule           = "CallRule"
	reasonCannotAsk          = "CannotAsk"
	reasonNotConfirmed       = "NotConfirmed"
	reasonBadConfirmation    = "BadConfirmation"
	reasonNoAnswer           = "NoAnswer"
	reasonNoUpdates          = "NoUpdates"
	reasonReplicaLost        = "ReplicaLost"
	reasonPanic              = "Panic"
)

// errElsewhere asks for a request to be served by the replica that keeps its state.
var errElsewhere = &wire.Error{Code: wire.CodeInternal, Message: "The request belongs to another replica"}

// refusal is an error of toolcat's own at the level of HTTP. Its code is the status, which lies outside
// the range that JSON-RPC reserves.
func refusal(status int, reason, message string) *wire.Error {
	return &wire.Error{Code: status, Message: message, Status: status, Reason: reason}
}

func invalidParams(reason, message string) *wire.Error {
	return &wire.Error{Code: wire.CodeInvalidParams, Message: message, Reason: reason}
}

func internalError(reason, message string) *wire.Error {
	return &wire.Error{Code: wire.CodeInternal, Message: message, Reason: reason}
}

func (x *exchange) tryLater(status int, wait time.Duration, reason, message string) *wire.Error {
	seconds := strconv.Itoa(int((wait + time.Second - 1) / time.Second))
	x.setHeader("Retry-After", seconds)
	return refusal(status, reason, message+"; try again in "+seconds+" s")
}

func (x *exchange) overloaded(reason string) *wire.Error {
	x.gate = gateCapacity
	return x.tryLater(http.StatusServiceUnavailable, time.Second, reason, "The gateway is at its capacity for this namespace")
}

// clip bounds a client's text for a message or a record.
func clip(text string) string {
	const limit = 200
	if len(text) > limit {
		return text[:limit] + "…"
	}
	return text
}
