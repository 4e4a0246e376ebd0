package credentials

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

// Identifiers of RFC 8693.
//
//nolint:gosec // Names, not credentials.
const (
	grantTokenExchange = "urn:ietf:params:oauth:grant-type:token-exchange"
	typeAccessToken    = "urn:ietf:params:oauth:token-type:access_token"
	typeJWT            = "urn:ietf:params:oauth:token-type:jwt"
)

// assumedLifetime is that of a token whose endpoint states none.
const assumedLifetime = 5 * time.Minute

// standardErrors are the only words of a token endpoint that are repeated: its free text may quote what it was sent.
var standardErrors = []string{
	"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type",
	"invalid_scope", "invalid_target", "access_denied", "server_error", "temporarily_unavailable",
}

// subjectToken is a caller's token to exchange. The zero value asks for toolcat's own.
type subjectToken struct {
	value, kind string
}

// subjectOf returns the zero value for an API key too, which means nothing to an authorization server.
func subjectOf(caller *auth.Caller, token string) subjectToken {
	switch {
	case caller == nil:
	case caller.Provider == auth.ProviderServiceAccount:
		return subjectToken{token, typeJWT}
	case strings.HasPrefix(caller.Provider, auth.ProviderOIDCPrefix):
		return subjectToken{token, typeAccessToken}
	}
	return subjectToken{}
}

type tokenEndpoint struct {
	client *OAuthClient
	http   *http.Client
}

func newTokenEndpoint(client *OAuthClient, guard *egress.Guard) (*tokenEndpoint, error) {
	config, err := egress.TLSConfig(client.CABundle)
	if err != nil {
		return nil, err
	}
	return &tokenEndpoint{client: client, http: guard.Client(egress.TokenEndpoint, config)}, nil
}

func (e *tokenEndpoint) token(ctx context.Context, subject subjectToken) (string, time.Duration, error) {
	request := clientcredentials.Config{
		ClientID: e.client.ClientID, ClientSecret: e.client.ClientSecret, TokenURL: e.client.TokenURL,
		EndpointParams: e.parameters(subject),
	}
	for _, scope := range e.client.Scopes {
		request.Scopes = append(request.Scopes, string(scope))
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, e.http))
	switch {
	case err != nil:
		return "", 0, describe(err)
	case token.Type() != "Bearer" || !auth.IsToken(token.AccessToken) || len(token.AccessToken) > maxValueBytes:
		return "", 0, errors.New("the backend's token endpoint gave something other than a bearer token")
	case token.AccessToken == subject.value:
		return "", 0, errors.New("the backend's token endpoint gave back the caller's own token, which is never sent to a backend")
	case token.Expiry.IsZero():
		return token.AccessToken, assumedLifetime, nil
	}
	return token.AccessToken, time.Until(token.Expiry), nil
}

func (e *tokenEndpoint) parameters(subject subjectToken) url.Values {
	parameters := url.Values{}
	if e.client.Audience != "" {
		parameters.Set("audience", e.client.Audience)
	}
	if e.client.Resource != "" {
		parameters.Set("resource", e.client.Resource)
	}
	if subject.value != "" {
		parameters.Set("grant_type", grantTokenExchange)
		parameters.Set("subject_token", subject.value)
		parameters.Set("subject_token_type", subject.kind)
		parameters.Set("requested_token_type", typeAccessToken)
	}
	return parameters
}

// describe names the kind of a failure, in words that hold nothing which the endpoint sent.
func describe(err error) error {
	const endpoint = "the backend's token endpoint"
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if slices.Contains(standardErrors, answer.ErrorCode) {
			return fmt.Errorf("%s refused with %s (status %d)", endpoint, answer.ErrorCode, answer.Response.StatusCode)
		}
		return fmt.Errorf("%s refused with status %d", endpoint, answer.Response.StatusCode)
	}
	failure, ok := errors.AsType[*url.Error](err)
	if !ok {
		return errors.New(endpoint + " gave an answer without a token")
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[*net.OpError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, egress.ErrRefused):
		return fmt.Errorf("%s cannot be used: %w", endpoint, failure.Err)
	case untrusted:
		return errors.New(endpoint + " has a certificate that is not trusted")
	case failure.Timeout():
		return errors.New(endpoint + " did not answer in time")
	case unreachable || unresolved:
		return errors.New(endpoint + " cannot be reached")
	}
	return errors.New(endpoint + " redirects elsewhere, or gave no valid HTTP answer")
}
