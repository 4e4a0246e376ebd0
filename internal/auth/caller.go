// Package auth says who a caller is, and how often they may call.
package auth

// Providers of identities. An OIDC issuer's provider is ProviderOIDCPrefix and its name.
const (
	ProviderAnonymous      = "anonymous"
	ProviderServiceAccount = "serviceaccount"
	ProviderAPIKey         = "apikey"
	ProviderOIDCPrefix     = "oidc:"
)

// Caller is an identity within one catalog. It is shared between requests, and never changed.
type Caller struct {
	// Key joins the catalog, the provider and the subject. Limits, confirmations and sessions are keyed on it.
	Key      string
	Provider string
	// User is empty for an anonymous caller.
	User   string
	Groups []string
	Scopes []string
	// Claims are those of an OIDC token.
	Claims map[string]any
}

// Anonymous reports whether the caller sent no credential.
func (c *Caller) Anonymous() bool { return c.Provider == ProviderAnonymous }
