package credentials

import (
	"context"
	"fmt"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/flight"
)

const (
	maxCachedTokens = 2048
	// A token is used no longer than this, whatever its lifetime.
	maxSharedTokenAge    = time.Hour
	maxExchangedTokenAge = 5 * time.Minute
	// expiryMargin lets a token reach the backend before it expires.
	expiryMargin = 10 * time.Second
	// retryAfter is how long a failure is repeated before the token endpoint is asked again.
	retryAfter      = time.Second
	minFetchTimeout = 30 * time.Second
)

// tokenCache holds a backend's OAuth tokens: one for all callers, or one for each token that was exchanged.
type tokenCache struct {
	endpoint  *tokenEndpoint
	perCaller bool
	static    []Header
	now       func() time.Time
	grants    *lru.Cache[grantKey, *grant]
	fetches   flight.Group[grantKey, *grant]
	// rejections keeps a backend that refuses every token from costing one fetch for each call.
	rejections *rate.Limiter
}

// grantKey is zero for the shared token. A caller's tokens may differ in their rights, so each is exchanged.
type grantKey struct {
	caller string
	token  [32]byte
}

// grant is a token within the headers that carry it, or a failure. It is never changed.
type grant struct {
	headers          []Header
	err              error
	renewAt, expires time.Time
}

func newTokenCache(client *OAuthClient, perCaller bool, static []Header, guard *egress.Guard) (*tokenCache, error) {
	endpoint, err := newTokenEndpoint(client, guard)
	if err != nil {
		return nil, err
	}
	grants, err := lru.New[grantKey, *grant](maxCachedTokens)
	return &tokenCache{
		endpoint: endpoint, perCaller: perCaller, static: static, now: time.Now, grants: grants,
		rejections: rate.NewLimiter(2, 20),
	}, err
}

func (t *tokenCache) headersFor(ctx context.Context, caller *auth.Caller, callerToken string) ([]Header, error) {
	var key grantKey
	var subject subjectToken
	if t.perCaller {
		if subject = subjectOf(caller, callerToken); subject.value == "" {
			return nil, ErrNeedsCaller
		}
		key = grantKey{caller.Key, auth.Digest(callerToken)}
	}
	now := t.now()
	if g, ok := t.grants.Get(key); ok && now.Before(g.expires) {
		if !now.Before(g.renewAt) {
			t.startFetch(ctx, key, subject)
		}
		return g.headers, g.err
	}
	g, err := t.startFetch(ctx, key, subject).Wait(ctx)
	if err != nil {
		return nil, fmt.Errorf("waiting for the backend's token endpoint: %w", err)
	}
	return g.headers, g.err
}

// startFetch goes on when the request that caused it ends, since others may be waiting.
func (t *tokenCache) startFetch(ctx context.Context, key grantKey, request subjectToken) *flight.Call[*grant] {
	timeout := minFetchTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = max(timeout, time.Until(deadline))
	}
	subject := subjectToken{strings.Clone(request.value), request.kind}
	return t.fetches.Start(key, func() (*grant, error) {
		old, _ := t.grants.Peek(key)
		if old != nil && t.now().Before(old.renewAt) {
			return old, nil // Another fetch ended while this one was being set up.
		}
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		g := t.fetch(ctx, subject)
		if g.err != nil && old != nil && old.err == nil && g.renewAt.Before(old.expires) {
			g = &grant{headers: old.headers, renewAt: g.renewAt, expires: old.expires}
		}
		t.grants.Add(key, g)
		return g, nil
	})
}

func (t *tokenCache) fetch(ctx context.Context, subject subjectToken) *grant {
	token, lifetime, err := t.endpoint.token(ctx, subject)
	now := t.now()
	if err != nil {
		return &grant{err: err, renewAt: now.Add(retryAfter), expires: now.Add(retryAfter)}
	}
	lifetime = min(lifetime-min(expiryMargin, lifetime/10), maxSharedTokenAge)
	if t.perCaller {
		lifetime = min(lifetime, maxExchangedTokenAge)
	}
	const scheme = "Bearer "
	bearer := Header{Name: headerAuthorization, Value: scheme + token, Secret: true, SecretFrom: len(scheme)}
	return &grant{headers: append([]Header{bearer}, t.static...), renewAt: now.Add(lifetime * 4 / 5), expires: now.Add(lifetime)}
}

func (t *tokenCache) forget(caller *auth.Caller) {
	if t.perCaller && caller == nil || !t.rejections.AllowN(t.now(), 1) {
		return
	}
	for _, key := range t.grants.Keys() {
		if !t.perCaller || key.caller == caller.Key {
			t.grants.Remove(key)
		}
	}
}
