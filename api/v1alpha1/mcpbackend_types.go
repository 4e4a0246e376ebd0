package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MCPBackend is a server that calls go to: an MCP server or an HTTP API.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=toolcat
// +kubebuilder:printcolumn:name="Protocol",type=string,JSONPath=`.spec.protocol`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="In sync",type=string,JSONPath=`.status.conditions[?(@.type=="InSync")].status`
// +kubebuilder:printcolumn:name="Pending",type=integer,JSONPath=`.status.discovery.pending`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type MCPBackend struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec MCPBackendSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status MCPBackendStatus `json:"status,omitzero"`
}

// Protocol is what a backend speaks.
//
// +kubebuilder:validation:Enum=MCP;HTTP
type Protocol string

// The protocols of backends.
const (
	ProtocolMCP  Protocol = "MCP"
	ProtocolHTTP Protocol = "HTTP"
)

// MCPBackendSpec says where a backend is and how to call it.
//
// +kubebuilder:validation:XValidation:rule="has(self.service) != has(self.url)",message="set exactly one of service and url"
// +kubebuilder:validation:XValidation:rule="self.protocol == 'MCP' || !(has(self.discovery) || has(self.syncInterval))",message="discovery and syncInterval need protocol MCP"
type MCPBackendSpec struct {
	// MCP over Streamable HTTP, in any revision since 2025-03-26; or a plain HTTP API.
	// +kubebuilder:default=MCP
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`

	// A Service in this namespace. It needs a selector, and cannot be of type ExternalName.
	// +optional
	Service *ServiceRef `json:"service,omitempty"`

	// An address outside the cluster. Loopback, link-local and private ranges need the administrator's `--allow-egress`.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^#\s]+$`
	// +optional
	URL string `json:"url,omitempty"`

	// The deadline of each call, from connecting to the last byte.
	// +kubebuilder:default="60s"
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// The most calls in flight from each gateway replica. More are refused at once.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +kubebuilder:default=256
	// +optional
	MaxConcurrentCalls int32 `json:"maxConcurrentCalls,omitempty"`

	// What toolcat presents to the backend. A caller's own token is never sent.
	// +optional
	Credentials *Credentials `json:"credentials,omitempty"`

	// A private CA and a client certificate, for an https backend.
	// +optional
	TLS *BackendTLS `json:"tls,omitempty"`

	// How often the operator reads the backend's lists, for discovery and drift. Defaults to 5m, with jitter.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be at least 1s"
	// +optional
	SyncInterval Duration `json:"syncInterval,omitempty"`

	// Lets the operator make an object for each tool, prompt and resource that the backend lists. Removing it deletes them.
	// +optional
	Discovery *Discovery `json:"discovery,omitempty"`
}

// ServiceRef is a port of a Service in the same namespace.
type ServiceRef struct {
	// The Service's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// The Service's port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// The endpoint's path, or the base path of an HTTP API. Defaults to `/mcp` for MCP and to none for HTTP.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/[^#\s]*$`
	// +optional
	Path string `json:"path,omitempty"`

	// Defaults to https when `tls` is set, else to http.
	// +kubebuilder:validation:Enum=http;https
	// +optional
	Scheme string `json:"scheme,omitempty"`
}

// MCPBackendStatus is what the operator knows of a backend.
type MCPBackendStatus struct {
	CommonStatus `json:",inline"`

	// The MCP revision that the backend spoke when it was last read.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	ProtocolVersion string `json:"protocolVersion,omitempty"`

	// What discovery found.
	// +optional
	Discovery *DiscoveryStatus `json:"discovery,omitempty"`
}

// MCPBackendList is a list of MCPBackend.
//
// +kubebuilder:object:root=true
type MCPBackendList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MCPBackend `json:"items"`
}
