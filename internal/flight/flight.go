// Package flight runs a piece of work once for all who want it at the same time.
//
// Unlike x/sync's singleflight, it turns a panic into an error, which there would end the process as soon
// as callers wait with a context.
package flight

import (
	"context"
	"errors"
	"sync"

	"github.com/toolcat-dev/toolcat/internal/safely"
)

// ErrPanicked is the outcome of work that panicked.
var ErrPanicked = errors.New("an internal error occurred")

// Group holds the work in flight, by key. The zero value is ready.
type Group[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]*Call[V]
}

// Call is one run of work.
type Call[V any] struct {
	done  chan struct{}
	value V
	err   error
}

// Start runs work in a goroutine of its own, unless work for key is already running.
// The work outlives its callers, so it must bound its own time.
func (g *Group[K, V]) Start(key K, work func() (V, error)) *Call[V] {
	g.mu.Lock()
	defer g.mu.Unlock()
	if call, ok := g.calls[key]; ok {
		return call
	}
	if g.calls == nil {
		g.calls = map[K]*Call[V]{}
	}
	call := &Call[V]{done: make(chan struct{})}
	g.calls[key] = call
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				safely.Report(cause)
				call.err = ErrPanicked
			}
			g.mu.Lock()
			delete(g.calls, key)
			g.mu.Unlock()
			close(call.done)
		}()
		call.value, call.err = work()
	}()
	return call
}

// Wait returns the work's outcome, or ctx's error if that ends first.
func (c *Call[V]) Wait(ctx context.Context) (V, error) {
	select {
	case <-c.done:
		return c.value, c.err
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
}
