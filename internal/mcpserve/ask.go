package mcpserve

import (
	"bytes"
	"context"
	"net/http"
	"sync"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const askPurpose = "ask"

// pendingAsks are the requests that clients of 2025 have yet to answer, by id.
type pendingAsks struct {
	mu      sync.Mutex
	waiting map[string]chan reply
}

type reply struct {
	result  []byte
	failure *wire.Error
}

func (p *pendingAsks) add(id string) <-chan reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		p.waiting = map[string]chan reply{}
	}
	p.waiting[id] = make(chan reply, 1)
	return p.waiting[id]
}

func (p *pendingAsks) take(id string) chan<- reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	replies := p.waiting[id]
	delete(p.waiting, id)
	return replies
}

// canAsk reports whether a client's capabilities allow a request. The mode is an elicitation's.
func canAsk(capabilities []byte, method, mode string) bool {
	declared, _ := rawjson.Parse(capabilities) // Absent capabilities allow nothing.
	switch method {
	case wire.MethodElicit:
		modes := declared.Get("elicitation")
		if mode == "url" {
			return modes.Get("url").Given()
		}
		return modes.Get("form").Given() || modes.Given() && !modes.Get("url").Given()
	case wire.MethodSample:
		return declared.Get("sampling").Given()
	case wire.MethodListRoots:
		return declared.Get("roots").Given()
	default:
		return false
	}
}

func cannotAsk(method string) *wire.Error {
	return &wire.Error{Code: wire.CodeMethodNotFound, Message: "The client cannot be sent " + clip(method)}
}

// ask sends a request to a client of 2025 and waits for the reply. The request's id is this replica's address,
// sealed for the session, so the reply finds its way here from any replica, even while this one drains.
func (s *Server) ask(ctx context.Context, session *clientSession, stream *responder, method string, params []byte) ([]byte, *wire.Error) {
	given, _ := rawjson.Parse(params) // A request may have no params.
	if !canAsk(session.client.Capabilities, method, given.Get("mode").Text()) {
		return nil, cannotAsk(method)
	}
	id := s.sealer.Load().Seal(askPurpose, session.key, []byte(s.options.Peers.Self()))
	replies := s.asks.add(id)
	defer s.asks.take(id)
	quotedID := rawjson.AppendString(nil, id)
	if !stream.send(wire.AppendRequest(nil, quotedID, method, params)) {
		return nil, cannotAsk(method)
	}
	select {
	case answer := <-replies:
		return answer.result, answer.failure
	case <-ctx.Done():
		stream.send(wire.AppendRequest(nil, nil, wire.NotifyCancelled, append(rawjson.AppendMember([]byte("{"), "requestId", quotedID), '}')))
		return nil, &wire.Error{Code: wire.CodeInternal, Message: "No answer came in time"}
	}
}

// takeReply brings a client's response to the request that waits for it.
func (x *exchange) takeReply() *wire.Error {
	id := x.message.ID.Text()
	replica, genuine := x.server.sealer.Load().Open(askPurpose, x.sessionKey, id)
	if !genuine {
		return &wire.Error{Code: wire.CodeInvalidRequest, Message: "This response answers no request of this session", Status: http.StatusBadRequest, Reason: reasonInvalidParams}
	}
	if string(replica) != x.server.options.Peers.Self() && !x.pinned {
		if forwarded, failure := x.forward([]string{string(replica)}); forwarded {
			return failure
		}
	}
	// A reply that comes too late is dropped, as one to a cancelled request is.
	if replies := x.server.asks.take(id); replies != nil {
		replies <- reply{result: bytes.Clone(x.message.Result.Raw()), failure: x.message.Failure()}
	}
	x.finish(http.StatusAccepted, nil)
	return nil
}
