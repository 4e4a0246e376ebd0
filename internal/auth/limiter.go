package auth

import (
	"cmp"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

const (
	limiterBytes = 32 << 20
	// longestWait keeps the slowest rate that can be written within the range of a Duration.
	longestWait = 100 * 365 * 24 * time.Hour
)

// Rate is the size and the refill of a token bucket. The zero value is no limit.
type Rate struct {
	Limit rate.Limit
	Burst int
}

// RateOf returns the bucket that a rate limit describes.
func RateOf(limit v1alpha1.RateLimit) Rate {
	return Rate{
		Limit: rate.Limit(float64(limit.Requests) / limit.Per.Or(time.Second).Seconds()),
		Burst: int(cmp.Or(limit.Burst, limit.Requests)),
	}
}

func (r Rate) timeFor(tokens float64) time.Duration {
	return time.Duration(min(tokens/float64(r.Limit), longestWait.Seconds())*float64(time.Second)) + 1
}

// Limiter keeps a token bucket for each scope and caller, in bounded memory. A bucket is forgotten once it
// is full again. Before that it can be lost only by the namespace that holds the most.
type Limiter struct {
	now     func() time.Time
	mu      sync.Mutex
	buckets *fairCache[bucketKey, *rate.Limiter]
}

type bucketKey struct {
	scope, caller string
	network       netip.Addr
}

// NewLimiter returns a Limiter with no buckets.
func NewLimiter() *Limiter {
	return &Limiter{now: time.Now, buckets: newFairCache[bucketKey, *rate.Limiter](limiterBytes)}
}

// Allow takes one request from the caller's bucket for scope and returns 0, or says how long it will be
// until there is one. Anonymous callers are told apart by their address.
func (l *Limiter) Allow(scope string, c *Caller, from netip.Addr, r Rate) (retryAfter time.Duration) {
	key := bucketKey{scope: scope, caller: c.Key}
	if c.Anonymous() {
		key.network = networkOf(from)
	}
	namespace, _, _ := strings.Cut(c.Key, "/")
	return l.take(tenant{namespace, c.Anonymous()}, key, r)
}

func (l *Limiter) take(owner tenant, key bucketKey, r Rate) time.Duration {
	if r.Limit <= 0 {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	entry := l.buckets.entries[key]
	if entry == nil {
		key.scope = strings.Clone(key.scope)
		entry = l.buckets.put(owner, key, rate.NewLimiter(r.Limit, r.Burst), len(key.scope)+len(key.caller), now, now)
	}
	entry.touch()
	bucket := entry.value
	if bucket.Limit() != r.Limit || bucket.Burst() != r.Burst {
		// What was used stays used, and a larger bucket has more left.
		used := float64(bucket.Burst()) - bucket.TokensAt(now)
		bucket = rate.NewLimiter(r.Limit, r.Burst)
		bucket.AllowN(now, min(int(used+0.5), r.Burst))
		entry.value = bucket
	}
	allowed := bucket.AllowN(now, 1)
	left := bucket.TokensAt(now)
	entry.expires = now.Add(r.timeFor(float64(r.Burst) - left))
	if allowed {
		return 0
	}
	return r.timeFor(1 - left)
}

// networkOf returns what one client holds: an IPv4 address, or an IPv6 /64.
func networkOf(addr netip.Addr) netip.Addr {
	if addr = addr.Unmap(); !addr.Is6() {
		return addr
	}
	return netip.PrefixFrom(addr, 64).Masked().Addr()
}
