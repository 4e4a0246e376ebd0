package auth

import (
	"context"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authenticationv1client "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"k8s.io/client-go/rest"
)

// clusterKeysPath is where the API server publishes the keys that sign ServiceAccount tokens.
const clusterKeysPath = "/openid/v1/jwks"

// Budgets of TokenReviews. Tokens that the cluster has signed draw on that of their own namespace, which
// nobody else can use up. The others are reviewed only while the cluster's keys cannot be read.
var (
	signedRate            = Rate{Limit: 200, Burst: 1000}
	unprovenAddressRate   = Rate{Limit: 10, Burst: 50}
	unprovenNamespaceRate = Rate{Limit: 30, Burst: 150}
	unprovenRate          = Rate{Limit: 100, Burst: 500}
)

// Cluster checks ServiceAccount tokens with an API server.
type Cluster struct {
	reviews  authenticationv1client.TokenReviewInterface
	keys     *keySet
	budgets  *Limiter
	warnings rate.Sometimes
}

// NewCluster returns a Cluster whose user may create TokenReviews and get /openid/v1/jwks.
func NewCluster(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	// One queue for all tokens would let bad ones delay good ones. The budgets take its place.
	config.QPS, config.RateLimiter = -1, nil
	client, err := authenticationv1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	fetch := func(ctx context.Context) ([]byte, error) {
		return client.RESTClient().Get().AbsPath(clusterKeysPath).SetHeader("Accept", "application/jwk-set+json").DoRaw(ctx)
	}
	return &Cluster{
		reviews:  client.TokenReviews(),
		keys:     newKeySet(fetch, slog.With("path", clusterKeysPath), time.Now),
		budgets:  NewLimiter(),
		warnings: rate.Sometimes{Interval: 10 * time.Second},
	}, nil
}

// review asks the API server about a token. The signature only decides whether to ask: the API server
// alone knows whether the token's pod and account still exist.
func (k *Cluster) review(ctx context.Context, c *Config, token *claimedToken, from netip.Addr, wasGood bool) (*Caller, *Refusal) {
	if k == nil {
		return nil, refuseNoCluster
	}
	if refusal := k.admit(ctx, c, token, from, wasGood); refusal != nil {
		return nil, refusal
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	review, err := k.reviews.Create(ctx, &authenticationv1.TokenReview{
		Spec: authenticationv1.TokenReviewSpec{Token: token.raw, Audiences: []string{c.Audience()}},
	}, metav1.CreateOptions{})
	if err != nil {
		k.warnings.Do(func() { slog.Warn("cannot review ServiceAccount tokens", "error", err) })
		return nil, refuseReviewDown
	}
	switch status := review.Status; {
	case !status.Authenticated:
		return nil, refuseReviewed
	case !slices.Contains(status.Audiences, c.Audience()):
		// An authenticator that knows nothing of audiences vouches for the API server's own.
		return nil, refuseAudience
	case !slices.Contains(c.ServiceAccountNamespaces, accountNamespace(status.User.Username)):
		return nil, refuseNamespace
	}
	caller := c.NewCaller(ProviderServiceAccount, review.Status.User.Username)
	caller.Groups = review.Status.User.Groups
	return caller, nil
}

// admit decides whether a token is worth a TokenReview just now.
func (k *Cluster) admit(ctx context.Context, c *Config, token *claimedToken, from netip.Addr, wasGood bool) *Refusal {
	within := func(owner tenant, network netip.Addr, scope string, r Rate) bool {
		return k.budgets.take(owner, bucketKey{scope, owner.namespace, network}, r) == 0
	}
	account := tenant{namespace: accountNamespace(token.claims.Subject)}
	allowed := false
	if wasGood {
		// With a budget of their own, new tokens cannot put off a revocation, nor old ones keep a new one out.
		allowed = within(account, netip.Addr{}, "again", signedRate)
	} else {
		switch k.keys.verify(ctx, token.signed) {
		case signatureBad:
			return refuseSignature
		case signatureGood:
			allowed = within(account, netip.Addr{}, "new", signedRate)
		case keysUnreadable:
			catalog := tenant{namespace: c.Namespace, unproven: true}
			allowed = within(catalog, networkOf(from), "address", unprovenAddressRate) &&
				within(catalog, netip.Addr{}, "namespace", unprovenNamespaceRate) &&
				within(tenant{}, netip.Addr{}, "all", unprovenRate)
		case keyUnconfirmed:
		}
	}
	if !allowed {
		return refuseDeferred
	}
	return nil
}
