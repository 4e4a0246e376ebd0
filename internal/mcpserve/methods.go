package mcpserve

import (
	"net/http"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

// method appends its result to the exchange's out, or returns why there is none.
type method func(*exchange) *wire.Error

// methodSet says who may use a method.
type methodSet struct {
	serve          handler
	modern, legacy bool
}

var methods map[string]methodSet

func init() { //nolint:gochecknoinits // The handlers refer to the table, for their metrics.
	methods = map[string]methodSet{
		wire.MethodCallTool:     {answering((*exchange).callTool), true, true},
		wire.MethodGetPrompt:    {answering((*exchange).getPrompt), true, true},
		wire.MethodReadResource: {answering((*exchange).readResource), true, true},
		wire.MethodComplete:     {answering((*exchange).complete), true, true},

		wire.MethodDiscover: {answering((*exchange).discover), true, false},
		wire.MethodListen:   {(*exchange).listen, true, false},

		wire.MethodInitialize:  {answering((*exchange).initialize), false, true},
		wire.MethodPing:        {answering((*exchange).emptyResult), false, true},
		wire.MethodSetLevel:    {answering((*exchange).setLevel), false, true},
		wire.MethodSubscribe:   {answering((*exchange).subscribe), false, true},
		wire.MethodUnsubscribe: {answering((*exchange).unsubscribe), false, true},
	}
	for _, list := range wire.Lists {
		methods[list.Method()] = methodSet{answering(func(x *exchange) *wire.Error { return x.list(list) }), true, true}
	}
}

func (x *exchange) handlerOfMessage() (handler, *wire.Error) {
	legacy := x.client.Revision.Legacy()
	switch {
	case x.message.Method == "":
		x.id = nil
		return (*exchange).takeReply, nil
	case !x.message.IsRequest():
		return (*exchange).takeNotification, nil
	}
	if known := methods[x.message.Method]; legacy && known.legacy || !legacy && known.modern {
		return known.serve, nil
	}
	failure := &wire.Error{Code: wire.CodeMethodNotFound, Message: "Method not found: " + clip(x.message.Method), Reason: reasonUnknownMethod}
	if !legacy {
		// To a client of 2025, 404 would say that its session is gone.
		failure.Status = http.StatusNotFound
	}
	return nil, failure
}

// answering sends a method's result. A client of 2025 knows no interim results: it is asked for what they
// want, and the method runs again.
func answering(run method) handler {
	return func(x *exchange) *wire.Error {
		x.round = round{responses: x.message.Params.Get("inputResponses").Raw(), state: x.message.Params.Get("requestState").Raw()}
		for {
			x.outcome = ""
			x.out = append(wire.OpenMessage(x.out[:0], x.id), `,"result":`...)
			start := len(x.out)
			if failure := run(x); failure != nil {
				return failure
			}
			if x.outcome != outcomeInputRequired || !x.client.Revision.Legacy() {
				return x.sendResult()
			}
			if failure := x.askForInput(x.out[start:]); failure != nil {
				return failure
			}
		}
	}
}

// sendResult holds no more memory than is accounted for, since the client may read slowly. A backend's
// result was counted as it arrived, and is never refused once the call has run.
func (x *exchange) sendResult() *wire.Error {
	if x.backend == nil {
		if failure := x.reserveLarge(len(x.out)); failure != nil {
			return failure
		}
	}
	x.out = append(x.out, '}')
	x.finish(http.StatusOK, x.out)
	return nil
}

func (x *exchange) emptyResult() *wire.Error {
	x.out = append(x.out, "{}"...)
	return nil
}
