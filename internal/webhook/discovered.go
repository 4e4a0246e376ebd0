package webhook

import (
	"fmt"
	"maps"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
)

// checkDiscovered refuses making or changing what only the operator may. Owner references and finalizers
// are left alone, because the garbage collector edits them.
func checkDiscovered(c *change) []contract.Finding {
	// An orphan, whose backend was deleted with --cascade=orphan, is anyone's once they take the label off.
	wasOwned := c.old != nil && isDiscovered(c.old) && len(c.old.GetOwnerReferences()) > 0
	if !wasOwned && !isDiscovered(c.object) {
		return nil
	}
	if !c.specChanged && maps.Equal(c.object.GetLabels(), c.old.GetLabels()) && maps.Equal(ownAnnotations(c.object), ownAnnotations(c.old)) {
		return nil
	}
	finding := contract.Finding{
		Reason: v1alpha1.ReasonOwnedByDiscovery, Field: "metadata.labels",
		Message: fmt.Sprintf("only the operator may write an object with the label %s; remove the label to make the object your own", v1alpha1.LabelDiscoveredBy),
	}
	if wasOwned {
		finding.Message = fmt.Sprintf("the discovery of MCPBackend %q owns this object; to restrict it use the catalog's toolRules or "+
			"the backend's discovery.template, and to edit it use `toolcat import mcp` in place of discovery", c.old.GetLabels()[v1alpha1.LabelDiscoveredBy])
	}
	return []contract.Finding{finding}
}

func isDiscovered(obj client.Object) bool {
	_, labelled := obj.GetLabels()[v1alpha1.LabelDiscoveredBy]
	return labelled
}

func ownAnnotations(obj client.Object) map[string]string {
	own := maps.Clone(obj.GetAnnotations())
	maps.DeleteFunc(own, func(name, _ string) bool { return !strings.HasPrefix(name, v1alpha1.GroupVersion.Group+"/") })
	return own
}
