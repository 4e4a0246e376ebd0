package catalog

import (
	"slices"
	"sort"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/policy"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// Why a lookup finds nothing, besides the reasons of a placement. They are for audit records, never for the caller.
const (
	ReasonNotFound     = "NotFound"
	ReasonAccessDenied = "AccessDenied"
)

// View is a catalog as one caller sees it. Every question about what they may see goes through it.
// It is for one request, and is not safe for concurrent use.
type View struct {
	catalog  *Catalog
	subject  policy.Subject
	admitted bool
	// memberships are by audience. A single lookup does without them.
	memberships []membership
}

type membership uint8

const (
	undecided membership = iota
	member
	outsider
)

// For returns the caller's view. To one whom the catalog does not admit, it is empty.
func (c *Catalog) For(caller *auth.Caller) View {
	v := View{catalog: c, subject: policy.Subject{Caller: caller}}
	v.admitted = v.subject.Allows(c.access, c.Namespace)
	return v
}

// Admitted reports whether the catalog's access allows the caller. It names scopes only where they alone would mend it.
func (v *View) Admitted() (ok bool, missingScopes []string) {
	if v.admitted {
		return true, nil
	}
	return false, v.subject.MissingScopes(v.catalog.access, v.catalog.Namespace)
}

func (v *View) remember() {
	if v.memberships == nil {
		v.memberships = make([]membership, len(v.catalog.audiences))
	}
}

func (v *View) belongsTo(id audienceID) bool {
	if id == everyone {
		return v.admitted
	}
	if v.memberships != nil && v.memberships[id] != undecided {
		return v.memberships[id] == member
	}
	a := &v.catalog.audiences[id]
	belongs := v.belongsTo(a.within) && v.subject.Allows(a.access, a.namespace)
	if v.memberships != nil {
		if v.memberships[id] = outsider; belongs {
			v.memberships[id] = member
		}
	}
	return belongs
}

// find returns the entry that the caller sees under a name in a list, or why there is none.
func (v *View) find(which wire.List, name string) (e *entry, reason string) {
	l := &v.catalog.lists[which]
	at := sort.Search(len(l.entries), func(i int) bool { return l.entries[i].servedName >= name })
	switch {
	case at == len(l.entries) || l.entries[at].servedName != name:
		return nil, ReasonNotFound
	case l.entries[at].reason != "":
		return nil, l.entries[at].reason
	case !v.belongsTo(l.audiences[at]):
		return nil, ReasonAccessDenied
	}
	return l.entries[at], ""
}

// Tool returns the tool of a served name, or the true reason why the caller has none.
func (v *View) Tool(name string) (t *Tool, reason string) {
	e, reason := v.find(wire.Tools, name)
	if e == nil {
		return nil, reason
	}
	return v.catalog.tool(e), ""
}

// Prompt returns the prompt of a served name, or the true reason why the caller has none.
func (v *View) Prompt(name string) (p *Prompt, reason string) {
	e, reason := v.find(wire.Prompts, name)
	if e == nil {
		return nil, reason
	}
	return &Prompt{Key: e.key, Name: name, Backend: e.backend, BackendName: e.compiled.prompt.backendName, spec: e.compiled.prompt}, ""
}

// Resource returns what serves a URI, or the true reason why the caller cannot read it.
func (v *View) Resource(uri string) (r *Resource, reason string) {
	c := v.catalog
	e, guards := c.match(uri)
	switch {
	case e == nil:
		return nil, ReasonNotFound
	case e.reason != "":
		return nil, e.reason
	case !v.admitted || v.deniedByAny(guards):
		return nil, ReasonAccessDenied
	}
	// What a backend returns can hold other URIs, which some callers may not see.
	public := c.Open() && len(guards) == 0 && (e.backend == nil || len(c.uris.guards) == 0 && !knowsCaller(e.backend))
	return &Resource{Key: e.key, Name: e.servedName, Backend: e.backend, Public: public, spec: e.compiled.resource, template: e.template}, ""
}

// ResourceName returns the uri or uriTemplate of the object that holds a URI, whoever asks, or "".
// It is for audit records, which must not hold the URI that a template was expanded to.
func (v *View) ResourceName(uri string) string {
	if e, _ := v.catalog.match(uri); e != nil {
		return e.servedName
	}
	return ""
}

func knowsCaller(b *backend.Config) bool {
	return b.Credentials.ForwardIdentity || b.Credentials.TokenExchange != nil
}

func (v *View) deniedByAny(guards []*entry) bool {
	return slices.ContainsFunc(guards, func(e *entry) bool { return !v.subject.Allows(e.compiled.access, e.key.Namespace) })
}

// HiddenURIs returns a test for the URIs that some resource's access keeps from the caller, or nil if there are none.
func (v *View) HiddenURIs() func(uri string) bool {
	if !v.deniedByAny(v.catalog.uris.guards) {
		return nil
	}
	own := *v // A copy, so that v can stay on the stack of a caller from whom nothing is hidden.
	m := &matcher{Catalog: v.catalog}
	return func(uri string) bool {
		_, guards := m.match(uri)
		return own.deniedByAny(guards)
	}
}
