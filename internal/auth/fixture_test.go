package auth

import (
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

var someAddress = netip.MustParseAddr("192.0.2.1")

type claims = map[string]any

// clock moves only when told to.
type clock struct {
	start   time.Time
	elapsed atomic.Int64
}

func newClock() *clock                   { return &clock{start: time.Now()} }
func (c *clock) now() time.Time          { return c.start.Add(time.Duration(c.elapsed.Load())) }
func (c *clock) advance(d time.Duration) { c.elapsed.Add(int64(d)) }

func newKey(id string) *jose.JSONWebKey {
	_, private, _ := ed25519.GenerateKey(nil)
	return &jose.JSONWebKey{Key: private, KeyID: id}
}

// signed returns a JWT with the claims of each map in turn. A nil value removes a claim.
func signed(t testing.TB, key *jose.JSONWebKey, layers ...claims) string {
	t.Helper()
	all := claims{"exp": time.Now().Add(24 * time.Hour).Unix()}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, nil)
	if err != nil {
		t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(all).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// testIssuer is an issuer over TLS, at the path /realm.
type testIssuer struct {
	*httptest.Server
	key           atomic.Pointer[jose.JSONWebKey]
	down          atomic.Bool
	requests      atomic.Int32
	discoveryPath string
}

func startIssuer(t testing.TB) *testIssuer {
	i := &testIssuer{discoveryPath: "/realm/.well-known/openid-configuration"}
	i.key.Store(newKey("first"))
	i.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.requests.Add(1)
		switch {
		case i.down.Load():
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == i.discoveryPath:
			_ = json.NewEncoder(w).Encode(claims{"issuer": i.URL + "/realm", "jwks_uri": i.URL + "/keys"})
		case r.URL.Path == "/keys":
			_ = json.NewEncoder(w).Encode(claims{"keys": []any{claims{"kty": "future"}, i.key.Load().Public()}})
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(i.Close)
	return i
}

func (i *testIssuer) spec() v1alpha1.OIDCIssuer {
	return v1alpha1.OIDCIssuer{
		Name: "corp", Issuer: i.URL + "/realm", Audiences: []string{"other", "mcp"},
		CABundle: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw})),
	}
}

func (i *testIssuer) claims() claims {
	return claims{"iss": i.URL + "/realm", "aud": "mcp", "sub": "ana"}
}

func (i *testIssuer) token(t testing.TB, more claims) string {
	return signed(t, i.key.Load(), i.claims(), more)
}

func catalogOf(issuers ...v1alpha1.OIDCIssuer) *Config {
	return &Config{Namespace: "shop", Name: "main", OIDC: issuers, ServiceAccountNamespaces: []string{"shop", "agents"}}
}

type fixture struct {
	*Authenticator
	*clock
	t testing.TB
}

func newFixture(t testing.TB, cluster *Cluster) fixture {
	f := fixture{NewAuthenticator(egress.NewGuard(egress.AllowLocal()), cluster), newClock(), t}
	f.Authenticator.now = f.clock.now
	if cluster != nil {
		cluster.keys.now, cluster.budgets.now = f.clock.now, f.clock.now
	}
	return f
}

func (f fixture) send(c *Config, token string) (*Caller, *Refusal) {
	return f.Authenticate(f.t.Context(), c, []string{"Bearer " + token}, someAddress)
}

func (f fixture) accepts(c *Config, token string) *Caller {
	f.t.Helper()
	caller, refusal := f.send(c, token)
	if refusal != nil {
		f.t.Fatalf("refused: %+v", *refusal)
	}
	return caller
}

func (f fixture) refuses(c *Config, token string, status int, reason string) {
	f.t.Helper()
	if caller, refusal := f.send(c, token); caller != nil || refusal.Status != status || refusal.Reason != reason {
		f.t.Errorf("got %+v, %+v; want %d %s", caller, refusal, status, reason)
	}
}
