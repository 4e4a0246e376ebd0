package auth

import (
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	josejson "github.com/go-jose/go-jose/v4/json"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

const serviceAccountPrefix = systemPrefix + "serviceaccount:"

// signatureAlgorithms leaves out "none" and those with a shared secret.
var signatureAlgorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// claimedToken is a JWT that a catalog would accept if what it says is true.
type claimedToken struct {
	raw    string
	signed *jose.JSONWebSignature
	claims jwt.Claims
	// issuer is nil for a ServiceAccount's token.
	issuer *v1alpha1.OIDCIssuer
}

// sort picks the one provider that may see a token, by its unverified claims. Whatever can be refused
// without asking anyone is refused here.
func (c *Config) sort(raw string, now time.Time) (*claimedToken, *Refusal) {
	raw = strings.Clone(raw) // The check outlives the request and its buffers.
	signed, err := jose.ParseSignedCompact(raw, signatureAlgorithms)
	if err != nil {
		return nil, refuseUnknown
	}
	token := &claimedToken{raw: raw, signed: signed}
	if josejson.Unmarshal(signed.UnsafePayloadWithoutVerification(), &token.claims) != nil {
		return nil, refuseUnknown
	}
	var refusal *Refusal
	switch token.issuer, refusal = c.issuerOf(&token.claims); {
	case refusal != nil:
		return nil, refusal
	case token.claims.Expiry == nil:
		return nil, refuseEndless
	case !now.Before(token.claims.Expiry.Time()):
		return nil, refuseExpired
	}
	return token, nil
}

// issuerOf returns neither an issuer nor a refusal for the claims of an acceptable ServiceAccount.
func (c *Config) issuerOf(claims *jwt.Claims) (*v1alpha1.OIDCIssuer, *Refusal) {
	refusal := refuseIssuer
	for i := range c.OIDC {
		if issuer := &c.OIDC[i]; issuer.Issuer == claims.Issuer {
			if overlap(issuer.Audiences, claims.Audience) {
				return issuer, nil
			}
			refusal = refuseAudience
		}
	}
	switch namespace := accountNamespace(claims.Subject); {
	case namespace == "" || len(c.ServiceAccountNamespaces) == 0:
		return nil, refusal
	case !claims.Audience.Contains(c.Audience()):
		return nil, invalid(ReasonWrongAudience, "A ServiceAccount token for this catalog needs the audience "+c.Audience()+".")
	case !slices.Contains(c.ServiceAccountNamespaces, namespace):
		return nil, refuseNamespace
	}
	return nil, nil
}

// accountNamespace returns the namespace in a ServiceAccount's user name, or "" for any other name.
func accountNamespace(user string) string {
	rest, isAccount := strings.CutPrefix(user, serviceAccountPrefix)
	namespace, name, _ := strings.Cut(rest, ":")
	if !isAccount || name == "" {
		return ""
	}
	return namespace
}
