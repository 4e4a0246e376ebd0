package backend

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/toolcat-dev/toolcat/internal/budget"
	"github.com/toolcat-dev/toolcat/internal/safely"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	// Some servers send no headers until their first event, so opening the stream is waited for only briefly.
	streamHeadStart = 250 * time.Millisecond
	maxStreamPause  = 30 * time.Second
	maxStreamEvent  = 4 << 20
	maxStreamDepth  = 128
)

// openStream opens the session's own stream or, given the last event's id, resumes another.
func (s *session) openStream(ctx context.Context, c *Client, who Identity, lastID string) (*response, error) {
	request := c.newMCPRequest(http.MethodGet, s)
	defer fasthttp.ReleaseRequest(request)
	request.Header.Set("Accept", wire.MediaSSE)
	if lastID != "" {
		request.Header.Set("Last-Event-ID", lastID)
	}
	answer, err := c.sendMCP(ctx, request, who)
	if err == nil && (!answer.succeeded() || !answer.isStream()) {
		defer answer.close()
		return nil, refusedWith(answer.status())
	}
	return answer, err
}

// listen follows the session's own stream for as long as the session lasts. Servers send resource updates
// there, and many also the log messages and requests that belong to a call.
func (s *session) listen(ctx context.Context) {
	if s.id == "" {
		return
	}
	s.listening.Do(func() {
		headStart, opened := context.WithTimeout(ctx, streamHeadStart)
		defer opened()
		safely.Go(func() { s.follow(opened) })
		<-headStart.Done()
	})
}

func (s *session) follow(opened func()) {
	wasOpen := false
	for delay := time.Second; ; delay = min(2*delay, maxStreamPause) {
		var answer *response
		latest := *s.latest.Load()
		client, err := latest.client.latest()
		if latest.client = client; err == nil {
			answer, err = s.openStream(s.ctx, client, latest.who, "")
		}
		opened()
		failure, _ := errors.AsType[*Failure](err)
		switch {
		case err == nil:
			wasOpen, delay = true, time.Second
			s.readStream(answer, latest)
		case wasOpen && sessionLost(err, s):
			s.cancel() // The backend has restarted.
			return
		case failure != nil && failure.status != 0 && failure.status < http.StatusInternalServerError && !wasOpen:
			return // The backend offers no such stream.
		}
		if !pause(s.ctx, delay) {
			return
		}
	}
}

func (s *session) readStream(answer *response, latest use) {
	defer answer.close()
	inbox := inbox{client: latest.client, session: s, who: latest.who, relay: s.relay, bytes: s.bytes}
	defer inbox.close()
	body, _, err := answer.content()
	if err != nil {
		return
	}
	lease := budget.Lease{Share: s.bytes}
	defer lease.End()
	buffer := wire.Buffer{Meter: &lease}
	// However it ends, the stream is opened again.
	_, _ = inbox.untilResponse(s.ctx, wire.NewEventReader(body, &buffer, maxStreamEvent), &buffer.Doc, maxStreamDepth)
}
