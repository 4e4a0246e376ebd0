package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

const (
	maxDocumentBytes = 512 << 10
	// issuerBytes holds some 1,000 issuers at keySetBytes, the size of the largest key set.
	issuerBytes = 64 << 20
	keySetBytes = 64 << 10
)

// issuerKey includes the namespace, so that no tenant can use up another's budget of fetches.
type issuerKey struct {
	namespace, url, caBundle string
}

func (a *Authenticator) keysOf(namespace string, issuer *v1alpha1.OIDCIssuer) *keySet {
	key, now := issuerKey{namespace, issuer.Issuer, issuer.CABundle}, a.now()
	a.mu.Lock()
	defer a.mu.Unlock()
	entry := a.issuers.get(key, now)
	if entry == nil {
		fetch := func(ctx context.Context) ([]byte, error) { return fetchKeys(ctx, a.guard, key) }
		keys := newKeySet(fetch, slog.With("namespace", namespace, "issuer", key.url), a.now)
		entry = a.issuers.put(tenant{namespace: namespace}, key, keys, keySetBytes+len(key.caBundle), now, now)
	}
	entry.expires = now.Add(keysOutageGrace)
	return entry.value
}

// fetchKeys discovers the key set's address each time, so that the address may change too.
func fetchKeys(ctx context.Context, guard *egress.Guard, issuer issuerKey) ([]byte, error) {
	config, err := egress.TLSConfig(issuer.caBundle)
	if err != nil {
		return nil, err
	}
	client := guard.Client(egress.Issuer, config)
	defer client.CloseIdleConnections()
	keysURL, err := discover(ctx, client, issuer.url)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(issuer.url, "https:") && !strings.HasPrefix(keysURL, "https:") {
		return nil, errors.New("the issuer uses https, and its jwks_uri does not")
	}
	return get(ctx, client, keysURL)
}

// discover tries each place where MCP lets an authorization server describe itself.
func discover(ctx context.Context, client *http.Client, issuer string) (keysURL string, err error) {
	u, err := url.Parse(strings.TrimSuffix(issuer, "/"))
	if err != nil {
		return "", err
	}
	origin, path := u.Scheme+"://"+u.Host, u.EscapedPath()
	var faults []error
	for _, address := range unique([]string{
		origin + path + "/.well-known/openid-configuration",
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
	}) {
		body, err := get(ctx, client, address)
		var described oidc.ProviderConfig
		switch {
		case err != nil:
		case json.Unmarshal(body, &described) != nil || described.JWKSURL == "":
			err = fmt.Errorf("%s names no jwks_uri", address)
		case described.IssuerURL != issuer:
			err = fmt.Errorf("%s describes the issuer %.200q, which must equal the configured one", address, described.IssuerURL)
		default:
			return described.JWKSURL, nil
		}
		faults = append(faults, err)
	}
	return "", errors.Join(faults...)
}

func get(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json, application/jwk-set+json")
	request.Header.Set("Cache-Control", "no-cache")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers with status %d", address, response.StatusCode)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
	if err != nil {
		return nil, fmt.Errorf("reading at most %d bytes of %s: %w", maxDocumentBytes, address, err)
	}
	return body, nil
}
