package auth

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

func TestAuthorizationHeader(t *testing.T) {
	f := newFixture(t, nil)
	config := &Config{Namespace: "shop", Name: "main", Anonymous: true, APIKeys: []APIKey{
		{User: "kim", Groups: []string{"ops"}, Digest: Digest("key")}, {User: "a", Digest: Digest("shared")}, {User: "b", Digest: Digest("shared")},
	}}
	for _, c := range []struct {
		header []string
		want   string
	}{
		{nil, "shop/main/anonymous/[]"},
		{[]string{"Bearer key"}, "shop/main/apikey/kim[ops]"},
		{[]string{"bEARER   key"}, "shop/main/apikey/kim[ops]"},
		{[]string{"Bearer Key"}, ReasonUnknownCredential},
		{[]string{"Bearer shared"}, ReasonAmbiguousKey},
		{[]string{"Bearer key", "Bearer key"}, ReasonMalformedCredential},
		{[]string{"Basic key"}, ReasonMalformedCredential},
		{[]string{"Bearer"}, ReasonMalformedCredential},
		{[]string{""}, ReasonMalformedCredential},
		{[]string{"Bearer " + strings.Repeat("x", maxTokenBytes+1)}, ReasonMalformedCredential},
	} {
		var got string
		if caller, refusal := f.Authenticate(t.Context(), config, c.header, someAddress); caller != nil {
			got = fmt.Sprint(caller.Key, caller.Groups)
		} else {
			got = refusal.Reason
		}
		if got != c.want {
			t.Errorf("%.40q: got %s, want %s", c.header, got, c.want)
		}
	}
	if _, refusal := f.Authenticate(t.Context(), catalogOf(), nil, someAddress); refusal.Status != 401 || refusal.Code != "" {
		t.Errorf("with no credential got %+v, want 401 without an error code", refusal)
	}
}

func TestKeyDigest(t *testing.T) {
	if got, err := KeyDigest([]byte("\uFEFF key\r\n")); err != nil || got != Digest("key") {
		t.Errorf("a key as an editor saves it: %v", err)
	}
	for _, bad := range []string{" \n", "two planted words", "planted\nlines", "plantéd"} {
		if _, err := KeyDigest([]byte(bad)); err == nil || strings.Contains(err.Error(), "plant") {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func TestChallengeAndMetadata(t *testing.T) {
	const url, metadata = "https://mcp.test/mcp/shop/main", `resource_metadata="https://mcp.test/.well-known/oauth-protected-resource/mcp/shop/main"`
	config := catalogOf(v1alpha1.OIDCIssuer{Issuer: "https://a.test", Scopes: []v1alpha1.Scope{"read"}},
		v1alpha1.OIDCIssuer{Issuer: "https://b.test", Scopes: []v1alpha1.Scope{"read", "b"}})
	for _, c := range [][2]string{
		{catalogOf().Challenge(url, "", nil), `Bearer realm="toolcat/shop/main"`},
		{string(catalogOf().Metadata(url)), ""},
		{config.Challenge(url, "", nil), `Bearer realm="toolcat/shop/main", ` + metadata + `, scope="read"`},
		{config.Challenge(url+"/", CodeInsufficientScope, []string{"write", "read"}), `Bearer realm="toolcat/shop/main", error="insufficient_scope", ` + metadata + `, scope="read write"`},
		{catalogOf().Challenge(url, "", []string{"a\",x=\"\\\r\n"}), `Bearer realm="toolcat/shop/main", scope="a\",x=\"\\"`},
		{string(config.Metadata(url)), `{"resource":"` + url + `","resource_name":"shop/main","authorization_servers":["https://a.test","https://b.test"],"scopes_supported":["read","b"],"bearer_methods_supported":["header"]}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}

func TestCheckAuthentication(t *testing.T) {
	key := v1alpha1.SecretKeyRef{Name: "keys", Key: "a"}
	var got []string
	for _, fault := range CheckAuthentication(&v1alpha1.Authentication{
		ServiceAccounts: &v1alpha1.ServiceAccounts{Namespaces: []string{"shop", "*"}},
		OIDC: []v1alpha1.OIDCIssuer{
			{Issuer: "https://a.test", Prefix: "a:", Audiences: []string{"x"}},
			{Issuer: "https://a.test", Prefix: "a:b:", Audiences: []string{"x"}},
			{Issuer: "https://10.0.0.1", Prefix: "system:", CABundle: "LS0t", Scopes: []v1alpha1.Scope{"offline_access"}},
			{Issuer: "https://d.test/.well-known/openid-configuration", Prefix: "d:"},
		},
		APIKeys: []v1alpha1.APIKey{{User: "a", SecretRef: key}, {User: "system:b", Groups: []string{"system:masters"}, SecretRef: key}},
	}, egress.Policy{}) {
		got = append(got, strings.TrimPrefix(fault.Field, "spec.authentication."))
	}
	want := "serviceAccounts.namespaces[1] oidc[1].prefix oidc[1].audiences oidc[2].issuer oidc[2].caBundle oidc[2].prefix oidc[2].scopes[0] " +
		"oidc[3].issuer apiKeys[1].user apiKeys[1].groups[0] apiKeys[1].secretRef"
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

// knownCredentials returns requests that the fixture has seen once, by the name of their kind.
func knownCredentials(t testing.TB) map[string]func() {
	issuer, f, limiter := startIssuer(t), newFixture(t, nil), NewLimiter()
	config := catalogOf(issuer.spec())
	config.Anonymous, config.APIKeys = true, []APIKey{{User: "kim", Digest: Digest("kims-key")}}
	requests := map[string]func(){}
	for name, header := range map[string][]string{
		"anonymous": nil, "key": {"Bearer kims-key"}, "jwt": {"Bearer " + issuer.token(t, claims{"padding": strings.Repeat("x", 500)})},
	} {
		requests[name] = func() {
			caller, refusal := f.Authenticate(t.Context(), config, header, someAddress)
			if refusal != nil || limiter.Allow("calls", caller, someAddress, Rate{Limit: 1e9, Burst: 1e9}) != 0 {
				t.Fatal("refused", refusal)
			}
		}
		requests[name]()
	}
	return requests
}

func TestKnownCredentialsAllocateNothing(t *testing.T) {
	for name, request := range knownCredentials(t) {
		if allocations := testing.AllocsPerRun(200, request); allocations != 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

func BenchmarkAuthenticateAndLimit(b *testing.B) {
	for name, request := range knownCredentials(b) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				request()
			}
		})
	}
}

func FuzzAuthorization(f *testing.F) {
	f.Add("Bearer " + signed(f, newKey("k"), accountClaims("shop", 0)))
	f.Add("Bearer e30.e30.")
	config := catalogOf()
	f.Fuzz(func(t *testing.T, header string) {
		if caller, refusal := newFixture(t, nil).Authenticate(t.Context(), config, []string{header}, someAddress); caller != nil || refusal.Status != 401 {
			t.Errorf("got %+v, %+v", caller, refusal)
		}
	})
}
