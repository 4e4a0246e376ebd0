package mcpserve

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Keys that toolcat writes itself, or withholds, in what it sends to a backend.
var (
	ownParams = []string{"name", "uri", "arguments", "_meta", "inputResponses", "requestState", "task"}
	ownMeta   = []string{wire.MetaProtocolVersion, wire.MetaClientCapabilities, wire.MetaClientInfo, wire.MetaLogLevel}
)

// appendOthers copies the members that are not toolcat's own. Many servers match keys without regard to case,
// so a "Name" beside the checked "name" is left out too.
func appendOthers(dst []byte, object rawjson.Value, own []string) []byte {
	for key, value := range object.Members() {
		text := key.Bytes()
		if !slices.ContainsFunc(own, func(name string) bool { return name == string(text) || bytes.EqualFold([]byte(name), text) }) {
			dst = append(append(append(rawjson.AppendComma(dst), key.Raw()...), ':'), value.Raw()...)
		}
	}
	return dst
}

// namedCall is the client's request, under the name that the backend knows.
func (x *exchange) namedCall(name string, arguments rawjson.Value) *backend.Call {
	x.params = rawjson.AppendString(rawjson.AppendKey(append(x.params[:0], '{'), wire.NameField(x.message.Method)), name)
	if arguments.Exists() {
		x.params = rawjson.AppendMember(wire.Grow(x.params, len(arguments.Raw())+256), "arguments", arguments.Raw())
	}
	if x.round.responses != nil {
		x.params = rawjson.AppendMember(x.params, "inputResponses", x.round.responses)
	}
	if x.round.state != nil {
		x.params = rawjson.AppendMember(x.params, "requestState", x.round.state)
	}
	x.params = appendOthers(x.params, x.message.Params, ownParams)
	return &backend.Call{Method: x.message.Method, Name: name, Params: x.params}
}

func (x *exchange) identity() backend.Identity {
	return backend.Identity{Caller: x.caller, Token: auth.BearerToken(x.request.Header["Authorization"])}
}

// visit is one stay at a backend, under one deadline.
type visit struct {
	ctx     context.Context //nolint:containedctx // A visit is one call.
	cancel  context.CancelFunc
	config  *backend.Config
	client  *backend.Client
	started time.Time
	span    trace.Span
}

func (x *exchange) beginVisit(config *backend.Config, timeout time.Duration) (visit, error) {
	if !x.holdSession() {
		return visit{}, backend.ErrElsewhere
	}
	x.stayAlive()
	x.backend = config
	v := visit{config: config, client: x.state.backends.Client(config), started: time.Now()}
	v.ctx, v.cancel = context.WithDeadline(x.ctx, v.started.Add(cmp.Or(timeout, config.Timeout)))
	v.ctx, v.span = x.startClientSpan(v.ctx)
	return v, nil
}

func (x *exchange) endVisit(v *visit, err error) {
	v.cancel()
	outcome := outcomeOK
	if failure, ok := errors.AsType[*backend.Failure](err); ok {
		outcome = failure.Reason
	} else if errors.Is(err, backend.ErrElsewhere) {
		return
	} else if err != nil {
		outcome = backend.ReasonBackendError
	}
	if outcome == outcomeOK {
		x.state.backendSuccesses[v.client]().observe(time.Since(v.started))
	} else {
		x.server.metrics.ofBackend(v.config, outcome).observe(time.Since(v.started))
	}
	endSpan(v.span, outcome)
}

// callBackend completes a call with all that the client has said of itself, and makes it.
func (x *exchange) callBackend(config *backend.Config, timeout time.Duration, call *backend.Call) (rawjson.Value, error) {
	v, err := x.beginVisit(config, timeout)
	if err != nil {
		return rawjson.Value{}, err
	}
	x.meta = append(x.meta[:0], '{')
	replaced := ownMeta
	for key, value := range x.traceContext(v.ctx) {
		x.meta, replaced = rawjson.AppendString(rawjson.AppendKey(x.meta, key), value), append(slices.Clip(replaced), key)
	}
	x.meta = appendOthers(x.meta, x.message.Params.Get("_meta"), replaced)

	call.Meta, call.Client, call.Identity = x.meta, x.client, x.identity()
	call.Relay, call.Home, call.Bytes = (*callRelay)(x), x.home(), x.memory.Share
	call.Answer, call.MaxBytes, call.MaxDepth = &x.answer, x.endpoint.Limits.ResultBytes, x.endpoint.Limits.Depth
	result, err := v.client.Do(v.ctx, call)
	x.endVisit(&v, err)
	return result, cmp.Or(err, x.makeRoomFor(result))
}

// makeRoomFor counts a result's index, and twice as much for the tree that a schema may need.
func (x *exchange) makeRoomFor(result rawjson.Value) error {
	if index := x.answer.Doc.IndexBytes(); index > wire.LargeBytes && !x.memory.Reserve(3*index) {
		return backend.NoRoom()
	}
	x.out = wire.Grow(x.out, len(result.Raw())+256)
	return nil
}

// explain turns an error of a call into the caller's. It is toolcat's own unless the backend sent it.
func (x *exchange) explain(err error) (failure *wire.Error, isOwn bool) {
	if errors.Is(err, backend.ErrElsewhere) {
		return errElsewhere, false
	}
	if fault, ok := errors.AsType[argumentFault](err); ok {
		return invalidParams(reasonInvalidArguments, fault.Error()), true
	}
	if own, ok := errors.AsType[*backend.Failure](err); ok {
		if own.Cause != nil {
			x.detail = own.Cause.Error()
		}
		return internalError(own.Reason, strings.ToUpper(own.Message[:1])+own.Message[1:]+"."), true
	}
	if theirs, ok := errors.AsType[*wire.Error](err); ok {
		return x.translate(*theirs), false
	}
	return internalError(backend.ReasonUnavailable, "The backend could not be called."), true
}

// translate gives a backend's error the code and the status that it has in the client's revision.
func (x *exchange) translate(failure wire.Error) *wire.Error {
	aboutResource := x.message.Method == wire.MethodReadResource || x.message.Method == wire.MethodSubscribe
	failure.Status = http.StatusOK
	switch code := failure.Code; {
	case aboutResource && (code == wire.CodeInvalidParams || code == wire.CodeResourceNotFound):
		// In the backend's own words, a URI that does not exist could be told from one that is hidden.
		return x.resourceNotFound(x.message.Params.Get("uri").Text(), failure.Reason)
	case code == wire.CodeUnsupportedVersion:
		// It is about toolcat's revision: a client that believed it would change its own in vain.
		failure.Code, failure.Data = wire.CodeInternal, nil
	case x.client.Revision.Legacy():
	case code == wire.CodeResourceNotFound:
		failure.Code = wire.CodeInvalidParams
	case code == wire.CodeURLElicitation:
		failure.Code = wire.CodeInternal
	case code == wire.CodeHeaderMismatch || code == wire.CodeMissingCapability:
		failure.Status = http.StatusBadRequest
	}
	if hidden := x.view.HiddenURIs(); hidden != nil {
		if data, err := rawjson.Parse(failure.Data); err == nil && namesAny(data, hidden) {
			failure.Message, failure.Data = "The backend reported an error that names a resource which this caller may not read", nil
		}
	}
	return &failure
}

// namesAny reports whether any string within a value is a hidden URI.
func namesAny(value rawjson.Value, hidden func(string) bool) bool {
	for item := range value.Items() {
		if namesAny(item, hidden) {
			return true
		}
	}
	for key, member := range value.Members() {
		if namesAny(key, hidden) || namesAny(member, hidden) {
			return true
		}
	}
	return value.Kind() == rawjson.String && hidden(value.Text())
}
