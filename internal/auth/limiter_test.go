package auth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

func newTestLimiter() (*Limiter, *clock) {
	limiter, clock := NewLimiter(), newClock()
	limiter.now = clock.now
	return limiter, clock
}

func callerIn(namespace, provider, subject string) *Caller {
	return (&Config{Namespace: namespace, Name: "main"}).NewCaller(provider, subject)
}

func TestBucketsEmptyRefillAndFollowTheirRate(t *testing.T) {
	limiter, clock := newTestLimiter()
	ana, r := callerIn("shop", ProviderAPIKey, "ana"), RateOf(v1alpha1.RateLimit{Requests: 6, Per: "1m", Burst: 2})
	waits := func(scope string, c *Caller, r Rate, want time.Duration) {
		t.Helper()
		if got := limiter.Allow(scope, c, someAddress, r); got.Round(time.Millisecond) != want {
			t.Errorf("wait %v, want %v", got, want)
		}
	}
	waits("calls", ana, r, 0)
	waits("calls", ana, r, 0)
	waits("calls", ana, r, 10*time.Second)
	waits("other", ana, r, 0)
	waits("calls", callerIn("shop", "oidc:corp", "ana"), r, 0)
	clock.advance(4 * time.Second)
	waits("calls", ana, r, 6*time.Second)
	clock.advance(7 * time.Second)
	waits("calls", ana, r, 0)
	waits("calls", ana, RateOf(v1alpha1.RateLimit{Requests: 100}), 0)
	waits("calls", ana, Rate{Limit: 1, Burst: 1}, time.Second)
	waits("calls", ana, Rate{}, 0)

	slowest := RateOf(v1alpha1.RateLimit{Requests: 1, Per: "99999h", Burst: math.MaxInt32})
	if wait := slowest.timeFor(float64(slowest.Burst)); wait < longestWait {
		t.Errorf("the wait overflows to %v", wait)
	}
}

func TestAnonymousCallersAreLimitedByNetwork(t *testing.T) {
	limiter, _ := newTestLimiter()
	for _, c := range []struct {
		addr    string
		allowed bool
	}{
		{"192.0.2.1", true}, {"::ffff:192.0.2.1", false}, {"192.0.2.2", true},
		{"2001:db8::1", true}, {"2001:db8::2", false}, {"2001:db8:0:1::1", true},
	} {
		if wait := limiter.Allow("calls", callerIn("shop", ProviderAnonymous, ""), netip.MustParseAddr(c.addr), Rate{Limit: 1, Burst: 1}); (wait == 0) != c.allowed {
			t.Errorf("%s waits %v", c.addr, wait)
		}
	}
}

func TestAFloodNeitherResetsNorStarvesOthers(t *testing.T) {
	limiter, clock := newTestLimiter()
	limiter.buckets.capacity = 100 * entryOverhead
	hourly, random := RateOf(v1alpha1.RateLimit{Requests: 1, Per: "1h"}), rand.New(rand.NewPCG(3, 4))
	var bystanders []*Caller
	for i := range 20000 {
		limiter.Allow("calls", callerIn("flood", "oidc:own", fmt.Sprint(i)), someAddress, hourly)
		limiter.Allow("calls", callerIn("shop", ProviderAnonymous, ""), netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}), hourly)
		if i%2000 == 0 {
			bystanders = append(bystanders, callerIn([]string{"shop", "billing"}[random.IntN(2)], ProviderAPIKey, fmt.Sprint(i)))
			if limiter.Allow("calls", bystanders[len(bystanders)-1], someAddress, hourly) != 0 {
				t.Fatal("a new caller was refused")
			}
		}
		if limiter.Allow("calls", bystanders[random.IntN(len(bystanders))], someAddress, hourly) == 0 {
			t.Fatal("an empty bucket was reset")
		}
		if len(limiter.buckets.entries) > 100 {
			t.Fatalf("%d buckets", len(limiter.buckets.entries))
		}
	}
	clock.advance(2 * time.Hour)
	limiter.Allow("new", bystanders[0], someAddress, hourly)
	if buckets, shares := len(limiter.buckets.entries), len(limiter.buckets.shares); buckets != 1 || shares != 1 {
		t.Errorf("%d buckets of %d tenants are left, want 1 of 1", buckets, shares)
	}
}
