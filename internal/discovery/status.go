package discovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/importer"
)

// The bounds of DiscoveryStatus.
const (
	maxItems       = 50
	maxNameBytes   = 256
	maxDetailBytes = 512
)

// view is what a backend's tools are compared with.
type view struct {
	listing                *listing
	publishes, needsCaller bool
}

// report is a backend's part of status. The parts that are empty stay as they are stored.
type report struct {
	inSync          metav1.Condition
	protocolVersion string
	discovery       *v1alpha1.DiscoveryStatus
}

// newReport returns nil while there is nothing to tell, which is until the first read has ended.
func newReport(p *plan, read reading, config *backend.Config, pending []Change, drifted []*v1alpha1.MCPTool, writeErr error) *report {
	r := &report{inSync: metav1.Condition{Type: v1alpha1.ConditionInSync, Status: metav1.ConditionFalse, ObservedGeneration: p.backend.Generation}}
	switch c := &r.inSync; {
	case writeErr != nil:
		c.Reason, c.Message = v1alpha1.ReasonWriteFailed, catalog.Clip(contract.Printable(writeErr.Error()), maxDetailBytes)
	case read.err != nil:
		c.Status = metav1.ConditionUnknown
		c.Reason, c.Message = describeFailure(read.err, config)
	case read.listing == nil:
		return nil
	case p.revision != "" && !p.publishes:
		c.Reason = v1alpha1.ReasonAwaitingApproval
		c.Message = fmt.Sprintf("%s awaits approval: %s; see toolcat diff %s -n %s", p.revision, Counts(pending), p.backend.Name, p.backend.Namespace)
	case len(drifted) > 0:
		c.Reason = v1alpha1.ReasonToolsDrifted
		c.Message = fmt.Sprintf("tools that differ from the backend's: %d; see toolcat diff %s -n %s", len(drifted), p.backend.Name, p.backend.Namespace)
	default:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, v1alpha1.ReasonInSync, "its objects agree with what the backend lists"
	}
	if read.listing == nil {
		return r
	}
	r.protocolVersion = string(read.listing.revision)
	if read.err == nil {
		r.inSync.Message = strings.Join(append([]string{r.inSync.Message}, read.listing.warnings...), "; ")
	}
	if p.revision != "" {
		r.discovery = summarize(p, pending)
	}
	return r
}

func summarize(p *plan, pending []Change) *v1alpha1.DiscoveryStatus {
	status := &v1alpha1.DiscoveryStatus{Revision: p.revision, Objects: int32(len(p.wanted())), Pending: int32(len(pending)), Skipped: int32(len(p.skipped))}
	var grave, rest []Change
	for _, change := range pending {
		if change.Breaking() || change.Rejected() {
			grave = append(grave, change)
		} else {
			rest = append(rest, change)
		}
	}
	for _, change := range slices.Concat(grave, rest)[:min(len(pending), maxItems)] {
		item := itemOf(importer.Entry{ID: change.ID})
		if change.Rejected() {
			item = itemOf(*change.New)
		} else {
			item.Message = joinFindings(change.Breaks)
		}
		status.Changes = append(status.Changes, v1alpha1.DiscoveryChange{DiscoveredItem: item, Action: change.Action, Fields: change.Fields, Breaking: change.Breaking()})
	}
	for _, entry := range p.skipped[:min(len(p.skipped), maxItems)] {
		status.Skips = append(status.Skips, itemOf(entry))
	}
	return status
}

func itemOf(entry importer.Entry) v1alpha1.DiscoveredItem {
	item := v1alpha1.DiscoveredItem{Type: entry.Noun(), Name: catalog.Clip(contract.Printable(entry.Key), maxNameBytes)}
	if fault := firstFault(entry.Findings); fault.Reason != "" {
		item.Reason, item.Message = fault.Reason, catalog.Clip(findingText(fault), maxDetailBytes)
	}
	return item
}

// AmendStatus adds what discovery knows to the status that the operator has computed for an object. That
// status holds the stored InSync condition, which stands until the backend has been read.
func (s *Syncer) AmendStatus(object client.Object) {
	switch o := object.(type) {
	case *v1alpha1.MCPTool:
		s.amendTool(o)
	case *v1alpha1.MCPBackend:
		s.amendBackend(o)
	}
}

func (s *Syncer) known(namespace, name string) (view, *report, types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.backends[types.NamespacedName{Namespace: namespace, Name: name}]; t != nil {
		return t.view, t.report, t.uid
	}
	return view{}, nil, ""
}

func (s *Syncer) amendTool(tool *v1alpha1.MCPTool) {
	conditions := &tool.Status.Conditions
	name, id := importer.Origin(tool)
	v, _, _ := s.known(tool.Namespace, name)
	stored := meta.FindStatusCondition(*conditions, v1alpha1.ConditionInSync)
	switch config := s.options.Snapshot().Backend(tool.Namespace, name); {
	case config == nil || config.Protocol == v1alpha1.ProtocolHTTP:
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionInSync)
	case v.needsCaller:
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: v1alpha1.ConditionInSync, Status: metav1.ConditionUnknown, Reason: v1alpha1.ReasonNeedsCaller,
			Message: "the operator cannot read the lists of a backend that needs a caller's token",
		})
	case v.listing != nil:
		inSync, match := drift(tool, v.listing.find(id))
		tool.Status.BackendMatch = match
		// An object that discovery is about to bring up to date has not drifted.
		if inSync.Status == metav1.ConditionTrue || !v.publishes || !isOwned(tool, name) {
			meta.SetStatusCondition(conditions, inSync)
		}
	case stored != nil && stored.ObservedGeneration != tool.Generation:
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionInSync)
	}
	lowerReady(conditions, v1alpha1.ReasonBreaking, v1alpha1.ReasonGone)
}

func (s *Syncer) amendBackend(b *v1alpha1.MCPBackend) {
	conditions := &b.Status.Conditions
	if b.Spec.Protocol == v1alpha1.ProtocolHTTP {
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionInSync)
		b.Status.ProtocolVersion, b.Status.Discovery = "", nil
		return
	}
	if _, r, uid := s.known(b.Namespace, b.Name); r != nil && uid == b.UID {
		meta.SetStatusCondition(conditions, r.inSync)
		b.Status.ProtocolVersion = cmp.Or(r.protocolVersion, b.Status.ProtocolVersion)
		b.Status.Discovery = cmp.Or(r.discovery.DeepCopy(), b.Status.Discovery)
	}
	inSync := meta.FindStatusCondition(*conditions, v1alpha1.ConditionInSync)
	outdated := inSync == nil || inSync.ObservedGeneration != b.Generation
	if b.Spec.Discovery == nil {
		if b.Status.Discovery = nil; outdated {
			meta.RemoveStatusCondition(conditions, v1alpha1.ConditionInSync)
		}
		lowerReady(conditions, v1alpha1.ReasonListFailed)
		return
	}
	if outdated {
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: v1alpha1.ConditionInSync, Status: metav1.ConditionUnknown, Reason: v1alpha1.ReasonDiscovering,
			Message: "the operator is reading the backend's lists and writing its objects",
		})
	}
	lowerReady(conditions, v1alpha1.ReasonListFailed, v1alpha1.ReasonNeedsCaller, v1alpha1.ReasonWriteFailed, v1alpha1.ReasonDiscovering)
}

// lowerReady lets InSync speak for Ready when it has one of these reasons and nothing else is wrong.
func lowerReady(conditions *[]metav1.Condition, reasons ...string) {
	inSync := meta.FindStatusCondition(*conditions, v1alpha1.ConditionInSync)
	if inSync == nil || !slices.Contains(reasons, inSync.Reason) || !meta.IsStatusConditionTrue(*conditions, v1alpha1.ConditionReady) {
		return
	}
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: inSync.Reason, Message: inSync.Message}
	if inSync.Reason == v1alpha1.ReasonDiscovering {
		ready.Status = metav1.ConditionUnknown
	}
	meta.SetStatusCondition(conditions, ready)
}
