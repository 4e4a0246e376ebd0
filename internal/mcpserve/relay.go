package mcpserve

import (
	"context"
	"slices"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// callRelay passes what a backend sends during a call to the stream of that call.
type callRelay exchange

func (r *callRelay) Notify(notification *wire.Message) {
	x := (*exchange)(r)
	if wanted(notification, x.client.Revision, x.client.LogLevel, x.view.HiddenURIs()) {
		x.send(wire.AppendRequest(nil, nil, notification.Method, notification.Params.Raw()))
	}
}

func (r *callRelay) Ask(ctx context.Context, method string, params []byte) ([]byte, *wire.Error) {
	if r.session == nil {
		return nil, cannotAsk(method)
	}
	return r.server.ask(ctx, r.session, &r.responder, method, params)
}

// wanted reports whether a backend's notification is for the client. A backend's word on its own lists is
// not: the catalog is the list.
func wanted(notification *wire.Message, revision wire.Revision, logLevel string, hidden func(string) bool) bool {
	if hidden != nil && namesAny(notification.Params, hidden) {
		return false
	}
	switch notification.Method {
	case wire.NotifyProgress:
		return true
	case wire.NotifyLog:
		if logLevel == "" {
			return revision.Legacy()
		}
		return slices.Index(logLevels, notification.Params.Get("level").Text()) >= slices.Index(logLevels, logLevel)
	case wire.NotifyElicitationComplete:
		return revision.Legacy()
	default:
		return false
	}
}

// home is where a client's state is kept: by its session in 2025, else by its caller. An anonymous caller
// without a session has none.
type home struct {
	server *Server
	key    string
	pinned bool
	// ofSession homes have a client that can be sent messages outside its requests.
	ofSession bool
	path      string
	caller    *auth.Caller
}

func (x *exchange) home() *home {
	h := &home{server: x.server, key: x.sessionKey, ofSession: x.sessionKey != "", pinned: x.pinned || x.session != nil, path: x.endpoint.path, caller: x.caller}
	if !h.ofSession && !x.caller.Anonymous() {
		h.key = x.caller.Key
	}
	return h
}

func (h *home) SessionKey() (key string, local bool) {
	return h.key, h.key == "" || h.pinned || len(h.server.options.Peers.Ahead(h.key)) == 0
}

func (h *home) SessionRelay() backend.Relay {
	if !h.ofSession {
		return nil
	}
	return h
}

// Notify passes on what a backend sends on its session's own stream.
func (h *home) Notify(notification *wire.Message) {
	session, stream := h.server.sessions.reach(h.key)
	served := h.server.state.Load().endpoints[h.path]
	if stream == nil || served == nil {
		return
	}
	if view := served.For(h.caller); wanted(notification, session.client.Revision, session.logLevel(), view.HiddenURIs()) {
		stream.send(wire.AppendRequest(nil, nil, notification.Method, notification.Params.Raw()))
	}
}

func (h *home) Ask(ctx context.Context, method string, params []byte) ([]byte, *wire.Error) {
	session, stream := h.server.sessions.reach(h.key)
	if stream == nil {
		return nil, cannotAsk(method)
	}
	return h.server.ask(ctx, session, stream, method, params)
}
