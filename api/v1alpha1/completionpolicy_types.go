package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CompletionPolicy says what is suggested, and to whom, for one argument of a prompt or a resource template.
// It governs suggestions, not use.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=toolcat
// +kubebuilder:printcolumn:name="Completes",type=string,JSONPath=`.status.servedName`
// +kubebuilder:printcolumn:name="Argument",type=string,JSONPath=`.spec.argument`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type CompletionPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CompletionPolicySpec `json:"spec"`
	// +default={"observedGeneration":-1}
	// +optional
	Status OfferStatus `json:"status,omitzero"`
}

// CompletionPolicyList is a list of CompletionPolicy.
//
// +kubebuilder:object:root=true
type CompletionPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []CompletionPolicy `json:"items"`
}

// CompletionPolicySpec describes the suggestions for one argument. Several policies for it add up.
type CompletionPolicySpec struct {
	// The prompt or template, of this namespace.
	Ref CompletionRef `json:"ref"`

	// The prompt's argument or the template's variable.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Argument string `json:"argument"`

	// Where values come from, and who gets them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Rules []CompletionRule `json:"rules"`

	// The most values in one answer. Among several policies the smallest holds.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +kubebuilder:default=100
	// +optional
	MaxResults int32 `json:"maxResults,omitempty"`

	// A rate for this argument, besides the catalog's.
	// +optional
	RateLimit *RateLimit `json:"rateLimit,omitempty"`
}

// CompletionRef names a prompt or a resource template.
//
// +kubebuilder:validation:XValidation:rule="has(self.prompt) != has(self.resource)",message="set exactly one of prompt and resource"
type CompletionRef struct {
	// An MCPPrompt's `spec.name`, without any catalog's prefix.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Prompt string `json:"prompt,omitempty"`

	// An MCPResource's `spec.uriTemplate`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Resource string `json:"resource,omitempty"`
}

// CompletionRule is one source of values.
//
// +kubebuilder:validation:XValidation:rule="[has(self.values), has(self.valuesFrom), has(self.fromBackend) && self.fromBackend].filter(set, set).size() == 1",message="set exactly one of values, valuesFrom and fromBackend"
type CompletionRule struct {
	// The values.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10000
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	Values []string `json:"values,omitempty"`

	// Takes the values from a ConfigMap, one on each line.
	// +optional
	ValuesFrom *ConfigMapKeyRef `json:"valuesFrom,omitempty"`

	// Asks the backend of the prompt or template.
	// +optional
	FromBackend bool `json:"fromBackend,omitempty"`

	// Who gets these values. A value listed here goes to nobody else, unless another rule lists it for them,
	// even when the backend suggests it.
	// +optional
	Access *Access `json:"access,omitempty"`

	// An expression over `caller`, `value` and the `arguments` already chosen. Only values for which it is true are suggested.
	// +optional
	Filter Expression `json:"filter,omitempty"`
}

// ConfigMapKeyRef is one key of a ConfigMap in the same namespace, labelled `toolcat.dev/completion: "true"`.
type ConfigMapKeyRef struct {
	// The ConfigMap's name.
	Name ObjectName `json:"name"`

	// The key within the ConfigMap.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}
