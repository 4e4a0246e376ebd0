package auth

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

// MetadataPath is followed by a catalog's path to give the path of its protected resource metadata.
const MetadataPath = "/.well-known/oauth-protected-resource"

// The error codes of RFC 6750.
const (
	CodeInvalidToken      = "invalid_token"
	CodeInsufficientScope = "insufficient_scope"
)

var quotedEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", "", "\n", "")

// Challenge returns the WWW-Authenticate header of a 401 or 403 from the catalog at resourceURL.
// code is empty where no credential was sent. scopes are asked for besides the advertised ones.
func (c *Config) Challenge(resourceURL, code string, scopes []string) string {
	var parameters []string
	add := func(name, value string) {
		if value != "" {
			parameters = append(parameters, name+`="`+quotedEscaper.Replace(value)+`"`)
		}
	}
	add("realm", c.Audience())
	add("error", code)
	if len(c.OIDC) > 0 {
		path := "/mcp/" + c.Namespace + "/" + c.Name
		add("resource_metadata", strings.TrimSuffix(strings.TrimSuffix(resourceURL, "/"), path)+MetadataPath+path)
		// Clients go to the first issuer, which would refuse another's scopes. Older ones ask for exactly
		// the scopes of the last challenge, so a challenge for more repeats the basic ones.
		scopes = unique(append(advertisedScopes(c.OIDC[:1]), scopes...))
	}
	add("scope", strings.Join(scopes, " "))
	return "Bearer " + strings.Join(parameters, ", ")
}

// Metadata returns the catalog's protected resource metadata (RFC 9728), or nil if it has no issuer.
func (c *Config) Metadata(resourceURL string) []byte {
	if len(c.OIDC) == 0 {
		return nil
	}
	issuers := make([]string, len(c.OIDC))
	for i := range c.OIDC {
		issuers[i] = c.OIDC[i].Issuer
	}
	document, _ := json.Marshal(struct { // Strings cannot fail to encode.
		Resource      string   `json:"resource"`
		Name          string   `json:"resource_name"`
		Servers       []string `json:"authorization_servers"`
		Scopes        []string `json:"scopes_supported,omitempty"`
		BearerMethods []string `json:"bearer_methods_supported"`
	}{resourceURL, c.Namespace + "/" + c.Name, unique(issuers), unique(advertisedScopes(c.OIDC)), []string{"header"}})
	return document
}

func advertisedScopes(issuers []v1alpha1.OIDCIssuer) []string {
	var scopes []string
	for i := range issuers {
		for _, scope := range issuers[i].Scopes {
			scopes = append(scopes, string(scope))
		}
	}
	return scopes
}

// unique drops repeats and keeps the order.
func unique(values []string) []string {
	var kept []string
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
