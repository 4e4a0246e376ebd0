package catalog

import (
	"cmp"
	"slices"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// maxURILength bounds the work of matching. No template serves a longer URI, and one that restricts
// takes it by its beginning alone.
const maxURILength = 8192

// Resource is the resource or template that serves a URI.
type Resource struct {
	Key Key
	// Name is its URI or its template.
	Name string
	// Backend is nil for an inline resource.
	Backend *backend.Config
	// Public says that every caller, anonymous ones included, reads the same.
	Public bool

	spec     *resourceSpec
	template *uriTemplate
}

type resourceSpec struct {
	mimeType string
	member   string // "text" or "blob"
	content  fillable
}

func (c *compiled) compileResource(resource *v1alpha1.MCPResource, template *uriTemplate) {
	spec := &resource.Spec
	c.descriptor, c.findings = contract.AdmitResource(resource)
	c.access = c.compileAccess("spec.access", spec.Access)
	c.resource = &resourceSpec{mimeType: spec.MIMEType}
	var variables []string
	if template != nil {
		variables = template.variables
		const path = "spec.uriTemplate"
		if template.err != nil && !slices.ContainsFunc(c.findings, func(f contract.Finding) bool { return f.Field == path && !f.Warning }) {
			c.report(fault(v1alpha1.ReasonInvalidField, path, "is not a usable RFC 6570 template: %v", template.err))
		}
	}
	switch {
	case spec.BackendRef != nil:
		c.backendRef = spec.BackendRef.Name
	case spec.Blob != nil:
		c.resource.member, c.resource.content = "blob", fillable{*spec.Blob}
	case spec.Text != nil:
		c.resource.member, c.resource.content = "text", c.compileText("spec.text", *spec.Text, variables)
	}
}

// Read returns the ReadResourceResult of an inline resource, for the URI by which it was found.
func (r *Resource) Read(uri string, maxBytes int) ([]byte, error) {
	var values map[string]string
	if len(r.spec.content) > 1 {
		values = r.template.values(uri)
	}
	content, fits := r.spec.content.fill(values, maxBytes)
	if !fits {
		return nil, tooLarge(maxBytes)
	}
	out := rawjson.AppendString([]byte(`{"contents":[{"uri":`), uri)
	if r.spec.mimeType != "" {
		out = rawjson.AppendString(rawjson.AppendKey(out, "mimeType"), r.spec.mimeType)
	}
	out = rawjson.AppendString(rawjson.AppendKey(out, r.spec.member), content)
	return within(append(out, "}]}"...), maxBytes)
}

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

// match returns the entry that holds a URI, if any does, and all whose access must allow it.
//
// A URI belongs to the first namespace, in the catalog's order, that has a match and may publish it; later
// ones can neither serve nor hide it. Within that namespace an exact URI wins, then the most literal template.
func (c *Catalog) match(uri string) (holder *entry, guards []*entry) {
	matches := slices.Clone(c.lists[wire.Resources].named(uri))
	for templates := range c.uris.templates.under(uri) {
		for _, e := range templates {
			if len(uri) <= maxURILength && c.grants.mayPublishURI(e.grant, uri) && e.template.strict().MatchString(uri) {
				matches = append(matches, e)
			}
		}
	}
	if len(matches) > 0 {
		holder = slices.MinFunc(matches, bySpecificity)
	}
	// Servers decode and tidy URIs, so a restriction reaches the other spellings too.
	if len(c.uris.guards) > 0 {
		folded := foldURI(uri)
		matches = c.appendLooseGuards(matches, uri, folded)
		if holder == nil || holder.template != nil {
			matches = append(matches, c.uris.guardedURIs[folded]...)
			if bare := bareURI(folded); bare != folded {
				matches = append(c.appendLooseGuards(matches, uri, bare), c.uris.guardedURIs[bare]...)
			}
		}
	}
	for _, e := range matches {
		if e.compiled.access != nil && (holder == nil || e.grant.rank <= holder.grant.rank) && !slices.Contains(guards, e) {
			guards = append(guards, e)
		}
	}
	if holder != nil && holder.template != nil && hasDotSegment(uri) {
		holder = nil
	}
	return holder, guards
}

func (c *Catalog) appendLooseGuards(guards []*entry, uri, folded string) []*entry {
	for templates := range c.uris.guardedTemplates.under(folded) {
		for _, e := range templates {
			if (c.grants.mayPublishURI(e.grant, folded) || c.grants.mayPublishURI(e.grant, uri)) &&
				(len(uri) > maxURILength || e.template.loose().MatchString(folded)) {
				guards = append(guards, e)
			}
		}
	}
	return guards
}

func bySpecificity(a, b *entry) int {
	if order := cmp.Or(cmp.Compare(a.grant.rank, b.grant.rank), cmp.Compare(a.list, b.list)); order != 0 || a.template == nil {
		return cmp.Or(order, byAge(a.object, b.object))
	}
	return cmp.Or(cmp.Compare(b.template.literalLength(), a.template.literalLength()), byServedName(a, b))
}
