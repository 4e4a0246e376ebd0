package mcpserve

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/toolcat-dev/toolcat/internal/peers"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// forward has the request served by the first of these replicas that can be reached, and reports whether one was.
// That replica authenticates and checks it anew, and writes its audit record.
func (x *exchange) forward(replicas []string) (forwarded bool, failure *wire.Error) {
	ctx, cancel := context.WithCancel(x.ctx)
	defer cancel()
	subscription := x.request.Method == http.MethodGet || x.message.Method == wire.MethodListen
	if subscription {
		defer context.AfterFunc(x.server.streaming, cancel)()
	}
	for _, replica := range replicas {
		answer, err := x.server.options.Peers.Send(ctx, replica, x.request, x.in.Bytes, x.from)
		if errors.Is(err, peers.ErrUnreachable) {
			continue
		}
		if err == nil {
			err = x.copyAnswer(answer, subscription)
			_ = answer.Body.Close()
		}
		x.forwarded = true
		switch {
		case err == nil || x.ctx.Err() != nil:
		case subscription && x.server.streaming.Err() != nil:
			x.endSubscription()
		default:
			x.gate, x.forwarded = gateExecute, false
			return true, internalError(reasonReplicaLost, "The gateway replica that held this request went away before it had answered; the request may have run.")
		}
		return true, nil
	}
	return false, nil
}

func (x *exchange) copyAnswer(answer *http.Response, subscription bool) error {
	for _, name := range []string{"Retry-After", "WWW-Authenticate", "Allow"} {
		if value := answer.Header.Get(name); value != "" {
			x.setHeader(name, value)
		}
	}
	// JSON can double in size when its text block is added, and again by escapes.
	limit := 4*x.endpoint.Limits.ResultBytes + x.endpoint.Limits.RequestBytes
	if answer.Header.Get("Content-Type") != wire.MediaSSE {
		if err := x.answer.ReadAll(answer.Body, int(answer.ContentLength), limit); err != nil {
			return err
		}
		var body []byte
		if len(x.answer.Bytes) > 0 {
			body = x.answer.Bytes
		}
		x.finish(answer.StatusCode, body)
		return nil
	}

	buffer := &x.answer
	if subscription {
		if failure := x.becomeStream(); failure != nil {
			x.fail(failure)
			return nil
		}
		buffer = new(wire.Buffer)
	}
	x.stream([]byte(wire.KeepAlive))
	x.stayAlive()
	for events := wire.NewEventReader(answer.Body, buffer, limit); ; {
		message, err := events.Next()
		if errors.Is(err, io.EOF) || err == nil && !x.send(message) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
