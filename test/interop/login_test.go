package interop

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func startProvider(t *testing.T) *mockoidc.MockOIDC {
	t.Helper()
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Server.Close() })
	return provider
}

// oidcCatalog takes the provider's tokens, whose audience is the client's id.
func oidcCatalog(provider *mockoidc.MockOIDC, more string) string {
	return object("MCPCatalog", "main", "{authentication: {oidc: [{name: corp, issuer: %q, audiences: [%q], scopes: [profile]}], %s}}",
		provider.Issuer(), provider.ClientID, more)
}

func claimsFor(provider *mockoidc.MockOIDC, user string) jwt.MapClaims {
	return jwt.MapClaims{"iss": provider.Issuer(), "aud": provider.ClientID, "sub": user, "exp": time.Now().Add(time.Hour).Unix()}
}

func sign(t *testing.T, provider *mockoidc.MockOIDC, claims jwt.MapClaims) string {
	t.Helper()
	token, err := provider.Keypair.SignJWT(claims)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// browse stands for the person's browser: it visits the provider and reads the redirect back to the client.
func browse(ctx context.Context, args *sdkauth.AuthorizationArgs) (*sdkauth.AuthorizationResult, error) {
	visit, err := http.NewRequestWithContext(ctx, http.MethodGet, args.URL, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(visit)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	back, err := response.Location()
	if err != nil {
		body, _ := io.ReadAll(response.Body)
		return nil, errors.New(string(body))
	}
	return &sdkauth.AuthorizationResult{Code: back.Query().Get("code"), State: back.Query().Get("state")}, nil
}

func TestClientLogsInFromA401(t *testing.T) {
	provider := startProvider(t)
	gateway := gatewaytest.Start(t, oidcCatalog(provider, "")+object("MCPTool", "greet",
		"{inputSchema: {type: object}, access: {users: [ana]}, result: {content: [{type: text, text: welcome}]}}"))
	for _, revision := range []wire.Revision{wire.July2026, wire.November2025} {
		t.Run(string(revision), func(t *testing.T) {
			provider.QueueUser(&mockoidc.MockUser{Subject: "ana"})
			login, err := sdkauth.NewAuthorizationCodeHandler(&sdkauth.AuthorizationCodeHandlerConfig{
				PreregisteredClient: &oauthex.ClientCredentials{
					ClientID: provider.ClientID, ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: provider.ClientSecret},
				},
				RedirectURL:              "http://127.0.0.1/never-visited",
				AuthorizationCodeFetcher: browse,
			})
			if err != nil {
				t.Fatal(err)
			}
			session := connect(t, &mcp.StreamableClientTransport{Endpoint: gateway.URL("default", "main"), OAuthHandler: login}, nil, revision)
			if got, failed := callText(t, session, "greet"); failed || got != "welcome" {
				t.Errorf("got %q, want welcome", got)
			}
		})
	}
	if audit := gateway.Audit(); !strings.Contains(audit, "MissingCredential") || !strings.Contains(audit, "oidc:corp") {
		t.Errorf("want a refusal and then the provider's caller in the audit records:\n%s", audit)
	}
}

func TestBadTokensNeverReachTheBackend(t *testing.T) {
	provider := startProvider(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the backend was reached") }))
	closeAfter(t, server)
	gateway := gatewaytest.Start(t, oidcCatalog(provider, "anonymous: true")+backendWithTool(server.URL, ""))
	with := func(claim string, value any) string {
		claims := claimsFor(provider, "ana")
		claims[claim] = value
		return sign(t, provider, claims)
	}
	good, other := strings.Split(with("sub", "ana"), "."), strings.Split(with("sub", "root"), ".")
	for name, token := range map[string]string{
		"expired":        with("exp", time.Now().Add(-time.Minute).Unix()),
		"wrong audience": with("aud", "another-resource"),
		"wrong issuer":   with("iss", provider.Issuer()+"/other"),
		"system name":    with("sub", "system:admin"),
		"unsigned":       base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + good[1] + ".",
		"altered":        good[0] + "." + other[1] + "." + good[2],
		"no JWT":         "some-key",
	} {
		response, err := withToken(t, token).Post(gateway.URL("default", "main"), wire.MediaJSON,
			strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"whoami"}}`))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		challenges, err := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
		if err != nil || response.StatusCode != http.StatusUnauthorized || len(challenges) != 1 ||
			challenges[0].Params["error"] != "invalid_token" || challenges[0].Params["resource_metadata"] == "" {
			t.Errorf("%s: status %d with challenges %v (%v), want 401 with invalid_token and the metadata", name, response.StatusCode, challenges, err)
		}
	}
	if audit := gateway.Audit(); strings.Contains(audit, "eyJ") || strings.Contains(audit, "some-key") {
		t.Errorf("a token is in the audit records:\n%s", audit)
	}
}
