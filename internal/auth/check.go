package auth

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

const systemNameFault = "names that begin with system: belong to Kubernetes; choose another"

// CheckAuthentication returns the faults of a catalog's spec.authentication, which may be nil.
// Those of type Forbidden are addresses that the egress policy refuses.
func CheckAuthentication(a *v1alpha1.Authentication, policy egress.Policy) field.ErrorList {
	if a == nil {
		return nil
	}
	path := field.NewPath("spec", "authentication")
	var faults field.ErrorList
	if a.ServiceAccounts != nil {
		for i, namespace := range a.ServiceAccounts.Namespaces {
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				faults = append(faults, field.Invalid(path.Child("serviceAccounts", "namespaces").Index(i), namespace,
					"is no namespace's name; list each namespace, without wildcards"))
			}
		}
	}
	for i, issuer := range a.OIDC {
		at := path.Child("oidc").Index(i)
		faults = append(faults, CheckEndpoint(at, "issuer", issuer.Issuer, issuer.CABundle, egress.Issuer, policy)...)
		faults = append(faults, checkIssuer(at, issuer, a.OIDC[:i])...)
	}
	for i := range a.APIKeys {
		faults = append(faults, checkKey(path.Child("apiKeys").Index(i), a.APIKeys[i], a.APIKeys[:i])...)
	}
	return faults
}

// CheckEndpoint returns the faults of an authorization server's URL, in the field urlField under path, and
// of the caBundle beside it. An address that the egress policy refuses is of type Forbidden.
func CheckEndpoint(path *field.Path, urlField, url, caBundle string, purpose egress.Purpose, policy egress.Policy) field.ErrorList {
	var faults field.ErrorList
	if err := policy.CheckURL(url, purpose); errors.Is(err, egress.ErrRefused) {
		faults = append(faults, field.Forbidden(path.Child(urlField), err.Error()))
	} else if err != nil {
		faults = append(faults, field.Invalid(path.Child(urlField), field.OmitValueType{}, err.Error()))
	}
	if _, err := egress.TLSConfig(caBundle); err != nil {
		faults = append(faults, field.Invalid(path.Child("caBundle"), field.OmitValueType{}, err.Error()))
	} else if caBundle != "" && strings.HasPrefix(url, "http:") {
		faults = append(faults, field.Invalid(path.Child("caBundle"), field.OmitValueType{}, "has no effect on an http URL; use https, or remove it"))
	}
	return faults
}

func checkIssuer(path *field.Path, issuer v1alpha1.OIDCIssuer, earlier []v1alpha1.OIDCIssuer) field.ErrorList {
	var faults field.ErrorList
	if isSystemName(issuer.Prefix) {
		faults = append(faults, field.Invalid(path.Child("prefix"), issuer.Prefix, systemNameFault))
	}
	if strings.Contains(issuer.Issuer, "/.well-known/") {
		faults = append(faults, field.Invalid(path.Child("issuer"), field.OmitValueType{},
			"is the address of a discovery document; give the issuer as tokens name it in their iss claim"))
	}
	if i := slices.Index(issuer.Scopes, "offline_access"); i >= 0 {
		faults = append(faults, field.Invalid(path.Child("scopes").Index(i), "offline_access",
			"is no scope of a resource; remove it, since clients that want a refresh token ask for it themselves"))
	}
	for _, other := range earlier {
		if strings.HasPrefix(issuer.Prefix, other.Prefix) || strings.HasPrefix(other.Prefix, issuer.Prefix) {
			faults = append(faults, field.Invalid(path.Child("prefix"), issuer.Prefix,
				"overlaps the prefix of issuer "+other.Name+", so one could claim the other's users; choose prefixes of which neither begins the other"))
		}
		if issuer.Issuer == other.Issuer && overlap(issuer.Audiences, other.Audiences) {
			faults = append(faults, field.Invalid(path.Child("audiences"), field.OmitValueType{},
				"shares its issuer and an audience with "+other.Name+", so a token would fit both; keep each audience in one entry"))
		}
	}
	return faults
}

func checkKey(path *field.Path, key v1alpha1.APIKey, earlier []v1alpha1.APIKey) field.ErrorList {
	var faults field.ErrorList
	if isSystemName(key.User) {
		faults = append(faults, field.Invalid(path.Child("user"), key.User, systemNameFault))
	}
	for i, group := range key.Groups {
		if isSystemName(group) {
			faults = append(faults, field.Invalid(path.Child("groups").Index(i), group, systemNameFault))
		}
	}
	if slices.ContainsFunc(earlier, func(other v1alpha1.APIKey) bool { return other.SecretRef == key.SecretRef }) {
		faults = append(faults, field.Invalid(path.Child("secretRef"), field.OmitValueType{},
			"is the key of an earlier entry too; give each entry a key of its own"))
	}
	return faults
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}
