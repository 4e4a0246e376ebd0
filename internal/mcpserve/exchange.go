package mcpserve

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/budget"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/safely"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// exchange is one HTTP request and its answer.
type exchange struct {
	responder
	record
	*scratch

	server   *Server
	state    *state
	endpoint *endpoint
	request  *http.Request
	ctx      context.Context //nolint:containedctx // An exchange is one request.
	// from is the client's address.
	from netip.Addr
	// pinned requests are served here whoever owns their state: they were forwarded, or no owner can be reached.
	pinned bool

	caller *auth.Caller
	view   catalog.View

	message wire.Message
	// id is the request's id, or nil.
	id     []byte
	client backend.Profile
	// sessionKey names a 2025 client's session, and session is its state once this request holds it.
	sessionKey string
	session    *clientSession
	// round is what the client has answered so far in a request of several round trips.
	round round

	// counted is set once the request has been taken from its caller's rate limits.
	counted bool

	// place is the share that this request counts against, and memory the bytes that it holds.
	place  *budget.Share
	memory budget.Lease
}

// scratch is the memory that requests take turns with. Nothing that outlives a request may point into it.
type scratch struct {
	in, answer        wire.Buffer
	out, params, meta []byte
	headers           [][2]string
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func (s *Server) handle(w http.ResponseWriter, r *http.Request, fromPeer bool) {
	if s.draining.Load() {
		w.Header().Set("Connection", "close")
	}
	if strings.HasPrefix(r.URL.Path, auth.MetadataPath) {
		s.serveMetadata(w, r)
		return
	}
	x := &exchange{server: s, state: s.state.Load(), request: r, ctx: r.Context(), pinned: fromPeer}
	x.open(w, r)
	x.started, x.from = time.Now(), s.clientAddress(r, fromPeer)
	x.scratch, _ = scratchPool.Get().(*scratch)
	x.in.Meter, x.answer.Meter = &x.memory, &x.memory

	var failure *wire.Error
	defer func() {
		if cause := recover(); cause != nil {
			safely.Report(cause)
			failure = &wire.Error{Code: wire.CodeInternal, Message: "Internal error", Status: http.StatusInternalServerError, Reason: reasonPanic}
		}
		if failure != nil {
			x.fail(failure)
		}
		x.close()
		x.report(failure)
		x.release()
	}()
	failure = x.serve()
}

// serve takes a request through the gates that all have in common, and has it answered.
func (x *exchange) serve() *wire.Error {
	x.gate = gateRoute
	if failure := x.route(); failure != nil {
		return failure
	}
	x.gate = gateOrigin
	if failure := x.checkOrigin(); failure != nil {
		return failure
	}
	if x.request.Method == http.MethodOptions {
		x.preflight()
		return nil
	}
	if failure := x.admit(); failure != nil {
		return failure
	}
	x.gate, x.memory.Share = gateCapacity, x.endpoint.tenant.bytes
	if failure := x.takePlace(x.endpoint.tenant.requests, reasonTooManyRequests); failure != nil {
		return failure
	}
	x.gate = gateEnvelope
	dispatch, failure := x.readEnvelope()
	if failure != nil {
		return failure
	}
	x.startSpan()

	if failure = dispatch(x); failure != errElsewhere {
		return failure
	}
	if forwarded, failure := x.forward(x.server.options.Peers.Ahead(x.home().key)); forwarded {
		return failure
	}
	x.pinned, x.counted = true, true
	return dispatch(x)
}

func (x *exchange) route() *wire.Error {
	if !x.server.loaded() {
		return x.tryLater(http.StatusServiceUnavailable, time.Second, reasonNotReady, "The gateway is still loading its catalogs")
	}
	if x.endpoint = x.state.endpoints[strings.TrimSuffix(x.request.URL.Path, "/")]; x.endpoint == nil {
		return refusal(http.StatusNotFound, reasonUnknownCatalog, "No catalog is served at this path; a catalog's path is /mcp/<namespace>/<name>")
	}
	return nil
}

// admit finds out who is calling, and whether the catalog is for them.
func (x *exchange) admit() *wire.Error {
	x.gate = gateAuthenticate
	caller, refused := x.server.options.Authenticator.Authenticate(x.ctx, x.endpoint.Auth, x.request.Header["Authorization"], x.from)
	switch {
	case refused == nil:
	case refused.Status == http.StatusUnauthorized:
		x.challenge(refused.Code, nil)
		return refusal(refused.Status, refused.Reason, refused.Message)
	default:
		return x.tryLater(refused.Status, time.Second, refused.Reason, refused.Message)
	}

	x.gate = gateAuthorize
	x.caller, x.view = caller, x.endpoint.For(caller)
	switch admitted, missingScopes := x.view.Admitted(); {
	case admitted:
		return nil
	case len(missingScopes) > 0:
		x.challenge(auth.CodeInsufficientScope, missingScopes)
		return refusal(http.StatusForbidden, reasonInsufficientScope, "The token lacks the scopes: "+strings.Join(missingScopes, " "))
	default:
		return refusal(http.StatusForbidden, reasonAccessDenied, "This caller may not use this catalog")
	}
}

// readmit judges a request that has waited by the snapshot and the credentials of now.
func (x *exchange) readmit() *wire.Error {
	x.state = x.server.state.Load()
	current := x.state.endpoints[x.endpoint.path]
	if current == nil || x.client.Revision < current.MinRevision {
		return refusal(http.StatusNotFound, reasonUnknownCatalog, "The catalog is no longer served")
	}
	x.endpoint = current
	return x.admit()
}

// takePlace counts the request against a share, instead of the one that it counted against before.
func (x *exchange) takePlace(share *budget.Share, reason string) *wire.Error {
	if !share.Take(1) {
		return x.overloaded(reason)
	}
	if x.place != nil {
		x.place.Return(1)
	}
	x.place = share
	return nil
}

// reserveLarge asks for memory that did not come through a buffer, where it is worth counting.
func (x *exchange) reserveLarge(bytes int) *wire.Error {
	if bytes > wire.LargeBytes/8 && !x.memory.Reserve(bytes) {
		return x.overloaded(backend.ReasonOutOfMemory)
	}
	return nil
}

// limit takes one request from the caller's bucket.
func (x *exchange) limit(scope string, rate auth.Rate) *wire.Error {
	if x.counted {
		return nil
	}
	if wait := x.server.limiter.Allow(scope, x.caller, x.from, rate); wait > 0 {
		x.gate = gateRate
		return x.tryLater(http.StatusTooManyRequests, wait, reasonRateLimited, "Too many requests")
	}
	return nil
}

// releaseScratch gives up the request's buffers, and with them the message.
func (x *exchange) releaseScratch() {
	if x.scratch == nil {
		return
	}
	x.memory.End()
	x.in.Reset(nil)
	x.answer.Reset(nil)
	x.out, x.params, x.meta = wire.Recycle(x.out), wire.Recycle(x.params), wire.Recycle(x.meta)
	scratchPool.Put(x.scratch)
	x.scratch, x.message = nil, wire.Message{}
}

func (x *exchange) release() {
	if x.session != nil {
		x.server.sessions.release(x.session, x)
	}
	if x.place != nil {
		x.place.Return(1)
	}
	x.releaseScratch()
	x.memory.End()
}
