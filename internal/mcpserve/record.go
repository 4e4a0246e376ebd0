package mcpserve

import (
	"cmp"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Outcomes of requests.
const (
	outcomeOK            = "ok"
	outcomeToolError     = "tool_error"
	outcomeInputRequired = "input_required"
	outcomeRefused       = "refused"
	outcomeError         = "error"
	outcomeCancelled     = "cancelled"
)

// record is what is told of a request, in its audit record, its metrics and its span. None of it comes from
// an argument, a mirrored value, a result or a credential.
type record struct {
	started      time.Time
	method, name string
	// gate is the last one that the request reached.
	gate            string
	outcome, reason string
	// detail is what went wrong on the way to the backend.
	detail string
	// recognized are the names of the tool's mirrored headers.
	recognized []string
	backend    *backend.Config
	span       trace.Span
	isStream   bool
	// forwarded requests are told of by the replica that served them.
	forwarded bool
}

// report settles the outcome, and tells of the request.
func (x *exchange) report(failure *wire.Error) {
	if failure != nil {
		x.reason = cmp.Or(x.reason, failure.Reason)
	}
	switch {
	case x.reason == backend.ReasonCancelled || x.reason == reasonNoAnswer && x.ctx.Err() != nil:
		x.outcome = outcomeCancelled
	case failure == nil && x.reason == "":
		x.outcome = cmp.Or(x.outcome, outcomeOK)
	case x.gate == gateExecute || x.gate == gateConsume || x.reason == reasonPanic:
		x.outcome = outcomeError
	default:
		x.outcome = outcomeRefused
	}
	x.endServerSpan(failure)
	if x.forwarded {
		return
	}
	ended := time.Now()
	x.server.metrics.observeRequest(x, ended.Sub(x.started))
	x.server.audit.write(x, failure, ended)
}
