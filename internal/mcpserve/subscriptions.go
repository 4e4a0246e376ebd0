package mcpserve

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/safely"
)

const (
	maxSubscriptions = 256
	maxRetryPause    = 30 * time.Second
)

var errNoStreams = errors.New("no room for another stream")

// subscriptions are the resources that one client follows. Updates pile up as one mark for each, so a slow
// reader costs no memory and holds up no backend.
type subscriptions struct {
	mu      sync.Mutex
	all     map[string]*subscription
	updated map[string]struct{}
	wake    chan struct{}
}

// subscription follows an inline resource by its digest, or a backend's through a stream.
type subscription struct {
	backend *backend.Config
	digest  uint64
	stop    context.CancelFunc
	// settled gets the outcome of the first attempt to subscribe.
	settled chan error
}

func (s *subscriptions) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.all)
}

func (s *subscriptions) uris() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.all))
}

func (s *subscriptions) get(uri string) *subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all[uri]
}

// set replaces the subscription to a URI, or with nil removes it.
func (s *subscriptions) set(uri string, next *subscription) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier := s.all[uri]; earlier != nil {
		earlier.stop()
	}
	if next == nil {
		delete(s.all, uri)
		delete(s.updated, uri)
		return
	}
	if s.all == nil {
		s.all, s.updated = map[string]*subscription{}, map[string]struct{}{}
	}
	s.all[uri] = next
}

func (s *subscriptions) close() {
	for _, uri := range s.uris() {
		s.set(uri, nil)
	}
}

// wakeups signals that there are updates to take.
func (s *subscriptions) wakeups() chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wake == nil {
		s.wake = make(chan struct{}, 1)
	}
	return s.wake
}

func (s *subscriptions) markUpdated(uri string) {
	wake := s.wakeups()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all[uri] != nil {
		s.updated[uri] = struct{}{}
	}
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (s *subscriptions) takeUpdates() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer clear(s.updated)
	return slices.Sorted(maps.Keys(s.updated))
}

// source describes what stands behind a URI just now. A resource that is gone or hidden has none.
func (x *exchange) source(uri string, resource *catalog.Resource) *subscription {
	next := &subscription{stop: func() {}, settled: make(chan error, 1)}
	if resource == nil {
		return next
	}
	if next.backend = resource.Backend; next.backend == nil {
		content, _ := resource.Read(uri, x.endpoint.Limits.ResultBytes) // Content that cannot be read does not change.
		next.digest = xxhash.Sum64(content)
	}
	return next
}

// follow starts a subscription, in place of any other to its URI.
func (x *exchange) follow(set *subscriptions, uri string, next *subscription) {
	// Even one to an inline resource counts, since it keeps its URI.
	streams := x.endpoint.tenant.streams
	if !streams.Take(1) {
		next.settled <- errNoStreams
		return
	}
	var ctx context.Context
	ctx, next.stop = context.WithCancel(x.server.streaming)
	context.AfterFunc(ctx, func() { streams.Return(1) })
	if set.set(uri, next); next.backend == nil {
		next.settled <- nil
		return
	}

	client, call := x.state.backends.Client(next.backend), &backend.Call{Identity: x.identity(), Home: x.home(), Bytes: x.memory.Share}
	if x.session != nil {
		call.Client = x.session.client
	}
	var first sync.Once
	settle := func(err error) (wasFirst bool) {
		first.Do(func() {
			next.settled <- err
			wasFirst = true
		})
		return wasFirst
	}
	safely.Go(func() {
		delay := time.Second
		watch := &backend.Watch{URI: uri, Updated: func() { set.markUpdated(uri) }}
		watch.Established = func() {
			// What changed while the stream was down is unknown, so the client is told to look.
			if delay = time.Second; !settle(nil) {
				watch.Updated()
			}
		}
		for {
			err := client.Subscribe(ctx, call, watch)
			if settle(err); errors.Is(err, backend.ErrNoUpdates) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(delay):
				delay = min(2*delay, maxRetryPause)
			}
		}
	})
}

// await waits until a subscription stands, and drops one that does not.
func (x *exchange) await(set *subscriptions, uri string, pending *subscription, since time.Time) error {
	ctx := x.ctx
	if pending.backend != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, since.Add(pending.backend.Timeout))
		defer cancel()
	}
	var err error
	select {
	case err = <-pending.settled:
	case <-ctx.Done():
		err = &backend.Failure{Reason: backend.ReasonTimeout, Message: "the backend did not answer before the deadline"}
		if len(pending.settled) > 0 {
			err = <-pending.settled
		}
	}
	if err != nil {
		set.set(uri, nil)
	}
	return err
}

// refresh moves each subscription to what the current snapshot has behind its URI.
func (x *exchange) refresh(set *subscriptions) {
	for _, uri := range set.uris() {
		resource, _ := x.view.Resource(uri)
		if earlier, next := set.get(uri), x.source(uri, resource); earlier != nil && (earlier.backend != next.backend || earlier.digest != next.digest) {
			x.follow(set, uri, next)
			set.markUpdated(uri)
		}
	}
}
