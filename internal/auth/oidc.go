package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

const maxSubjectBytes = 1024

// verifiedPayload hands go-oidc a payload whose signature a keySet has checked. Its own key set would
// fetch again for every bad token, and never drop a withdrawn key.
type verifiedPayload []byte

func (p verifiedPayload) VerifySignature(context.Context, string) ([]byte, error) { return p, nil }

func (a *Authenticator) verifyOIDC(ctx context.Context, c *Config, token *claimedToken) (*Caller, *Refusal) {
	switch a.keysOf(c.Namespace, token.issuer).verify(ctx, token.signed) {
	case signatureBad:
		return nil, refuseSignature
	case keysUnreadable:
		return nil, refuseIssuerDown
	case keyUnconfirmed:
		return nil, refuseDeferred
	case signatureGood:
	}
	payload := token.signed.UnsafePayloadWithoutVerification()
	verifier := oidc.NewVerifier(token.issuer.Issuer, verifiedPayload(payload), &oidc.Config{
		SkipClientIDCheck:    true, // The audience chose the issuer.
		SupportedSigningAlgs: []string{token.signed.Signatures[0].Header.Algorithm},
		Now:                  a.now,
	})
	if _, err := verifier.Verify(ctx, token.raw); err != nil {
		return nil, invalid(ReasonInvalidClaims, "The token is not valid yet, or a standard claim of it is malformed.")
	}
	// This decoder keeps integers exact, for rules over caller.claims.
	var claims map[string]any
	if kubejson.Unmarshal(payload, &claims) != nil {
		return nil, invalid(ReasonInvalidClaims, "The token's claims cannot be read.")
	}
	caller, err := c.CallerOfClaims(token.issuer, claims)
	if err != nil {
		return nil, invalid(ReasonInvalidClaims, "The token cannot be used: "+err.Error()+".")
	}
	return caller, nil
}

// CallerOfClaims returns the caller that an issuer's token with these claims stands for. It verifies nothing.
func (c *Config) CallerOfClaims(issuer *v1alpha1.OIDCIssuer, claims map[string]any) (*Caller, error) {
	userClaim := cmp.Or(issuer.UserClaim, "sub")
	user, _ := claimAt(claims, userClaim).(string)
	subject, _ := claims["sub"].(string)
	switch verified := claims["email_verified"]; {
	case user == "":
		return nil, fmt.Errorf("its claim %q, which names the user, is missing or is no string", userClaim)
	case max(len(user), len(subject)) > maxSubjectBytes:
		return nil, fmt.Errorf("its user or subject is longer than %d bytes", maxSubjectBytes)
	case isSystemName(issuer.Prefix + user):
		return nil, fmt.Errorf("its claim %q holds a system: name, which only Kubernetes gives out", userClaim)
	case userClaim == "email" && verified != nil && verified != true && verified != "true":
		return nil, fmt.Errorf("its claim %q is not verified", userClaim)
	}

	groups, err := stringsAt(claims, cmp.Or(issuer.GroupsClaim, "groups"))
	if err != nil {
		return nil, err
	}
	for i := range groups {
		groups[i] = issuer.Prefix + groups[i]
	}
	scopesClaim := cmp.Or(issuer.ScopesClaim, "scope")
	if scopesClaim == "scope" && claims[scopesClaim] == nil {
		scopesClaim = "scp" // As Entra ID and Okta call it.
	}
	scopes, err := stringsAt(claims, scopesClaim)
	if err != nil {
		return nil, err
	}

	caller := c.NewCaller(ProviderOIDCPrefix+issuer.Name, cmp.Or(subject, user))
	caller.User = issuer.Prefix + user
	caller.Groups = slices.DeleteFunc(groups, isSystemName)
	caller.Scopes = strings.Fields(strings.Join(scopes, " "))
	caller.Claims = claims
	return caller, nil
}

// claimAt returns the claim of that very name, or else the one that the name reaches as a dotted path.
func claimAt(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	outer, rest, dotted := strings.Cut(name, ".")
	if inner, ok := claims[outer].(map[string]any); ok && dotted {
		return claimAt(inner, rest)
	}
	return nil
}

// stringsAt reads a claim that is absent, one string or a list of strings.
func stringsAt(claims map[string]any, name string) ([]string, error) {
	value := claimAt(claims, name)
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	var texts []string
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			return nil, fmt.Errorf("its claim %q is neither a string nor a list of strings", name)
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts, nil
}
