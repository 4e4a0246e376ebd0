package auth

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-jose/go-jose/v4"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/rest"

	"github.com/toolcat-dev/toolcat/internal/testenv"
)

func clusterAt(t *testing.T, config *rest.Config) *Cluster {
	t.Helper()
	cluster, err := NewCluster(config)
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

func TestServiceAccountsOnARealAPIServer(t *testing.T) {
	env := testenv.New(t)
	kubectl := func(args string) string {
		t.Helper()
		output, err := env.Kubectl("", strings.Fields(args)...)
		if err != nil {
			t.Fatal(err, output)
		}
		return strings.TrimSpace(output)
	}
	kubectl("create namespace shop")
	kubectl("-n shop create serviceaccount agent")
	mint := func(audience string) string {
		return kubectl("-n shop create token agent --duration 2h --audience " + audience)
	}
	token, unseen, f, config := mint("toolcat/shop/main"), mint("toolcat/shop/main"), newFixture(t, clusterAt(t, env.Config)), catalogOf()

	caller := f.accepts(config, token)
	if caller.Key != "shop/main/serviceaccount/system:serviceaccount:shop:agent" || !slices.Contains(caller.Groups, "system:serviceaccounts:shop") {
		t.Errorf("got %+v", caller)
	}
	f.refuses(config, mint("toolcat/shop/other"), 401, ReasonWrongAudience)
	f.refuses(&Config{Namespace: "shop", Name: "main", ServiceAccountNamespaces: []string{"agents"}}, token, 401, ReasonWrongNamespace)
	f.refuses(&Config{Namespace: "shop", Name: "main", Anonymous: true}, token, 401, ReasonWrongIssuer)
	f.refuses(config, signed(t, newKey("forged"), accountClaims("shop", 0)), 401, ReasonBadSignature)

	kubectl("-n shop delete serviceaccount agent")
	testenv.Eventually(t, func() error {
		f.advance(trustFor)
		if _, refusal := f.send(config, unseen); refusal != refuseReviewed {
			return fmt.Errorf("the token of a deleted account gives %+v", refusal)
		}
		return nil
	})
}

func accountClaims(namespace string, serial int) claims {
	return claims{"sub": serviceAccountPrefix + namespace + ":agent", "aud": "toolcat/shop/main", "jti": fmt.Sprint(serial)}
}

// countingAPIServer answers every TokenReview with status, or fails while that is nil.
type countingAPIServer struct {
	key     *jose.JSONWebKey
	status  atomic.Pointer[authenticationv1.TokenReviewStatus]
	reviews atomic.Int32
}

var (
	goodReview = authenticationv1.TokenReviewStatus{
		Authenticated: true, Audiences: []string{"toolcat/shop/main"}, User: authenticationv1.UserInfo{Username: serviceAccountPrefix + "shop:agent"},
	}
	badReview authenticationv1.TokenReviewStatus
)

func startAPIServer(t *testing.T, publishesKeys bool) (*countingAPIServer, fixture) {
	api := &countingAPIServer{key: newKey("cluster")}
	api.status.Store(&goodReview)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch status := api.status.Load(); {
		case status == nil:
			w.WriteHeader(http.StatusInternalServerError)
		case r.URL.Path != clusterKeysPath:
			api.reviews.Add(1)
			_ = json.NewEncoder(w).Encode(authenticationv1.TokenReview{Status: *status})
		case publishesKeys:
			_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{api.key.Public()}})
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	return api, newFixture(t, clusterAt(t, &rest.Config{Host: server.URL}))
}

func (api *countingAPIServer) wantReviews(t *testing.T, want int) {
	t.Helper()
	if got := int(api.reviews.Swap(0)); got != want {
		t.Errorf("%d TokenReviews, want %d", got, want)
	}
}

func TestOneReviewServesConcurrentRequests(t *testing.T) {
	api, f := startAPIServer(t, true)
	config, token := catalogOf(), signed(t, api.key, accountClaims("shop", 0))
	var requests sync.WaitGroup
	for range 500 {
		requests.Go(func() {
			if _, refusal := f.send(config, token); refusal != nil {
				t.Error(refusal)
			}
		})
	}
	requests.Wait()
	api.wantReviews(t, 1)
}

func TestOnlyTheClustersOwnTokensAreReviewed(t *testing.T) {
	api, f := startAPIServer(t, true)
	issuer := startIssuer(t)
	config := catalogOf(issuer.spec())
	config.APIKeys = []APIKey{{User: "kim", Digest: Digest("kims-key")}}
	f.accepts(config, "kims-key")
	f.accepts(config, issuer.token(t, nil))
	bad := []string{"mistyped-key", issuer.token(t, claims{"iss": "elsewhere"}), issuer.token(t, claims{"aud": "toolcat/shop/main"}),
		signed(t, api.key, accountClaims("outsiders", 0)), signed(t, api.key, accountClaims("shop", 0), claims{"aud": "the-api-server"})}
	for i := range 200 {
		bad = append(bad, signed(t, newKey([]string{"cluster", "other"}[i%2]), accountClaims("shop", i)))
	}
	for _, token := range bad {
		if caller, _ := f.send(config, token); caller != nil {
			t.Fatalf("accepted %+v", caller)
		}
	}
	api.wantReviews(t, 0)
	f.accepts(config, signed(t, api.key, accountClaims("shop", 0)))
}

func TestRevokedTokensUseUpOnlyTheirNamespacesBudget(t *testing.T) {
	api, f := startAPIServer(t, true)
	config, inUse := catalogOf(), signed(t, api.key, accountClaims("agents", -1))
	f.accepts(config, inUse)
	api.wantReviews(t, 1)
	f.advance(trustFor)
	api.status.Store(&badReview)
	for i := range signedRate.Burst + 50 {
		_, _ = f.send(config, signed(t, api.key, accountClaims("agents", i)))
	}
	api.wantReviews(t, signedRate.Burst)
	f.refuses(config, inUse, 401, ReasonTokenRejected)
	api.status.Store(&goodReview)
	f.accepts(config, signed(t, api.key, accountClaims("shop", 0)))
}

func TestReviewsAreBoundedWithoutTheClustersKeys(t *testing.T) {
	api, f := startAPIServer(t, false)
	config := catalogOf()
	api.status.Store(&badReview)
	for i := range 200 {
		token := signed(t, newKey("forged"), accountClaims("shop", i))
		_, _ = f.Authenticate(t.Context(), config, []string{"Bearer " + token}, netip.MustParseAddr("192.0.2.66"))
	}
	api.wantReviews(t, unprovenAddressRate.Burst)
	api.status.Store(&goodReview)
	f.accepts(config, signed(t, api.key, accountClaims("shop", 0)))
}

func TestTheReviewsAnswerIsChecked(t *testing.T) {
	api, f := startAPIServer(t, true)
	noAudience, otherUser := goodReview, goodReview
	noAudience.Audiences, otherUser.User.Username = nil, "admin"
	api.status.Store(&noAudience)
	f.refuses(catalogOf(), signed(t, api.key, accountClaims("shop", 1)), 401, ReasonWrongAudience)
	api.status.Store(&otherUser)
	f.refuses(catalogOf(), signed(t, api.key, accountClaims("shop", 2)), 401, ReasonWrongNamespace)
}

func TestRevocationAndOutage(t *testing.T) {
	api, f := startAPIServer(t, true)
	config := catalogOf()
	known, revoked, unseen := signed(t, api.key, accountClaims("shop", 1)), signed(t, api.key, accountClaims("shop", 2)), signed(t, api.key, accountClaims("shop", 3))
	f.accepts(config, known)
	f.accepts(config, revoked)
	api.status.Store(&badReview)
	f.advance(trustFor)
	f.refuses(config, revoked, 401, ReasonTokenRejected)

	api.status.Store(nil)
	for range 4 {
		f.advance(outageGrace / 5)
		f.accepts(config, known)
		f.refuses(config, revoked, 503, ReasonReviewUnavailable)
		f.refuses(config, unseen, 503, ReasonReviewUnavailable)
	}
	f.advance(outageGrace / 5)
	f.refuses(config, known, 503, ReasonReviewUnavailable)
	api.status.Store(&goodReview)
	f.accepts(config, known)
}
