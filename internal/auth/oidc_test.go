package auth

import (
	"context"
	"fmt"
	"net"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/toolcat-dev/toolcat/internal/egress"
)

func TestClaimsBecomeACaller(t *testing.T) {
	issuer, f := startIssuer(t), newFixture(t, nil)
	caller := f.accepts(catalogOf(issuer.spec()), issuer.token(t, claims{
		"groups": []string{"analysts", "system:masters"}, "scope": "read  write", "tenant": int64(9007199254740993),
	}))
	want := &Caller{Key: "shop/main/oidc:corp/ana", Provider: "oidc:corp", User: "ana", Groups: []string{"analysts"}, Scopes: []string{"read", "write"}, Claims: caller.Claims}
	if !reflect.DeepEqual(caller, want) || caller.Claims["tenant"] != int64(9007199254740993) {
		t.Errorf("got %+v, want %+v and an exact tenant", caller, want)
	}

	spec := issuer.spec()
	spec.Prefix, spec.UserClaim, spec.GroupsClaim = "corp:", "https://claims.test/name", "realm_access.roles"
	token := issuer.token(t, claims{spec.UserClaim: "Ana B", "realm_access": claims{"roles": "admin"}, "scp": []string{"read"}, "rights": "all"})
	if got := f.accepts(catalogOf(spec), token); fmt.Sprint(got.Key, " ", got.User, got.Groups, got.Scopes) != "shop/main/oidc:corp/ana corp:Ana B[corp:admin] [read]" {
		t.Errorf("got %+v", got)
	}
	spec.ScopesClaim = "rights"
	if got := f.accepts(catalogOf(spec), token); fmt.Sprint(got.Scopes) != "[all]" {
		t.Errorf("got %+v", got)
	}
}

func TestBadTokens(t *testing.T) {
	issuer, f := startIssuer(t), newFixture(t, nil)
	config := catalogOf(issuer.spec())
	for reason, all := range map[string][]claims{
		ReasonTokenExpired:  {{"exp": time.Now().Add(-time.Minute).Unix()}},
		ReasonWrongAudience: {{"aud": "mcp2"}, {"aud": nil}},
		ReasonWrongIssuer:   {{"iss": issuer.URL + "/realm/"}, {"iss": nil}},
		ReasonInvalidClaims: {{"exp": nil}, {"nbf": time.Now().Add(time.Hour).Unix()}, {"sub": nil}, {"sub": "system:serviceaccount:shop:agent"}, {"groups": []int{1}}},
	} {
		for _, more := range all {
			f.refuses(config, issuer.token(t, more), 401, reason)
		}
	}
	f.refuses(config, signed(t, newKey("first"), issuer.claims()), 401, ReasonBadSignature)
	f.refuses(config, signed(t, newKey("unknown"), issuer.claims()), 401, ReasonBadSignature)

	shared, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: make([]byte, 32)}, nil)
	token, _ := jwt.Signed(shared).Claims(issuer.claims()).Serialize()
	f.refuses(config, token, 401, ReasonUnknownCredential)

	spec := issuer.spec()
	spec.UserClaim = "email"
	f.refuses(catalogOf(spec), issuer.token(t, claims{"email": "a@b.test", "email_verified": false}), 401, ReasonInvalidClaims)
	spec.UserClaim, spec.Prefix = "sub", "sys"
	f.refuses(catalogOf(spec), issuer.token(t, claims{"sub": "tem:admin"}), 401, ReasonInvalidClaims)
}

func TestAVerdictEndsWithItsTokenOrItsRules(t *testing.T) {
	issuer, f := startIssuer(t), newFixture(t, nil)
	config, token := catalogOf(issuer.spec()), issuer.token(t, claims{"exp": f.start.Add(3 * time.Second).Unix()})
	if f.accepts(config, token) != f.accepts(catalogOf(issuer.spec()), token) {
		t.Error("an equal Config does not share the verdict")
	}
	narrowed := issuer.spec()
	narrowed.Audiences = []string{"other"}
	f.refuses(catalogOf(narrowed), token, 401, ReasonWrongAudience)
	f.advance(4 * time.Second)
	f.refuses(config, token, 401, ReasonTokenExpired)
}

func TestKeysRotate(t *testing.T) {
	issuer, f := startIssuer(t), newFixture(t, nil)
	config, old := catalogOf(issuer.spec()), issuer.token(t, nil)
	f.accepts(config, old)
	issuer.key.Store(newKey("second"))
	second := issuer.token(t, nil)
	f.accepts(config, second)
	f.advance(trustFor)
	f.refuses(config, old, 401, ReasonBadSignature)

	issuer.key.Store(newKey("withdrawn unnoticed"))
	f.advance(keysTrustFor)
	f.refuses(config, second, 401, ReasonBadSignature)
}

func TestForgedTokensCannotFloodAnIssuerOrLockOthersOut(t *testing.T) {
	issuer, f := startIssuer(t), newFixture(t, nil)
	config := catalogOf(issuer.spec())
	for i := range 200 {
		if caller, _ := f.send(config, signed(t, newKey(fmt.Sprint(i)), issuer.claims())); caller != nil {
			t.Fatal("a forged token was accepted")
		}
	}
	if got := issuer.requests.Load(); got != 2*refetchBurst {
		t.Errorf("the issuer got %d requests, want %d", got, 2*refetchBurst)
	}
	f.accepts(config, issuer.token(t, nil))

	issuer.key.Store(newKey("second"))
	rotated, otherTenant := issuer.token(t, nil), catalogOf(issuer.spec())
	otherTenant.Namespace = "billing"
	f.accepts(otherTenant, rotated)
	f.refuses(config, rotated, 503, ReasonCheckDeferred)
	f.advance(refetchInterval)
	f.accepts(config, rotated)
}

func TestOneTenantsTokensDisplaceOnlyTheirOwn(t *testing.T) {
	issuer, f := startIssuer(t), newFixture(t, nil)
	f.verdicts.capacity = 1 << 20
	config, flooded, token := catalogOf(issuer.spec()), catalogOf(issuer.spec()), issuer.token(t, nil)
	flooded.Namespace = "flood"
	caller := f.accepts(config, token)
	for i := range 20 {
		f.accepts(flooded, issuer.token(t, claims{"sub": fmt.Sprint(i), "bulk": slices.Repeat([]claims{{"": 0}}, 1000)}))
	}
	if remembered := len(f.verdicts.entries); f.accepts(config, token) != caller || remembered > 4 {
		t.Errorf("want the other tenant's verdict among at most 4; there are %d", remembered)
	}
}

func TestIssuerOutage(t *testing.T) {
	issuer, f := startIssuer(t), newFixture(t, nil)
	config := catalogOf(issuer.spec())
	issuer.down.Store(true)
	f.refuses(config, issuer.token(t, nil), 503, ReasonIssuerUnavailable)
	issuer.down.Store(false)
	f.accepts(config, issuer.token(t, nil))

	issuer.down.Store(true)
	f.advance(keysOutageGrace / 2)
	f.accepts(config, issuer.token(t, claims{"sub": "new"}))
	f.refuses(config, signed(t, newKey("unknown"), issuer.claims()), 503, ReasonIssuerUnavailable)
	f.advance(keysOutageGrace / 2)
	f.refuses(config, issuer.token(t, nil), 503, ReasonIssuerUnavailable)
}

func TestDiscovery(t *testing.T) {
	issuer := startIssuer(t)
	issuer.discoveryPath = "/.well-known/oauth-authorization-server/realm"
	newFixture(t, nil).accepts(catalogOf(issuer.spec()), issuer.token(t, nil))

	untrusted, misnamed := issuer.spec(), issuer.spec()
	untrusted.CABundle = ""
	newFixture(t, nil).refuses(catalogOf(untrusted), issuer.token(t, nil), 503, ReasonIssuerUnavailable)
	misnamed.Issuer += "/"
	newFixture(t, nil).refuses(catalogOf(misnamed), issuer.token(t, claims{"iss": misnamed.Issuer}), 503, ReasonIssuerUnavailable)

	guarded, network := newFixture(t, nil), &closedNetwork{}
	guarded.guard = egress.NewGuardOn(egress.Policy{}, network)
	guarded.refuses(catalogOf(issuer.spec()), issuer.token(t, nil), 503, ReasonIssuerUnavailable)
	if network.dialled.Load() {
		t.Error("the issuer's loopback address was dialled without an opening")
	}
}

// closedNetwork opens no socket. It cannot resolve, which an address does not need.
type closedNetwork struct {
	egress.Network
	dialled atomic.Bool
}

func (n *closedNetwork) DialContext(context.Context, string, string) (net.Conn, error) {
	n.dialled.Store(true)
	return nil, net.ErrClosed
}
