package catalog

import (
	"cmp"
	"slices"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/policy"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	// No template serves a URI longer than maxURILength, and one that restricts takes it by its beginning alone.
	maxURILength = 8192
	// matchBudget is the bytes that may be put to templates for one request, or for one namespace's exact URIs.
	matchBudget = 20_000_000
)

// uriIndex finds the resources and templates, served or not, that have a say over a URI.
type uriIndex struct {
	templates prefixIndex[*entry]
	// Those with an access, by the spelling of foldURI.
	guardedURIs      map[string][]*entry
	guardedTemplates prefixIndex[*entry]
	// guards has one entry for each distinct access among them.
	guards []*entry
	// anyUnserved is set when some URI is held by an object that is not served.
	anyUnserved bool
}

func (c *Catalog) indexURIs() {
	index := &c.uris
	index.guardedURIs = map[string][]*entry{}
	seen := map[audience]bool{}
	for _, e := range slices.Concat(c.lists[wire.Resources].entries, c.lists[wire.Templates].entries) {
		index.anyUnserved = index.anyUnserved || e.reason != ""
		if e.template != nil {
			index.templates.add(e.template.prefix(), e)
		}
		if e.compiled.access == nil {
			continue
		}
		if e.template != nil {
			index.guardedTemplates.add(e.template.foldedPrefix, e)
		} else {
			folded := foldURI(e.servedName)
			index.guardedURIs[folded] = append(index.guardedURIs[folded], e)
		}
		if guard := (audience{access: e.compiled.access, namespace: e.key.Namespace}); !seen[guard] {
			seen[guard], index.guards = true, append(index.guards, e)
		}
	}
}

// matcher matches URIs within a budget, so that no number of templates and URIs can hold a core.
type matcher struct {
	*Catalog
	spent int
}

// unmatchable guards the URIs that a matcher has no budget left for.
var unmatchable = &entry{object: &object{key: Key{Kind: "the limit on", Name: "matching"}}, compiled: &compiled{access: policy.Nobody}}

func (c *Catalog) match(uri string) (holder *entry, guards []*entry) {
	return (&matcher{Catalog: c}).match(uri)
}

// match returns the entry that holds a URI, if any does, and all whose access must allow it.
//
// A URI belongs to the first namespace, in the catalog's order, that has a match and may publish it; later
// ones can neither serve nor hide it. Within that namespace an exact URI wins, then the most literal template.
func (m *matcher) match(uri string) (holder *entry, guards []*entry) {
	matches := slices.Clip(m.lists[wire.Resources].named(uri))
	lastRank := len(m.grants.ranked)
	if len(matches) > 0 && matches[0].reason == "" {
		lastRank = matches[0].grant.rank
	}
	affordable := true
	// try adds the templates that match one spelling of the URI.
	try := func(index *prefixIndex[*entry], spelling string, matchesSpelling func(*uriTemplate) bool) {
		for templates := range index.under(spelling) {
			for _, e := range templates {
				if e.grant.rank > lastRank || !m.grants.mayPublishURI(e.grant, uri) && (index == &m.uris.templates || !m.grants.mayPublishURI(e.grant, spelling)) {
					continue
				}
				if m.spent += min(len(spelling), maxURILength) * (1 + len(e.name)/64); m.spent > matchBudget {
					affordable = false
					return
				}
				if matchesSpelling(e.template) {
					matches = append(matches, e)
				}
			}
		}
	}
	tryLoosely := func(spelling string) {
		try(&m.uris.guardedTemplates, spelling, func(t *uriTemplate) bool { return len(uri) > maxURILength || t.loose().MatchString(spelling) })
	}

	try(&m.uris.templates, uri, func(t *uriTemplate) bool { return len(uri) <= maxURILength && t.strict().MatchString(uri) })
	if len(matches) > 0 {
		holder = slices.MinFunc(matches, bySpecificity)
	}
	// Servers decode and tidy URIs, so a restriction reaches the other spellings too.
	if len(m.uris.guards) > 0 {
		folded := foldURI(uri)
		tryLoosely(folded)
		if holder == nil || holder.template != nil {
			matches = append(matches, m.uris.guardedURIs[folded]...)
			if bare := bareURI(folded); bare != folded {
				tryLoosely(bare)
				matches = append(matches, m.uris.guardedURIs[bare]...)
			}
		}
	}
	if !affordable {
		return nil, []*entry{unmatchable}
	}
	// An object that is not served overrules nobody, or breaking it could uncover what a later namespace hides.
	guards = filter(matches, func(e *entry) bool {
		return e.compiled.access != nil && (holder == nil || holder.reason != "" || e.grant.rank <= holder.grant.rank)
	})
	if holder != nil && holder.template != nil && hasDotSegment(uri) {
		holder = nil
	}
	return holder, guards
}

// settleURIs takes from exact resources the URIs that an earlier namespace's template holds,
// and returns the guards of those that remain.
func (c *Catalog) settleURIs() map[*entry][]*entry {
	guarded, matchers := map[*entry][]*entry{}, map[*grant]*matcher{}
	for _, e := range c.lists[wire.Resources].entries {
		if e.reason != "" {
			continue
		}
		if matchers[e.grant] == nil {
			matchers[e.grant] = &matcher{Catalog: c}
		}
		switch holder, guards := matchers[e.grant].match(e.servedName); {
		case slices.Contains(guards, unmatchable):
			e.reason, c.uris.anyUnserved = v1alpha1.ReasonTooManyTemplates, true
		case holder != e:
			e.reason = v1alpha1.ReasonNameConflict
		case guards != nil:
			guarded[e] = guards
		}
	}
	return guarded
}

// twinsOf returns the templates whose access must allow a template to be listed: itself, and its copies.
func (c *Catalog) twinsOf(e *entry) []*entry {
	return filter(c.lists[e.list].named(e.servedName), func(twin *entry) bool { return twin.grant == e.grant && twin.compiled.access != nil })
}

func bySpecificity(a, b *entry) int {
	if order := cmp.Or(cmp.Compare(a.grant.rank, b.grant.rank), cmp.Compare(a.list, b.list)); order != 0 || a.template == nil {
		return cmp.Or(order, byAge(a.object, b.object))
	}
	return cmp.Or(cmp.Compare(b.template.literalLength, a.template.literalLength), byServedName(a, b))
}
