package v1alpha1

// Authentication lists the ways in which callers prove who they are. Any one will do.
// When it names none, the ServiceAccount tokens of the catalog's namespace are accepted.
//
// +kubebuilder:validation:XValidation:rule="!has(self.oidc) || size(self.oidc) < 2 || self.oidc.all(i, has(i.prefix))",message="with several OIDC issuers, each needs a prefix for its users and groups"
type Authentication struct {
	// Accepts Kubernetes ServiceAccount tokens with the audience `toolcat/<namespace>/<catalog>`.
	// +optional
	ServiceAccounts *ServiceAccounts `json:"serviceAccounts,omitempty"`

	// Accepts JWT access tokens of these issuers.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	// +optional
	OIDC []OIDCIssuer `json:"oidc,omitempty"`

	// Accepts these keys, sent as bearer tokens.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	APIKeys []APIKey `json:"apiKeys,omitempty"`

	// Admits callers who send no credential. A wrong credential is still refused.
	// +optional
	Anonymous bool `json:"anonymous,omitempty"`
}

// ServiceAccounts says whose ServiceAccount tokens are accepted.
type ServiceAccounts struct {
	// The namespaces of the accounts. Defaults to the catalog's own.
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`
}

// OIDCIssuer is an authorization server whose access tokens are accepted.
type OIDCIssuer struct {
	// Names the issuer in audit records and, as `oidc:<name>`, in `caller.provider`.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// The issuer's URL, exactly as in the `iss` claim. Its keys are found by discovery.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^?#\s]+$`
	Issuer string `json:"issuer"`

	// A token's `aud` must hold one of these, usually the catalog's public URL.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=2048
	Audiences []string `json:"audiences"`

	// The claim that holds the user's name. A nested claim is named by a dotted path, here and in the other two.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:default=sub
	// +optional
	UserClaim string `json:"userClaim,omitempty"`

	// The claim that holds the user's groups. Those that would begin with `system:` are dropped.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:default=groups
	// +optional
	GroupsClaim string `json:"groupsClaim,omitempty"`

	// The claim that holds the token's scopes, as a list or separated by spaces. Where `scope` is absent, `scp` is read.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:default=scope
	// +optional
	ScopesClaim string `json:"scopesClaim,omitempty"`

	// Put before this issuer's user and group names, such as `corp:`. No issuer's prefix may begin another's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// The scopes that clients are told to ask for.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Scopes []Scope `json:"scopes,omitempty"`

	// PEM certificates to trust for this issuer, in place of the system's.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	CABundle string `json:"caBundle,omitempty"`
}

// APIKey gives a name and groups to whoever holds one secret value.
//
// +kubebuilder:validation:XValidation:rule="!self.user.startsWith('system:')",message="a key cannot claim a system: name"
type APIKey struct {
	// The holder's user name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	User string `json:"user"`

	// The holder's groups. None may begin with `system:`.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	// +optional
	Groups []string `json:"groups,omitempty"`

	// The key itself. While it cannot be read, this key alone is refused.
	SecretRef SecretKeyRef `json:"secretRef"`
}
