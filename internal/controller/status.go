package controller

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/catalog"
)

// maxMessageBytes bounds a condition's message. Past the CRD's own limit the API server would refuse the whole status.
const maxMessageBytes = 8192

// withStatus returns a copy of stored with the status that it should have. It equals stored when nothing changed.
// What discovery knows is carried over, so that it stands until amend has something newer.
func withStatus(stored client.Object, verdict *catalog.Verdict, publicURL string, amend func(client.Object)) client.Object {
	updated, _ := stored.DeepCopyObject().(client.Object)
	previous, status := commonStatus(stored), commonStatus(updated)
	status.ObservedGeneration = verdict.Generation
	status.Conditions = verdict.Conditions()
	if inSync := meta.FindStatusCondition(previous.Conditions, v1alpha1.ConditionInSync); inSync != nil {
		status.Conditions = append(status.Conditions, *inSync)
	}
	if offer := offerStatus(updated); offer != nil {
		offer.ServedName, offer.Catalogs = verdict.ServedName(), slices.Clone(verdict.Placements)
	}
	if served, ok := updated.(*v1alpha1.MCPCatalog); ok {
		setSummary(served, verdict.Summary, publicURL)
	}
	amend(updated)

	now := metav1.NewTime(time.Now().Truncate(time.Second))
	for i := range status.Conditions {
		condition := &status.Conditions[i]
		// Invalid UTF-8 would be stored changed, and so be written again for ever.
		condition.Message = catalog.Clip(strings.ToValidUTF8(condition.Message, "\uFFFD"), maxMessageBytes)
		if condition.ObservedGeneration == 0 {
			condition.ObservedGeneration = verdict.Generation
		}
		condition.LastTransitionTime = now
		if before := meta.FindStatusCondition(previous.Conditions, condition.Type); before != nil && before.Status == condition.Status {
			condition.LastTransitionTime = before.LastTransitionTime
		}
	}
	slices.SortFunc(status.Conditions, func(a, b metav1.Condition) int { return strings.Compare(a.Type, b.Type) })
	return updated
}

func setSummary(served *v1alpha1.MCPCatalog, summary *catalog.Summary, publicURL string) {
	if summary == nil {
		summary = &catalog.Summary{}
	}
	served.Status = v1alpha1.MCPCatalogStatus{
		CommonStatus:    served.Status.CommonStatus,
		URL:             strings.TrimRight(publicURL, "/") + "/mcp/" + served.Namespace + "/" + served.Name,
		Revision:        summary.Revision,
		Tools:           summary.Tools,
		Prompts:         summary.Prompts,
		Resources:       summary.Resources,
		Rejected:        summary.Rejected,
		RejectedObjects: slices.Clone(summary.RejectedObjects),
	}
}

func commonStatus(obj client.Object) *v1alpha1.CommonStatus {
	switch obj := obj.(type) {
	case *v1alpha1.MCPCatalog:
		return &obj.Status.CommonStatus
	case *v1alpha1.MCPBackend:
		return &obj.Status.CommonStatus
	}
	return &offerStatus(obj).CommonStatus
}

// offerStatus is nil for a catalog or a backend.
func offerStatus(obj client.Object) *v1alpha1.OfferStatus {
	switch obj := obj.(type) {
	case *v1alpha1.MCPTool:
		return &obj.Status
	case *v1alpha1.MCPPrompt:
		return &obj.Status
	case *v1alpha1.MCPResource:
		return &obj.Status
	case *v1alpha1.CompletionPolicy:
		return &obj.Status
	}
	return nil
}
