package egress

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// attemptDelay is how long one address may stay silent before the next is tried beside it (RFC 8305).
const attemptDelay = 250 * time.Millisecond

// Network is what a Guard resolves and dials with.
type Network interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

type systemNetwork struct {
	*net.Resolver
	*net.Dialer
}

// Guard makes the connections that a Policy allows.
type Guard struct {
	policy  Policy
	network Network
}

// NewGuard guards the system's network.
func NewGuard(policy Policy) *Guard {
	return NewGuardOn(policy, systemNetwork{net.DefaultResolver, &net.Dialer{}})
}

// NewGuardOn guards the given network.
func NewGuardOn(policy Policy, network Network) *Guard {
	return &Guard{policy: policy, network: network}
}

// Dial connects to a host and port over TCP. It resolves the host once and dials the very addresses that
// it judged, so a name that changes its answer gains nothing. A refusal wraps ErrRefused.
func (g *Guard) Dial(ctx context.Context, purpose Purpose, address string) (net.Conn, error) {
	return g.dial(ctx, route{purpose: purpose}, address)
}

func (g *Guard) dial(ctx context.Context, r route, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	var allowed []string
	var refusal error
	for _, addr := range addrs {
		if err := g.policy.judge(host, addr, r); err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		allowed = append(allowed, net.JoinHostPort(addr.Unmap().String(), port))
	}
	switch len(allowed) {
	case 0:
		return nil, cmp.Or(refusal, fmt.Errorf("%s has no address", host))
	case 1:
		return g.network.DialContext(ctx, "tcp", allowed[0])
	}
	return g.dialFirst(ctx, allowed)
}

func (g *Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return g.network.LookupNetIP(ctx, "ip", host)
}

// dialFirst returns the first connection made, so that one silent address does not use up the deadline.
func (g *Guard) dialFirst(ctx context.Context, addresses []string) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	connected, failed := make(chan net.Conn), make(chan error, len(addresses))
	attempt := func(address string) {
		conn, err := g.network.DialContext(ctx, "tcp", address)
		if err != nil {
			failed <- err
			return
		}
		select {
		case connected <- conn:
		case <-ctx.Done():
			_ = conn.Close()
			failed <- ctx.Err()
		}
	}

	var firstErr error
	for started, failures := 0, 0; failures < len(addresses); {
		var next <-chan time.Time
		if started < len(addresses) {
			go attempt(addresses[started])
			started++
			next = time.After(attemptDelay)
		}
		select {
		case conn := <-connected:
			return conn, nil
		case err := <-failed:
			firstErr = cmp.Or(firstErr, err)
			failures++
		case <-next:
		}
	}
	return nil, firstErr
}
