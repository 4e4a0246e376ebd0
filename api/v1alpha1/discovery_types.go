package v1alpha1

// UpdatePolicy says when what a backend lists is served.
//
// +kubebuilder:validation:Enum=Hold;Follow
type UpdatePolicy string

// The update policies of discovery.
const (
	UpdatesHold   UpdatePolicy = "Hold"
	UpdatesFollow UpdatePolicy = "Follow"
)

// Discovery turns a backend's lists into objects that the operator owns.
type Discovery struct {
	// Put before the names of discovered tools and prompts.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.-]*$`
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// Patterns, with `*` and `?`, for the backend's names and URIs to take. Defaults to all.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Include []string `json:"include,omitempty"`

	// Patterns for those to leave out, even when included.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Exclude []string `json:"exclude,omitempty"`

	// Hold serves nothing new or changed until it is approved. Follow takes changes as they come.
	// +kubebuilder:default=Hold
	// +optional
	Updates UpdatePolicy `json:"updates,omitempty"`

	// Under Hold, the `status.discovery.revision` that was reviewed.
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	// +optional
	ApprovedRevision string `json:"approvedRevision,omitempty"`

	// What every discovered object is given.
	// +optional
	Template *DiscoveryTemplate `json:"template,omitempty"`
}

// DiscoveryTemplate is what every discovered object is given.
type DiscoveryTemplate struct {
	// Their labels.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// Who can see and use them.
	// +optional
	Access *Access `json:"access,omitempty"`

	// The catalogs to serve them in. Defaults to every catalog of this namespace.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +optional
	CatalogRefs []CatalogRef `json:"catalogRefs,omitempty"`

	// The `errorResults` of the tools. Defaults to Text, which is how common servers report errors.
	// +optional
	ErrorResults ErrorResults `json:"errorResults,omitempty"`
}

// DiscoveryStatus is what discovery found.
type DiscoveryStatus struct {
	// A digest of what the backend lists now.
	// +kubebuilder:validation:MaxLength=71
	// +optional
	Revision string `json:"revision,omitempty"`
}
