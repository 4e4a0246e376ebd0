package auth

import (
	"context"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/flight"
)

const (
	maxTokenBytes = 32 << 10
	verdictBytes  = 32 << 20

	// A token in use is checked again in the background after recheckAfter. After trustFor, requests wait for that.
	recheckAfter = 5 * time.Second
	trustFor     = 10 * time.Second
	// outageGrace is how long after its last good check a token is still accepted while it cannot be checked.
	outageGrace = 5 * time.Minute
	// lookupTimeout bounds one exchange with an issuer or the API server.
	lookupTimeout = 5 * time.Second
)

// Authenticator turns credentials into callers, for every catalog. It is safe for concurrent use.
type Authenticator struct {
	guard   *egress.Guard
	cluster *Cluster
	now     func() time.Time
	checks  flight.Group[verdictKey, *verdict]

	mu       sync.Mutex
	verdicts *fairCache[verdictKey, *verdict]
	issuers  *fairCache[issuerKey, *keySet]
}

type verdictKey struct {
	rules, token [32]byte
}

// verdict is the outcome of checking a JWT: a caller or a refusal. It is never changed.
type verdict struct {
	caller  *Caller
	refusal *Refusal
	// checked is when it was last checked or tried. usableUntil is the token's expiry or the end of the outage grace.
	checked, usableUntil time.Time
}

// NewAuthenticator returns an Authenticator that reaches issuers through guard.
// With a nil cluster it refuses ServiceAccount tokens.
func NewAuthenticator(guard *egress.Guard, cluster *Cluster) *Authenticator {
	return &Authenticator{
		guard:    guard,
		cluster:  cluster,
		now:      time.Now,
		verdicts: newFairCache[verdictKey, *verdict](verdictBytes),
		issuers:  newFairCache[issuerKey, *keySet](issuerBytes),
	}
}

// BearerToken returns the token in the values of a request's Authorization header, or "".
func BearerToken(authorization []string) string {
	if len(authorization) != 1 {
		return ""
	}
	scheme, token, _ := strings.Cut(authorization[0], " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Authenticate says who sent the given values of the Authorization header to a catalog, from the given address.
// Open streams call it again to notice a revocation.
func (a *Authenticator) Authenticate(ctx context.Context, c *Config, authorization []string, from netip.Addr) (*Caller, *Refusal) {
	index := c.indexed()
	token := BearerToken(authorization)
	switch {
	case len(authorization) == 0 && c.Anonymous:
		return index.anonymous, nil
	case len(authorization) == 0:
		return nil, refuseMissing
	case token == "":
		return nil, refuseMalformed
	case len(token) > maxTokenBytes:
		return nil, refuseOversized
	}

	key := verdictKey{index.rules, Digest(token)}
	if holder, isKey := index.keyHolders[key.token]; holder != nil {
		return holder, nil
	} else if isKey {
		return nil, refuseAmbiguousKey
	}

	now := a.now()
	known := a.recall(key, now)
	if known != nil && now.Sub(known.checked) < recheckAfter {
		return known.caller, known.refusal
	}
	jwt, refusal := c.sort(token, now)
	if refusal != nil {
		return nil, refusal
	}
	check := a.startCheck(context.WithoutCancel(ctx), c, key, jwt, from)
	if known != nil && now.Sub(known.checked) < trustFor {
		return known.caller, known.refusal
	}
	fresh, err := check.Wait(ctx)
	if err != nil {
		return nil, refuseUnfinished
	}
	return fresh.caller, fresh.refusal
}

func (a *Authenticator) startCheck(ctx context.Context, c *Config, key verdictKey, token *claimedToken, from netip.Addr) *flight.Call[*verdict] {
	return a.checks.Start(key, func() (*verdict, error) {
		now := a.now()
		known := a.recall(key, now)
		if known != nil && now.Sub(known.checked) < recheckAfter {
			return known, nil // Another check ended while this one was being set up.
		}
		v, wasGood := &verdict{}, known != nil && known.caller != nil
		if token.issuer != nil {
			v.caller, v.refusal = a.verifyOIDC(ctx, c, token)
		} else {
			v.caller, v.refusal = a.cluster.review(ctx, c, token, from, wasGood)
		}
		v.checked = a.now()
		switch {
		case v.refusal == nil:
			v.usableUntil = earlier(token.claims.Expiry.Time(), v.checked.Add(outageGrace))
		case !v.refusal.temporary():
			v.usableUntil = v.checked.Add(recheckAfter)
		case wasGood && v.checked.Before(known.usableUntil):
			v.caller, v.refusal, v.usableUntil = known.caller, nil, known.usableUntil
		default:
			return v, nil
		}
		a.remember(c, key, v)
		return v, nil
	})
}

func (a *Authenticator) recall(key verdictKey, now time.Time) *verdict {
	a.mu.Lock()
	defer a.mu.Unlock()
	if entry := a.verdicts.get(key, now); entry != nil {
		return entry.value
	}
	return nil
}

func (a *Authenticator) remember(c *Config, key verdictKey, v *verdict) {
	bytes := 0
	if v.caller != nil {
		bytes = len(v.caller.Key) + footprint(v.caller.Claims) + footprint(v.caller.Groups) + footprint(v.caller.Scopes)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.verdicts.put(tenant{c.Namespace, v.caller == nil}, key, v, bytes, v.checked, v.usableUntil)
}

// footprint is about how many bytes decoded JSON takes, which can be forty times its text.
func footprint(value any) int {
	const valueBytes, mapBytes = 32, 320
	bytes := valueBytes
	switch value := value.(type) {
	case string:
		bytes += len(value)
	case []string:
		for _, item := range value {
			bytes += valueBytes + len(item)
		}
	case []any:
		for _, item := range value {
			bytes += footprint(item)
		}
	case map[string]any:
		bytes += mapBytes
		for name, member := range value {
			bytes += valueBytes + len(name) + footprint(member)
		}
	}
	return bytes
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
