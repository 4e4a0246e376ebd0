package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MCPPrompt is one prompt, written inline or rendered by a backend.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=toolcat
// +kubebuilder:printcolumn:name="Served as",type=string,JSONPath=`.status.servedName`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type MCPPrompt struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec MCPPromptSpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status OfferStatus `json:"status,omitzero"`
}

// MCPPromptList is a list of MCPPrompt.
//
// +kubebuilder:object:root=true
type MCPPromptList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MCPPrompt `json:"items"`
}

// MCPPromptSpec describes a prompt.
//
// +kubebuilder:validation:XValidation:rule="has(self.messages) != has(self.backendRef)",message="set exactly one of messages and backendRef"
type MCPPromptSpec struct {
	// The name that clients see: 1 to 128 characters, none of them a control character. Defaults to the object's name.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Name string `json:"name,omitempty"`

	Presentation `json:",inline"`

	// The arguments that it takes. Any other is refused.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Arguments []PromptArgument `json:"arguments,omitempty"`

	// The prompt itself.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Messages []PromptMessage `json:"messages,omitempty"`

	// The MCP backend that renders it.
	// +optional
	BackendRef *PromptBackendRef `json:"backendRef,omitempty"`

	Offer `json:",inline"`
}

// PromptArgument is one argument of a prompt.
type PromptArgument struct {
	// The argument's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Name string `json:"name"`

	// A name for people.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Title string `json:"title,omitempty"`

	// What to give.
	// +kubebuilder:validation:MaxLength=8192
	// +optional
	Description string `json:"description,omitempty"`

	// Whether it must be given.
	// +optional
	Required *bool `json:"required,omitempty"`
}

// PromptMessage is one message of an inline prompt.
type PromptMessage struct {
	// Who says it.
	// +kubebuilder:validation:Enum=user;assistant
	// +kubebuilder:default=user
	// +optional
	Role string `json:"role,omitempty"`

	// The text. `{{name}}` takes the declared argument of that name, or nothing when it is not given.
	// +kubebuilder:validation:MaxLength=131072
	Text string `json:"text"`
}

// PromptBackendRef is a prompt of an MCPBackend in the same namespace.
type PromptBackendRef struct {
	// The MCPBackend's name.
	Name ObjectName `json:"name"`

	// The backend's name for the prompt. Defaults to the prompt's own name, without any catalog's prefix.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Prompt string `json:"prompt,omitempty"`
}

// PromptName returns the prompt's name before any catalog's prefix.
func (p *MCPPrompt) PromptName() string {
	return cmp.Or(p.Spec.Name, p.Name)
}
