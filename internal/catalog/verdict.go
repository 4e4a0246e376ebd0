package catalog

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// The bounds of status.
const (
	maxPlacements       = 32
	maxPlacementMessage = 1024
	maxConditionMessage = 8192
)

// Verdict is all that a snapshot has to say about one object. Its slices must not be changed.
type Verdict struct {
	Key        Key
	UID        types.UID
	Generation int64
	// Findings are its own faults and warnings.
	Findings []contract.Finding
	// Unresolved are the faults of its references; see IsMissing.
	Unresolved []contract.Finding
	// Unplaced are the faults that keep it out of a catalog which admits and selects it, such as a clash of names.
	Unplaced []contract.Finding
	// Placements has the catalogs that serve it first.
	Placements []v1alpha1.Placement
	// Trouble says why it cannot work although it is served: a backend's Service or Secret, or a catalog's keys.
	Trouble contract.Finding
	// Summary is set for a catalog that is served.
	Summary *Summary

	suspended bool
}

func (s *Snapshot) judge(n *namespace, o *object) *Verdict {
	judged := n.judged(o)
	v := &Verdict{Key: o.key, UID: o.uid, Generation: o.generation, Findings: slices.Clip(judged.findings), suspended: o.suspended}
	switch o.key.Kind {
	case v1alpha1.KindCatalog:
		if c := s.catalogs[o.key]; c != nil {
			v.judgeCatalog(c, n.logins[o.key.Name])
		}
	case v1alpha1.KindBackend:
		v.Unresolved = n.backends[o.key.Name].unresolved
		v.Trouble = firstFault(v.Unresolved)
	case v1alpha1.KindCompletionPolicy:
		v.judgePolicy(s, n, o)
	default:
		v.judgeOffer(s, n, o)
	}
	if len(v.Placements) > 1 {
		slices.SortStableFunc(v.Placements, func(a, b v1alpha1.Placement) int { return interest(a) - interest(b) })
		v.Placements = v.Placements[:min(len(v.Placements), maxPlacements)]
	}
	return v
}

func interest(p v1alpha1.Placement) int {
	switch p.Reason {
	case v1alpha1.ReasonServed:
		return 0
	case v1alpha1.ReasonNotSelected:
		return 2
	}
	return 1
}

func (v *Verdict) judgeCatalog(c *Catalog, l *login) {
	v.Summary, v.Unresolved = &c.summary, l.unresolved
	if !l.usable() {
		v.Trouble = firstFault(l.unresolved)
	}
	for _, which := range wire.Lists {
		if count := c.lists[which].served; count > c.pageSize {
			v.Findings = append(v.Findings, warning(v1alpha1.ReasonSeveralPages, "spec.pageSize",
				"%d %s take several pages of %d, and many hosts read only the first; raise pageSize or split the catalog", count, which.Field(), c.pageSize))
		}
	}
}

func (v *Verdict) judgeOffer(s *Snapshot, n *namespace, o *object) {
	judged := n.judged(o)
	if config, reason := n.backendOf(judged); reason != "" {
		v.Unresolved = append(v.Unresolved, n.backendFault(judged, reason))
	} else if config != nil && config.Trouble != "" {
		v.Trouble = fault(v1alpha1.ReasonBackendUnavailable, "spec.backendRef.name",
			"it is listed, but calls of MCPBackend %q fail: %s", config.Name, firstFault(n.backends[config.Name].unresolved).Message)
	}
	for _, key := range n.catalogsOf(o) {
		p := s.place(o, key)
		v.Placements = append(v.Placements, p)
		switch p.Reason {
		case v1alpha1.ReasonCatalogNotFound, v1alpha1.ReasonNamespaceNotAllowed:
			v.Unresolved = append(v.Unresolved, placementFault(p, "spec.catalogRefs"))
		case v1alpha1.ReasonTooManyObjects:
			v.Unplaced = append(v.Unplaced, placementFault(p, "spec.catalogRefs"))
		case v1alpha1.ReasonNameConflict, v1alpha1.ReasonURINotAllowed, v1alpha1.ReasonTooManyTemplates, v1alpha1.ReasonInvalidName:
			v.Unplaced = append(v.Unplaced, placementFault(p, nameField(o.list)))
		}
	}
}

func placementFault(p v1alpha1.Placement, path string) contract.Finding {
	return fault(p.Reason, path, "%s: %s", catalogKey(p.Namespace, p.Name), p.Message)
}

// judgePolicy places a policy wherever its target is.
func (v *Verdict) judgePolicy(s *Snapshot, n *namespace, o *object) {
	own := n.policies[o.key.Name]
	v.Unresolved = own.unresolved
	for _, other := range n.completions[target{o.list, o.name}][o.argument].policies {
		if other.fault != "" && own.fault == "" {
			v.Trouble = fault(other.fault, "spec.argument", "nothing is suggested while %s, for the same argument, is broken", other.key)
			break
		}
	}
	placed := map[Key]bool{}
	for _, t := range n.named(o.list, o.name) {
		for _, key := range n.catalogsOf(t) {
			p := s.place(t, key)
			if placed[key] || p.Reason == v1alpha1.ReasonNotSelected {
				continue
			}
			switch placed[key] = true; {
			case n.judged(o).rejected:
				p.ServedName, p.Reason, p.Message = "", v1alpha1.ReasonRejected, "the argument completes to nothing while this policy is rejected"
			case own.fault != "":
				p.ServedName, p.Reason, p.Message = "", v1alpha1.ReasonUnresolved, "the argument completes to nothing while this policy is unresolved"
			case p.Reason != v1alpha1.ReasonServed:
				p.Message = Clip(t.key.String()+" is not served: "+p.Message, maxPlacementMessage)
			}
			v.Placements = append(v.Placements, p)
		}
	}
}

// ServedName returns its name or URI in the first catalog that serves it, or "".
func (v *Verdict) ServedName() string {
	if len(v.Placements) == 0 {
		return ""
	}
	return v.Placements[0].ServedName
}

// Equal reports whether two verdicts, of which either may be nil, say the same.
func (v *Verdict) Equal(other *Verdict) bool {
	if v == nil || other == nil {
		return v == other
	}
	return v.Key == other.Key && v.UID == other.UID && v.Generation == other.Generation && v.suspended == other.suspended &&
		v.Trouble == other.Trouble && slices.Equal(v.Findings, other.Findings) && slices.Equal(v.Unresolved, other.Unresolved) &&
		slices.Equal(v.Unplaced, other.Unplaced) && slices.Equal(v.Placements, other.Placements) &&
		(v.Summary == other.Summary || reflect.DeepEqual(v.Summary, other.Summary))
}

// Conditions returns Accepted, ResolvedRefs and Ready, and Stalled while only an edit can help. They have no times.
func (v *Verdict) Conditions() []metav1.Condition {
	var conditions []metav1.Condition
	add := func(kind string, status metav1.ConditionStatus, reason, message string) {
		conditions = append(conditions, metav1.Condition{
			Type: kind, Status: status, Reason: reason, Message: Clip(message, maxConditionMessage), ObservedGeneration: v.Generation,
		})
	}
	if reason := firstFault(v.Findings).Reason; reason != "" {
		message := describe(filter(v.Findings, func(f contract.Finding) bool { return !f.Warning }))
		add(v1alpha1.ConditionAccepted, metav1.ConditionFalse, reason, message)
		add(v1alpha1.ConditionResolvedRefs, metav1.ConditionUnknown, v1alpha1.ReasonRejected, "references are followed once the object is accepted")
		add(v1alpha1.ConditionReady, metav1.ConditionFalse, reason, message)
		if reason != v1alpha1.ReasonOverBudget {
			add(v1alpha1.ConditionStalled, metav1.ConditionTrue, reason, message)
		}
		return conditions
	}

	add(v1alpha1.ConditionAccepted, metav1.ConditionTrue, v1alpha1.ReasonAccepted, describe(v.Findings))
	if len(v.Unresolved) > 0 {
		add(v1alpha1.ConditionResolvedRefs, metav1.ConditionFalse, v.Unresolved[0].Reason, describe(v.Unresolved))
	} else {
		add(v1alpha1.ConditionResolvedRefs, metav1.ConditionTrue, v1alpha1.ReasonResolvedRefs, "")
	}
	if obstacle := v.obstacle(); obstacle.Reason != "" {
		add(v1alpha1.ConditionReady, metav1.ConditionFalse, obstacle.Reason, describe([]contract.Finding{obstacle}))
	} else {
		add(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonReady, describe(v.Unplaced))
	}
	return conditions
}

// obstacle returns what keeps an accepted object from being Ready, or the zero Finding.
func (v *Verdict) obstacle() contract.Finding {
	switch {
	case v.Key.Kind == v1alpha1.KindCatalog || v.Key.Kind == v1alpha1.KindBackend || v.ServedName() != "":
		return v.Trouble
	case v.suspended:
		return fault(v1alpha1.ReasonSuspended, "spec.suspend", "it is not served while this is true")
	case len(v.Unresolved)+len(v.Unplaced) > 0:
		return cmp.Or(firstFault(v.Unresolved), firstFault(v.Unplaced))
	case len(v.Placements) > 0:
		return placementFault(v.Placements[0], "")
	case v.Key.Kind == v1alpha1.KindCompletionPolicy:
		return fault(v1alpha1.ReasonNoCatalog, "spec.ref", "no catalog takes the prompt or template")
	}
	return fault(v1alpha1.ReasonNoCatalog, "spec.catalogRefs", "this namespace has no MCPCatalog; create one, or name one of another namespace here")
}

// firstFault returns the first finding that is more than a warning, or the zero Finding.
func firstFault(findings []contract.Finding) contract.Finding {
	for _, finding := range findings {
		if !finding.Warning {
			return finding
		}
	}
	return contract.Finding{}
}

// describe joins findings into a condition's message. A lone fault's reason is the condition's own, and is left out.
func describe(findings []contract.Finding) string {
	lines := make([]string, len(findings))
	for i, finding := range findings {
		if lines[i] = finding.String(); finding.Warning {
			lines[i] = "warning: " + lines[i]
		}
	}
	if len(findings) == 1 {
		return strings.TrimPrefix(lines[0], findings[0].Reason+": ")
	}
	return strings.Join(lines, "\n")
}

// Clip shortens a message to what a field of status or an event can hold.
func Clip(text string, maxBytes int) string {
	const ellipsis = "…"
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes-len(ellipsis)], "") + ellipsis
}
