package backend

import (
	"iter"
	"sync"

	"github.com/toolcat-dev/toolcat/internal/egress"
)

type name struct{ namespace, name string }

// Pool holds a client for each backend of one snapshot. It never changes.
type Pool struct {
	guard   *egress.Guard
	clients map[name]*Client
}

// NewPool returns a pool without backends.
func NewPool(guard *egress.Guard) *Pool { return &Pool{guard: guard} }

// Next returns the pool for the next snapshot. A backend keeps its sessions while its URL stays the same,
// so that rotating a credential costs callers nothing. Calls in flight finish on the client that they have.
func (p *Pool) Next(configs iter.Seq[*Config]) *Pool {
	next := &Pool{guard: p.guard, clients: make(map[name]*Client, len(p.clients))}
	for config := range configs {
		key := name{config.Namespace, config.Name}
		client := p.clients[key]
		if earlier := client; earlier == nil || earlier.config != config {
			client = New(config, p.guard)
			if earlier != nil && earlier.config.URL == config.URL {
				client.memory = earlier.memory
				client.current.Store(client)
			}
		}
		next.clients[key] = client
	}
	for key, earlier := range p.clients {
		if client := next.clients[key]; client == nil || client.memory != earlier.memory {
			go earlier.Close()
		} else if client != earlier {
			go earlier.dropConnections()
		}
	}
	return next
}

// Client returns the client of a backend in the pool's snapshot.
func (p *Pool) Client(config *Config) *Client {
	return p.clients[name{config.Namespace, config.Name}]
}

// EndSession closes every backend session that is kept under a key.
func (p *Pool) EndSession(key string) {
	for _, client := range p.clients {
		client.sessions.closeKey(key)
	}
}

// Close closes every client.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	for _, client := range p.clients {
		closing.Go(client.Close)
	}
	closing.Wait()
}

// Configs yields the pool's backends.
func (p *Pool) Configs() iter.Seq[*Config] {
	return func(yield func(*Config) bool) {
		for _, client := range p.clients {
			if !yield(client.config) {
				return
			}
		}
	}
}
