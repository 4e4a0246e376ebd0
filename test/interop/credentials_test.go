package interop

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"k8s.io/client-go/util/cert"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/gateway"
	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

var openCatalog = object("MCPCatalog", "main", "{authentication: {anonymous: true}}")

func backendWithTool(url, more string) string {
	return object("MCPBackend", "server", "{url: %q, %s}", url, more) +
		object("MCPTool", "whoami", "{inputSchema: {type: object}, backendRef: {name: server}}")
}

// witness is a backend that notes who its tool was called as. It answers 401 to the token in revoked.
type witness struct {
	*httptest.Server
	last    atomic.Pointer[http.Request]
	calls   atomic.Int32
	revoked atomic.Pointer[string]
}

func newWitness(t *testing.T) *witness {
	w := &witness{}
	server := mcp.NewServer(&mcp.Implementation{Name: "witness", Version: "1"}, nil)
	addTool(server, &mcp.Tool{Name: "whoami"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, error) {
		w.calls.Add(1)
		return text("noted"), nil
	})
	handler := handlerOf(server, true)
	w.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.last.Store(r.Clone(context.Background()))
		if revoked := w.revoked.Load(); revoked != nil && r.Header.Get("Authorization") == "Bearer "+*revoked {
			rw.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(rw, r)
	}))
	closeAfter(t, w.Server)
	return w
}

// sees calls the tool, and compares the values of a header at the backend.
func (w *witness) sees(t *testing.T, session *mcp.ClientSession, header string, want ...string) {
	t.Helper()
	if got, failed := callText(t, session, "whoami"); failed {
		t.Fatal(got)
	}
	if got := w.last.Load().Header.Values(header); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("%s is %q at the backend, want %q", header, got, want)
	}
}

func callText(t *testing.T, session *mcp.ClientSession, tool string) (text string, failed bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

// sessionOn connects to the catalog "main", with a token unless that is empty.
func sessionOn(t *testing.T, replica *gatewaytest.Replica, token string) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: replica.URL("default", "main")}
	if token != "" {
		transport.HTTPClient = withToken(t, token)
	}
	return connect(t, transport, nil, wire.July2026)
}

// startTokenEndpoint gives out what issue returns. To "" it answers with an error that quotes the request.
func startTokenEndpoint(t *testing.T, issue func(*http.Request) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", wire.MediaJSON)
		answer := map[string]string{"access_token": issue(r), "token_type": "Bearer"}
		if answer["access_token"] == "" {
			w.WriteHeader(http.StatusBadRequest)
			answer = map[string]string{"error": "invalid_grant", "error_description": r.PostForm.Encode()}
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	closeAfter(t, server)
	return server.URL
}

func TestSecretHeaderAndAPIKeyRotate(t *testing.T) {
	server := newWitness(t)
	server.Start()
	manifests := func(key, backendKey string) string {
		return object("MCPCatalog", "main", "{authentication: {apiKeys: [{user: ana, secretRef: {name: ana, key: key}}]}}") +
			backendWithTool(server.URL, "credentials: {headers: [{name: x-api-key, secretRef: {name: backend, key: key}}]}") +
			secret("ana", "key", key) + secret("backend", "key", backendKey)
	}
	replica := gatewaytest.Start(t, manifests("ana-one\n", "first\r\n"))
	session := sessionOn(t, replica, "ana-one")
	server.sees(t, session, "X-Api-Key", "first")
	server.sees(t, session, "Authorization")
	server.sees(t, session, "X-Forwarded-User")

	replica.Apply(manifests("ana-one", "second"))
	server.sees(t, session, "X-Api-Key", "second")

	replica.Apply(manifests("ana-two", "second"))
	if got, failed := callText(t, session, "whoami"); !failed {
		t.Errorf("a replaced key still gives %q", got)
	}
	server.sees(t, sessionOn(t, replica, "ana-two"), "X-Api-Key", "second")
}

func TestClientCredentialsAreKeptRenewedAndRotated(t *testing.T) {
	server := newWitness(t)
	server.Start()
	var issued atomic.Int32
	endpoint := startTokenEndpoint(t, func(r *http.Request) string {
		_, password, _ := r.BasicAuth()
		return fmt.Sprint(password, "-", issued.Add(1))
	})
	manifests := openCatalog + backendWithTool(server.URL,
		fmt.Sprintf("credentials: {clientCredentials: {tokenURL: %q, clientID: toolcat, clientSecretRef: {name: oauth, key: secret}}}", endpoint))
	replica := gatewaytest.Start(t, manifests+secret("oauth", "secret", "old"))
	session := sessionOn(t, replica, "")
	server.sees(t, session, "Authorization", "Bearer old-1")
	server.sees(t, session, "Authorization", "Bearer old-1")

	server.revoked.Store(new("old-1"))
	if got, failed := callText(t, session, "whoami"); !failed || !strings.Contains(got, "401") {
		t.Errorf("want the backend's refusal, since no call is repeated; got %q", got)
	}
	server.sees(t, session, "Authorization", "Bearer old-2")

	replica.Apply(manifests + secret("oauth", "secret", "new"))
	server.sees(t, session, "Authorization", "Bearer new-3")
	if calls := server.calls.Load(); calls != 4 {
		t.Errorf("the tool ran %d times for 4 accepted calls", calls)
	}
}

func TestTokenExchangeIsPerCallerWithNoFallback(t *testing.T) {
	provider, server := startProvider(t), newWitness(t)
	server.Start()
	endpoint := startTokenEndpoint(t, func(r *http.Request) string {
		claims := jwt.MapClaims{}
		if _, _, err := jwt.NewParser().ParseUnverified(r.PostFormValue("subject_token"), claims); err != nil {
			t.Errorf("asked for a token with no caller's JWT: %v", err)
		}
		if claims["sub"] == "eve" {
			return ""
		}
		return fmt.Sprint("for-", claims["sub"])
	})
	replica := gatewaytest.Start(t,
		oidcCatalog(provider, "anonymous: true, apiKeys: [{user: kim, secretRef: {name: kim, key: key}}]")+
			secret("kim", "key", "kims-key")+secret("oauth", "secret", "planted-secret")+
			backendWithTool(server.URL, fmt.Sprintf(
				"credentials: {forwardIdentity: true, tokenExchange: {tokenURL: %q, clientID: toolcat, clientSecretRef: {name: oauth, key: secret}}}", endpoint)),
		func(_ *gateway.Options, o *catalog.Options) { o.TokenExchangeEndpoints = []string{endpoint} })

	claims := claimsFor(provider, "ana")
	claims["groups"] = []string{"analysts", "x,admins", "a\r\nX-Admin: 1"}
	ana := sessionOn(t, replica, sign(t, provider, claims))
	server.sees(t, ana, "Authorization", "Bearer for-ana")
	server.sees(t, sessionOn(t, replica, sign(t, provider, claimsFor(provider, "bo"))), "Authorization", "Bearer for-bo")
	server.sees(t, ana, "X-Forwarded-User", "ana")
	server.sees(t, ana, "X-Forwarded-Groups", "analysts", "x%2Cadmins", "a%0D%0AX-Admin:%201")

	before := server.last.Load()
	for token, want := range map[string]string{sign(t, provider, claimsFor(provider, "eve")): "invalid_grant", "kims-key": "OIDC", "": "OIDC"} {
		got, failed := callText(t, sessionOn(t, replica, token), "whoami")
		if got += replica.Audit(); !failed || !strings.Contains(got, want) || strings.Contains(got, "planted") || strings.Contains(got, "eyJ") {
			t.Errorf("want a failure, audited with %q and no credential, got %q", want, got)
		}
	}
	if server.last.Load() != before {
		t.Error("a call without an exchanged token reached the backend")
	}
	server.sees(t, ana, "Authorization", "Bearer for-ana")
}

func TestPrivateCAAndRotatingClientCertificate(t *testing.T) {
	server := newWitness(t)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	authority := secret("ca", "ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))

	replica := gatewaytest.Start(t, openCatalog+backendWithTool(server.URL, ""))
	session := sessionOn(t, replica, "")
	if got, failed := callText(t, session, "whoami"); !failed || !strings.Contains(got, "certificate") {
		t.Errorf("without the CA, want a failure about the certificate, got %q", got)
	}
	for _, name := range []string{"first", "second"} {
		certificate, key, err := cert.GenerateSelfSignedCertKey(name, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		replica.Apply(openCatalog + authority +
			secret("client", fmt.Sprintf("tls.crt: %q, tls.key", certificate), string(key)) +
			backendWithTool(server.URL, "tls: {caSecretRef: {name: ca, key: ca.crt}, clientCertificateRef: {name: client}}"))
		server.sees(t, session, "Authorization")
		if got := server.last.Load().TLS.PeerCertificates[0].DNSNames[0]; got != name {
			t.Errorf("the backend saw the certificate of %s, want %s", got, name)
		}
	}
}
