package credentials

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

// ErrNeedsCaller is the error of a backend with token exchange for a request that brings no token to exchange.
var ErrNeedsCaller = errors.New("this backend takes a token exchanged for the caller's own, so it needs a caller with an OIDC or ServiceAccount token")

// Source gives the credentials of each request to one backend. It is safe for concurrent use.
type Source struct {
	headers         []Header
	forwardIdentity bool
	tls             *tls.Config
	// tokens is nil without OAuth.
	tokens *tokenCache
}

// New returns a Source that reaches its token endpoint through guard. It does no I/O.
func New(c Config, guard *egress.Guard) (*Source, error) {
	config, err := c.tlsConfig()
	if err != nil {
		return nil, err
	}
	s := &Source{headers: slices.Clip(c.Headers), forwardIdentity: c.ForwardIdentity, tls: config}
	switch {
	case c.TokenExchange != nil:
		s.tokens, err = newTokenCache(c.TokenExchange, true, s.headers, guard)
	case c.ClientCredentials != nil:
		s.tokens, err = newTokenCache(c.ClientCredentials, false, s.headers, guard)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Headers returns the headers of a request for caller, who is nil when toolcat asks for itself.
// A name may be repeated. The slice is shared, and must not be changed. The error is fit for the caller to read.
func (s *Source) Headers(ctx context.Context, caller *auth.Caller, callerToken string) ([]Header, error) {
	headers := s.headers
	if s.tokens != nil {
		var err error
		if headers, err = s.tokens.headersFor(ctx, caller, callerToken); err != nil {
			return nil, err
		}
	}
	if s.forwardIdentity && caller != nil && !caller.Anonymous() {
		return withIdentity(headers, caller), nil
	}
	return headers, nil
}

// Rejected forgets the token that was sent for caller, after the backend has answered 401.
func (s *Source) Rejected(caller *auth.Caller) {
	if s.tokens != nil {
		s.tokens.forget(caller)
	}
}

// TLS returns a configuration for connections to the backend, which is the caller's to change.
func (s *Source) TLS() *tls.Config { return s.tls.Clone() }
