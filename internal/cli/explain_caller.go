package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/catalog"
)

// callerFlags describe a caller without their credential.
type callerFlags struct {
	user, claims, issuer string
	groups, scopes       []string
}

func (f *callerFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.user, "user", "", "the caller's name; an API key's user or a ServiceAccount brings its groups along")
	flags.StringSliceVar(&f.groups, "group", nil, "the caller's groups, as rules see them")
	flags.StringSliceVar(&f.scopes, "scope", nil, "the scopes of the caller's token")
	flags.StringVar(&f.claims, "claims", "", "the claims of the caller's token in JSON; they give the user, groups and scopes as the issuer's settings say")
	flags.StringVar(&f.issuer, "issuer", "", "the name of the token's OIDC issuer, where the catalog has several")
}

// resolve returns the caller as the catalog's authentication would make them, and whether it would let them in.
func (f *callerFlags) resolve(config *auth.Config, spec *v1alpha1.Authentication) (*auth.Caller, catalog.Gate, error) {
	given, err := jsonObjectFlag("claims", f.claims)
	if err != nil {
		return nil, catalog.Gate{}, err
	}
	claims, _ := given.Tree().(map[string]any)
	issuer, err := f.findIssuer(config.OIDC, given.Get("iss").Text())
	if err != nil {
		return nil, catalog.Gate{}, err
	}
	keys := cmp.Or(spec, &v1alpha1.Authentication{}).APIKeys
	key := slices.IndexFunc(keys, func(key v1alpha1.APIKey) bool { return key.User == f.user })
	accountNamespace, _, notAccount := serviceaccount.SplitUsername(f.user)

	caller, gate := config.NewCaller("", f.user), catalog.Gate{Name: "authentication", Passed: true}
	switch {
	case f.user+f.claims+f.issuer == "" && len(f.groups)+len(f.scopes) == 0:
		caller.Provider, gate.Detail = auth.ProviderAnonymous, "anonymous callers are let in"
		if !config.Anonymous {
			gate.Passed, gate.Detail = false, "anonymous callers get 401; describe a caller with --user, --group or --claims"
		}
	case notAccount == nil:
		caller.Provider, caller.Groups = auth.ProviderServiceAccount, append(serviceaccount.MakeGroupNames(accountNamespace), user.AllAuthenticated)
		gate.Detail = "a ServiceAccount token with the audience " + config.Audience()
		if !slices.Contains(config.ServiceAccountNamespaces, accountNamespace) {
			gate.Passed, gate.Detail = false, "ServiceAccounts of the namespace "+accountNamespace+" get 401"
		}
	case key >= 0 && f.claims+f.issuer == "":
		caller.Provider, caller.Groups = auth.ProviderAPIKey, keys[key].Groups
		gate.Detail = fmt.Sprintf("the API key in Secret %s", keys[key].SecretRef.Name)
	case issuer != nil:
		caller.Provider, gate.Detail = auth.ProviderOIDCPrefix+issuer.Name, "a token of the issuer "+issuer.Name
		if claims == nil {
			break
		}
		if described, refusal := f.callerOfClaims(config, *issuer, claims); refusal != nil {
			gate.Passed, gate.Detail = false, "such a token gets 401: "+refusal.Error()
		} else {
			caller = described
		}
	case len(config.OIDC) > 1:
		return nil, gate, errors.New("it has several OIDC issuers; name one with --issuer")
	default:
		gate.Detail = "taken as given, though no API key, issuer or ServiceAccount of the catalog makes this caller"
	}
	caller.Groups, caller.Scopes, caller.Claims = slices.Concat(caller.Groups, f.groups), slices.Concat(caller.Scopes, f.scopes), claims
	return caller, gate, nil
}

// callerOfClaims lets --user stand in for the claim that names the user.
func (f *callerFlags) callerOfClaims(config *auth.Config, issuer v1alpha1.OIDCIssuer, claims map[string]any) (*auth.Caller, error) {
	if f.user != "" {
		issuer.UserClaim, claims = "--user", maps.Clone(claims)
		claims[issuer.UserClaim] = strings.TrimPrefix(f.user, issuer.Prefix)
	}
	return config.CallerOfClaims(&issuer, claims)
}

// findIssuer returns nil where the flags and the claims leave it open.
func (f *callerFlags) findIssuer(issuers []v1alpha1.OIDCIssuer, claimed string) (*v1alpha1.OIDCIssuer, error) {
	for i, issuer := range issuers {
		if issuer.Name == f.issuer || f.issuer == "" && (issuer.Issuer == claimed ||
			claimed == "" && (len(issuers) == 1 || issuer.Prefix != "" && strings.HasPrefix(f.user, issuer.Prefix))) {
			return &issuers[i], nil
		}
	}
	if wanted := cmp.Or(f.issuer, claimed); wanted != "" {
		return nil, fmt.Errorf("%q is not among its OIDC issuers, so such a token gets 401", wanted)
	}
	return nil, nil
}

func describeCaller(caller *auth.Caller) string {
	if caller.Anonymous() {
		return "an anonymous caller"
	}
	description := cmp.Or(caller.User, "a caller")
	if len(caller.Groups) > 0 {
		description += " (groups " + strings.Join(caller.Groups, ", ") + ")"
	}
	if len(caller.Scopes) > 0 {
		description += " (scopes " + strings.Join(caller.Scopes, ", ") + ")"
	}
	return description
}
