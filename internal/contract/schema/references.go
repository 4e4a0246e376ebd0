package schema

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

const (
	maxURIBytes = 2048
	// maxCompilerWork bounds subschemas × (resources + targets outside the dialect's own keywords),
	// since the compiler goes over all of the first for each of the second.
	maxCompilerWork = 1_000_000
	// maxApplied and maxChain bound how many subschemas apply to one value, and how deep they are stacked.
	maxApplied, maxChain = 50_000, 256
)

// rootURI is the base of a schema that declares none. It names nothing that could be opened.
var rootURI = &url.URL{Scheme: "toolcat", Host: "schema", Path: "/root"}

// resource is a subschema with a URI of its own.
type resource struct {
	uri     *url.URL
	root    *Node
	anchors map[string]*Node
}

type reference struct {
	from            *Node
	keyword, target string
}

// identify reads the keywords that give a node its dialect, its base URI and its anchors.
func (o *Outline) identify(n *Node) {
	if declared := n.Value.Get("$schema"); declared.Kind() == rawjson.String {
		switch dialect := dialectOf(declared.Text()); {
		case dialect == 0:
			o.fault(v1alpha1.ReasonUnsupportedDialect, n.Pointer+"/$schema",
				"%.200q is not supported; use 2020-12 (the default), 2019-09, draft-07, draft-06 or draft-04", declared.Text())
		case n.Parent == nil || n.id(dialect) != "":
			n.dialect = dialect
		}
	}
	id, anchor, _ := strings.Cut(n.id(n.dialect), "#")
	if id != "" || n.Parent == nil {
		uri := n.resource.resolve(id)
		if uri == nil {
			o.fault(v1alpha1.ReasonInvalidSchema, n.Pointer, "the identifier is not a URI of at most %d bytes", maxURIBytes)
			uri = rootURI
		}
		n.resource = &resource{uri: uri, root: n, anchors: map[string]*Node{}}
		o.resources[uri.String()] = n.resource
	}
	if n.dialect >= 2019 {
		anchor = n.Value.Get("$anchor").Text()
	}
	for _, name := range [...]string{anchor, n.dynamicAnchor()} {
		if name != "" {
			n.resource.anchors[name] = n
		}
	}
}

func (n *Node) id(dialect int) string {
	switch {
	case dialect < 2019 && n.Value.Get("$ref").Exists():
		return ""
	case dialect == 4:
		return n.Value.Get("id").Text()
	default:
		return n.Value.Get("$id").Text()
	}
}

func (n *Node) dynamicAnchor() string {
	if n.dialect < 2020 {
		return ""
	}
	return n.Value.Get("$dynamicAnchor").Text()
}

// resolve returns nil for a reference that is malformed or too long.
func (r *resource) resolve(reference string) *url.URL {
	if reference == "" {
		return r.uri
	}
	parsed, err := url.Parse(reference)
	if err != nil {
		return nil
	}
	resolved := r.uri.ResolveReference(parsed)
	if !parsed.IsAbs() && r.uri.Opaque != "" {
		resolved.Opaque = r.uri.Opaque
	}
	if len(resolved.String()) > maxURIBytes {
		return nil
	}
	return resolved
}

// resolveReferences goes by index because following a reference can find more of them.
func (o *Outline) resolveReferences() {
	outside := map[*Node]bool{}
	for i := 0; i < len(o.references) && !o.abandoned; i++ {
		ref := o.references[i]
		target := o.follow(ref)
		if target == nil {
			o.fault(v1alpha1.ReasonUnresolvedRef, Pointer(ref.from.Pointer, ref.keyword),
				"%.200q is no schema within this one, and no file or URL is opened; put the target under $defs", ref.target)
			o.abandoned = o.abandoned || len(o.Faults) == maxFaults
			continue
		}
		ref.from.applied = append(ref.from.applied, target)
		if target.foreign {
			outside[target] = true
		}
		o.checkCompilerWork(len(outside))
	}
	o.checkCompilerWork(len(outside))
}

func (o *Outline) checkCompilerWork(outside int) {
	if (outside+len(o.resources))*o.subschemas > maxCompilerWork {
		o.abandon("", "the schema has too many identifiers, or targets of references outside its dialect's own keywords, for its size; "+
			"use 2020-12, and refer to $defs by pointer")
	}
}

func (o *Outline) follow(ref reference) *Node {
	address, fragment, _ := strings.Cut(ref.target, "#")
	fragment, err := url.PathUnescape(fragment)
	within := ref.from.resource
	if address != "" {
		uri := within.resolve(address)
		if uri == nil {
			return nil
		}
		within = o.resources[uri.String()]
	}
	switch {
	case err != nil || within == nil:
		return nil
	case fragment == "" || fragment[0] == '/':
		return o.nodeAt(within.root.Pointer + fragment)
	}
	target := within.anchors[fragment]
	if ref.keyword == "$dynamicRef" && target != nil && target.dynamicAnchor() == fragment {
		if outermost := o.Nodes[0].resource.anchors[fragment]; outermost != nil && outermost.dynamicAnchor() == fragment {
			return outermost
		}
	}
	return target
}

// nodeAt returns the subschema at a pointer, walking it first if no keyword leads there.
func (o *Outline) nodeAt(pointer string) *Node {
	if known := o.byPointer[pointer]; known != nil {
		return known
	}
	holder, value, walked := o.Nodes[0], o.Nodes[0].Value, 0
	for token := range strings.SplitSeq(pointer[1:], "/") {
		if value = step(value, tokenUnescaper.Replace(token)); !value.Exists() {
			return nil
		}
		walked += 1 + len(token)
		holder = cmp.Or(o.byPointer[pointer[:walked]], holder)
	}
	if value.Kind() != rawjson.Object && value.Kind() != rawjson.Bool {
		return nil
	}
	n := &Node{Value: value, Pointer: pointer, Parent: holder, level: holder.level + 1, dialect: holder.dialect, resource: holder.resource, foreign: true}
	o.visit(n)
	return n
}

// At returns the value that a JSON pointer leads to, which may be absent.
func At(value rawjson.Value, pointer string) rawjson.Value {
	for _, token := range strings.Split(pointer, "/")[1:] {
		value = step(value, tokenUnescaper.Replace(token))
	}
	return value
}

// step follows one token of a JSON pointer.
func step(value rawjson.Value, token string) rawjson.Value {
	if index, err := strconv.Atoi(token); err == nil {
		for item := range value.Items() {
			if index == 0 {
				return item
			}
			index--
		}
	}
	return value.Get(token)
}

// reach is what applying a node to one value leads to, before any part of that value is looked at.
type reach struct {
	applied, chain int
	entered        bool
}

func (o *Outline) checkReach() {
	for _, n := range o.Nodes {
		o.measureReach(n)
	}
}

func (o *Outline) measureReach(n *Node) {
	if o.abandoned || n.reach.applied > 0 {
		return
	}
	if n.reach.entered {
		o.abandon(n.Pointer, "references lead back here without passing into a property or an item, so validation would never end; break the loop")
		return
	}
	n.reach.entered = true
	sum := reach{applied: 1, chain: 1}
	for _, next := range n.applied {
		o.measureReach(next)
		sum.applied, sum.chain = sum.applied+next.reach.applied, max(sum.chain, next.reach.chain+1)
	}
	switch n.reach = sum; {
	case sum.applied > maxApplied:
		o.abandon(n.Pointer, "references multiply until more than %d subschemas apply to one value; refer to each part once", maxApplied)
	case sum.chain > maxChain:
		o.abandon(n.Pointer, "references form a chain of more than %d subschemas; refer to its end", maxChain)
	}
}
