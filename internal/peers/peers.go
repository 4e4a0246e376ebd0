// Package peers finds the gateway replica that keeps a piece of state, and reaches it over mutual TLS.
package peers

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
)

// ErrUnreachable means that a replica was sent nothing, so another may be tried.
var ErrUnreachable = errors.New("the replica cannot be reached")

const (
	headerClient = "Toolcat-Client-Address"
	dialTimeout  = 2 * time.Second
)

// Group is the replicas of one gateway, as one of them sees it.
type Group struct {
	self      string
	members   atomic.Pointer[[]string]
	identity  atomic.Pointer[tls.Certificate]
	transport *http.Transport
}

// New returns a group of one. Self is the address at which the others reach this replica.
func New(self string) *Group {
	g := &Group{self: self}
	g.SetMembers(nil)
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout, Control: giveUpOnSilence}, Config: g.TLS()}
	g.transport = &http.Transport{
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
			}
			return conn, nil
		},
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     30 * time.Second,
		DisableCompression:  true,
	}
	return g
}

// Self returns this replica's address.
func (g *Group) Self() string { return g.self }

// SetMembers replaces the addresses of the ready replicas.
func (g *Group) SetMembers(addresses []string) { g.members.Store(&addresses) }

// Others returns the ready replicas besides this one.
func (g *Group) Others() []string {
	return slices.DeleteFunc(slices.Clone(*g.members.Load()), func(member string) bool { return member == g.self })
}

// Ahead returns the replicas with a better claim to the key than this one, best first; none if it is ours.
// Claims are by rendezvous hashing, so a replica that comes or goes moves only its own keys.
func (g *Group) Ahead(key string) []string {
	members := *g.members.Load()
	if len(members) == 0 || len(members) == 1 && members[0] == g.self {
		return nil
	}
	ranked := slices.SortedFunc(slices.Values(members), func(a, b string) int {
		return cmp.Compare(xxhash.Sum64String(a+key), xxhash.Sum64String(b+key))
	})
	if at := slices.Index(ranked, g.self); at >= 0 {
		return ranked[:at]
	}
	return ranked
}

// Send repeats a client's request, whose body has been read, to the replica at an address.
func (g *Group) Send(ctx context.Context, address string, original *http.Request, body []byte, client netip.Addr) (*http.Response, error) {
	// The transport may read the body after it has returned, when the caller's buffer is in other use.
	request, err := http.NewRequestWithContext(ctx, original.Method, "https://"+address+original.URL.EscapedPath(), bytes.NewReader(bytes.Clone(body)))
	if err != nil {
		return nil, err
	}
	request.Host, request.Header = original.Host, original.Header.Clone()
	// With an idempotency key, the transport would repeat a request that may have run.
	for _, name := range []string{"Connection", "Expect", "Idempotency-Key", "X-Idempotency-Key"} {
		request.Header.Del(name)
	}
	request.Header.Set(headerClient, client.String())
	return g.transport.RoundTrip(request)
}

// ClientOf returns the client's address in a request that came from another replica.
func ClientOf(hop *http.Request) netip.Addr {
	address, _ := netip.ParseAddr(hop.Header.Get(headerClient)) // The zero address stands for an unknown one.
	return address
}

// Close drops idle connections.
func (g *Group) Close() { g.transport.CloseIdleConnections() }
