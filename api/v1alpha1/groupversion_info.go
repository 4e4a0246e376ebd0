// Package v1alpha1 is the toolcat.dev/v1alpha1 API.
//
// +kubebuilder:object:generate=true
// +groupName=toolcat.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "toolcat.dev", Version: "v1alpha1"}

// The kinds of this API.
const (
	KindCatalog          = "MCPCatalog"
	KindBackend          = "MCPBackend"
	KindTool             = "MCPTool"
	KindPrompt           = "MCPPrompt"
	KindResource         = "MCPResource"
	KindCompletionPolicy = "CompletionPolicy"
)

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&MCPCatalog{}, &MCPCatalogList{},
		&MCPBackend{}, &MCPBackendList{},
		&MCPTool{}, &MCPToolList{},
		&MCPPrompt{}, &MCPPromptList{},
		&MCPResource{}, &MCPResourceList{},
		&CompletionPolicy{}, &CompletionPolicyList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
