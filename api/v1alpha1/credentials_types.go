package v1alpha1

// Credentials are what toolcat presents to a backend.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.clientCredentials) && has(self.tokenExchange))",message="set at most one of clientCredentials and tokenExchange"
type Credentials struct {
	// Headers whose values come from Secrets.
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Headers []SecretHeader `json:"headers,omitempty"`

	// Sends a token of toolcat's own, got by the OAuth client credentials grant.
	// +optional
	ClientCredentials *OAuthClient `json:"clientCredentials,omitempty"`

	// Sends a token for each caller, got for theirs by RFC 8693 token exchange. The administrator must list
	// the token endpoint. When the exchange fails, so does the call.
	// +optional
	TokenExchange *OAuthClient `json:"tokenExchange,omitempty"`

	// Sends the caller's name as `X-Forwarded-User` and each of their groups as an `X-Forwarded-Groups` header,
	// both percent-encoded.
	// +optional
	ForwardIdentity bool `json:"forwardIdentity,omitempty"`
}

// SecretHeader is a header whose value is kept in a Secret.
type SecretHeader struct {
	// The header's name.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.-]+$`
	// +kubebuilder:default=Authorization
	// +optional
	Name string `json:"name,omitempty"`

	// Put before the value, such as `"Bearer "`.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[ -~]*$`
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// The value. White space around it is dropped.
	SecretRef SecretKeyRef `json:"secretRef"`
}

// OAuthClient is toolcat's registration at an authorization server.
type OAuthClient struct {
	// The token endpoint.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^#\s]+$`
	TokenURL string `json:"tokenURL"`

	// The client's identifier.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	ClientID string `json:"clientID"`

	// The client's secret.
	ClientSecretRef SecretKeyRef `json:"clientSecretRef"`

	// The scopes to ask for.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Scopes []Scope `json:"scopes,omitempty"`

	// Sent as the `audience` parameter.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Audience string `json:"audience,omitempty"`

	// Sent as the `resource` parameter of RFC 8707.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Resource string `json:"resource,omitempty"`

	// PEM certificates to trust for the token endpoint, in place of the system's.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	CABundle string `json:"caBundle,omitempty"`
}

// BackendTLS configures TLS to a backend.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.caBundle) && has(self.caSecretRef))",message="set at most one of caBundle and caSecretRef"
type BackendTLS struct {
	// PEM certificates to trust, in place of the system's.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	CABundle string `json:"caBundle,omitempty"`

	// The same, from a Secret.
	// +optional
	CASecretRef *SecretKeyRef `json:"caSecretRef,omitempty"`

	// A Secret with `tls.crt` and `tls.key` to present.
	// +optional
	ClientCertificateRef *SecretRef `json:"clientCertificateRef,omitempty"`
}

// SecretRef is a Secret in the same namespace, labelled `toolcat.dev/credential: "true"`.
type SecretRef struct {
	// The Secret's name.
	Name ObjectName `json:"name"`
}
