package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/policy"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Question asks what one caller gets under one name.
type Question struct {
	Caller *auth.Caller
	// List is wire.Tools, wire.Prompts, or wire.Resources for URIs and templates alike.
	List wire.List
	// Name is a served name or a URI. Failing that, it is an object's own name for itself, or its metadata.name.
	Name string
	// Arguments, if there are any, are put to a tool's callRules and confirms.
	Arguments rawjson.Value
}

// Gate is one test on the way to an object.
type Gate struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// Explanation is the answer to a Question. It is for those who may read the objects, never for the caller.
type Explanation struct {
	// Object is what the name stands for; it is zero if nothing does.
	Object Key
	// Backend names its MCPBackend, if it has one.
	Backend string
	// Visible is the gateway's own answer. Gates lead up to it, and Call holds those that a call then meets.
	Visible     bool
	Gates, Call []Gate
}

// Explain answers a Question about one of the snapshot's catalogs.
func (s *Snapshot) Explain(c *Catalog, q Question) Explanation {
	view := c.For(q.Caller)
	x := &explainer{catalog: c, view: &view}
	x.access("catalog access", c.access, c.Namespace)
	o, name := s.objectCalled(c, q.List, q.Name)
	if o == nil {
		x.gate("object", false, "nothing has this name, here or in a namespace that names this catalog")
		return x.Explanation
	}
	x.Object = o.key
	x.gate("object", true, o.key.String())
	e := x.placement(s, o)
	if e == nil {
		return x.Explanation
	}

	if o.list > wire.Prompts {
		x.resource(e, name)
		return x.Explanation
	}
	for i, rule := range c.rulesOf(e) {
		if rule.access != nil {
			x.gate(fmt.Sprintf("toolRules[%d].match", i), true, "the rule applies: "+rule.match.Explain(e.matchInput()))
			x.access(fmt.Sprintf("toolRules[%d].access", i), rule.access, c.Namespace)
		}
	}
	x.access("access", e.compiled.access, o.key.Namespace)
	found, _ := view.find(o.list, e.servedName)
	if x.Visible = found == e; x.Visible && o.list == wire.Tools {
		x.call(c.tool(e), q)
	}
	return x.Explanation
}

// objectCalled returns the object that a name stands for, and the name or URI by which a caller asks for it.
func (s *Snapshot) objectCalled(c *Catalog, which wire.List, name string) (*object, string) {
	if which == wire.Resources {
		if claims := c.lists[wire.Templates].named(name); len(claims) > 0 {
			return claims[0].object, name
		}
		if holder, _ := c.match(name); holder != nil {
			return holder.object, name
		}
	} else if claims := c.lists[which].named(name); len(claims) > 0 {
		return claims[0].object, name
	}

	namespaces := s.sortedNamespaces()
	rank := func(n *namespace) int {
		return cmp.Or(c.grants.byNamespace[n.name], &grant{rank: len(c.grants.ranked)}).rank
	}
	slices.SortStableFunc(namespaces, func(a, b *namespace) int { return rank(a) - rank(b) })
	for _, n := range namespaces {
		g := c.grants.byNamespace[n.name]
		offers := n.offers
		if g == nil {
			g, offers = &grant{prefix: n.name + "_"}, n.addressed[catalogKey(c.Namespace, c.Name)]
		}
		for _, o := range offers {
			if min(o.list, wire.Resources) == which && (o.name == name || o.key.Name == name || g.servedName(o) == name) {
				return o, g.servedName(o)
			}
		}
	}
	return nil, ""
}

type explainer struct {
	Explanation
	catalog *Catalog
	view    *View
}

func (x *explainer) gate(name string, passed bool, detail string) bool {
	x.Gates = append(x.Gates, Gate{name, passed, detail})
	return passed
}

func (x *explainer) access(name string, access *policy.Access, namespace string) {
	x.gate(name, x.view.subject.Allows(access, namespace), x.view.subject.Explain(access, namespace))
}

// placement goes through the gates that are the same for every caller, and returns the entry if it is served.
func (x *explainer) placement(s *Snapshot, o *object) *entry {
	n, key := s.namespaces[o.key.Namespace], catalogKey(x.catalog.Namespace, x.catalog.Name)
	judged := n.judged(o)
	faults := filter(judged.findings, func(f contract.Finding) bool { return !f.Warning })
	if !x.gate("accepted", !judged.rejected, cmp.Or(describe(faults), "it obeys the rules")) {
		return nil
	}
	if x.Backend = judged.backendRef; x.Backend != "" {
		if _, reason := n.backendOf(judged); reason != "" {
			x.gate("backend", false, n.backendFault(judged, reason).Message)
			return nil
		}
		x.gate("backend", true, "MCPBackend "+x.Backend)
	}
	if !slices.Contains(n.catalogsOf(o), key) {
		x.gate("offered", false, "its spec.catalogRefs do not name this catalog")
		return nil
	}
	x.gate("offered", true, "it is offered to this catalog")
	if p := s.place(o, key); p.Reason != v1alpha1.ReasonServed {
		x.gate("served", false, p.Reason+": "+p.Message)
		return nil
	}
	e := x.catalog.entryOf(o)
	x.gate("served", true, "as "+e.servedName)
	return e
}

func (x *explainer) resource(e *entry, uri string) {
	var guards []*entry
	if e.template != nil && uri == e.servedName {
		found, _ := x.view.find(wire.Templates, uri)
		guards, x.Visible = x.catalog.twinsOf(e), found != nil
	} else {
		found, _ := x.view.Resource(uri)
		_, guards = x.catalog.match(uri)
		x.Visible = found != nil
	}
	if len(guards) == 0 {
		x.access("access", nil, "")
	}
	for i, guard := range guards {
		if slices.Index(guards, guard) == i {
			x.access("access of "+guard.key.String(), guard.compiled.access, guard.key.Namespace)
		}
	}
}

func (x *explainer) call(tool *Tool, q Question) {
	input := policy.CallInput(q.Caller, q.Arguments)
	if q.Arguments.Exists() {
		gate := Gate{"arguments", true, "they fit inputSchema"}
		if err := tool.Contract.CheckArguments(q.Arguments); err != nil {
			gate = Gate{"arguments", false, err.Error()}
		}
		x.Call = append(x.Call, gate)
	}
	for _, rules := range tool.rules {
		path := (rules.path + ".")[len("spec."):]
		for i, check := range rules.checks {
			gate := Gate{fmt.Sprintf("%scallRules[%d]", path, i), true, fmt.Sprintf("each call needs `%s`", check.rule)}
			if q.Arguments.Exists() {
				gate.Passed, gate.Detail = check.rule.Holds(input), check.rule.Explain(input)
			}
			x.Call = append(x.Call, gate)
		}
		if rules.confirm == nil {
			continue
		}
		detail := "the person is asked to approve"
		switch rule := rules.confirm.rule; {
		case rule == nil:
		case !q.Arguments.Exists():
			detail += fmt.Sprintf(" when `%s`", rule)
		case rules.confirm.asks(input):
			detail += ": " + rule.Explain(input)
		default:
			detail = "nobody is asked: " + rule.Explain(input)
		}
		x.Call = append(x.Call, Gate{path + "confirm", true, detail})
	}
}
