package manifest

import (
	"fmt"

	"github.com/cespare/xxhash/v2"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

// claimsSomething reports whether an object, however broken, still says what it stands for and restricts.
func claimsSomething(object runtime.Object) bool {
	switch object := object.(type) {
	case *v1alpha1.MCPResource:
		return object.Spec.URI != "" || object.Spec.URITemplate != ""
	case *v1alpha1.CompletionPolicy:
		return object.Spec.Ref != (v1alpha1.CompletionRef{}) && object.Spec.Argument != ""
	default:
		return true
	}
}

// claimOf returns a digest of what an object stands for, and of the catalogs in which it does.
func claimOf(object runtime.Object) uint64 {
	var claim string
	switch o := object.(type) {
	case *v1alpha1.MCPTool:
		claim = fmt.Sprintf("%q %q %q", o.ToolName(), o.Spec.CatalogRefs, o.Labels)
	case *v1alpha1.MCPPrompt:
		claim = fmt.Sprintf("%q %q %q", o.PromptName(), o.Spec.CatalogRefs, o.Labels)
	case *v1alpha1.MCPResource:
		claim = fmt.Sprintf("%q %q %q %q", o.Spec.URI, o.Spec.URITemplate, o.Spec.CatalogRefs, o.Labels)
	case *v1alpha1.CompletionPolicy:
		claim = fmt.Sprintf("%q %q", o.Spec.Ref, o.Spec.Argument)
	}
	return xxhash.Sum64String(claim)
}
