// Package schema admits JSON Schemas, and has jsonschema/v6 validate values against them at a bounded cost.
package schema

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract/pattern"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

const (
	maxLevels     = 64
	maxSubschemas = 10_000
	// maxPointerBytes bounds the sum over all subschemas, since the compiler copies each one's pointer.
	maxPointerBytes = 4 << 20
	maxPatternSize  = 100_000
	// maxComparedBytes bounds the metaschema's search for repeats in lists.
	maxComparedBytes = 2 << 20
	maxFaults        = 100
)

// Fault is one reason to reject a schema.
type Fault struct {
	Reason, Pointer, Message string
}

// Node is one subschema.
type Node struct {
	Value   rawjson.Value
	Pointer string
	// Parent holds the node under Keyword, and then under Name if that keyword has named subschemas.
	Parent        *Node
	Keyword, Name string
	// Loose marks an object under an unknown keyword, which is a schema only if a reference makes it one.
	Loose bool

	level, dialect int
	resource       *resource
	// foreign marks a node under a keyword of another dialect than its own.
	foreign bool
	// applied are the nodes that apply to the same value as this one.
	applied []*Node
	reach   reach
}

// RefOnly reports whether the node's dialect ignores all but its $ref.
func (n *Node) RefOnly() bool {
	return n.dialect < 2019 && n.Value.Get("$ref").Exists()
}

// Outline is every subschema of a schema, used or not.
type Outline struct {
	Nodes  []*Node
	Faults []Fault

	byPointer     map[string]*Node
	resources     map[string]*resource
	references    []reference
	patterns      map[string]*pattern.Pattern
	patternSize   int
	subschemas    int
	pointerBytes  int
	comparedBytes int
	// abandoned is set once a limit is passed, and ends the walk.
	abandoned bool
}

// Read walks a schema, and finds the faults that can be told without its dialect's metaschema.
func Read(root rawjson.Value) *Outline {
	o := &Outline{byPointer: map[string]*Node{}, resources: map[string]*resource{}, patterns: map[string]*pattern.Pattern{}}
	o.visit(&Node{Value: root, level: 1, dialect: defaultDialect, resource: &resource{uri: rootURI}})
	o.resolveReferences()
	if !o.abandoned {
		o.checkReach()
	}
	return o
}

func (o *Outline) fault(reason, pointer, format string, args ...any) {
	if len(o.Faults) < maxFaults {
		o.Faults = append(o.Faults, Fault{Reason: reason, Pointer: pointer, Message: fmt.Sprintf(format, args...)})
	}
}

func (o *Outline) abandon(pointer, format string, args ...any) {
	if !o.abandoned {
		o.fault(v1alpha1.ReasonSchemaTooComplex, pointer, format, args...)
	}
	o.abandoned = true
}

func (o *Outline) visit(n *Node) {
	if !o.count(n) {
		return
	}
	o.Nodes = append(o.Nodes, n)
	if !n.Loose {
		o.byPointer[n.Pointer] = n
		o.identify(n)
	}
	for key, value := range n.Value.Members() {
		if o.abandoned {
			return
		}
		if value.Kind() == rawjson.String {
			o.noteText(n, key, value)
		} else if value.Kind() >= rawjson.Array || value.Kind() == rawjson.Bool {
			o.descend(n, key.Text(), value)
		}
	}
}

func (o *Outline) count(n *Node) (withinLimits bool) {
	if !n.Loose {
		o.subschemas++
	}
	switch o.pointerBytes += len(n.Pointer); {
	case n.level > maxLevels:
		o.abandon(n.Pointer, "the schema is nested more than %d levels deep; flatten it", maxLevels)
	case o.subschemas > maxSubschemas:
		o.abandon("", "the schema has more than %d subschemas; split the tool, or share parts through $defs", maxSubschemas)
	case o.pointerBytes > maxPointerBytes:
		o.abandon("", "the paths of the subschemas add up to more than 4 MiB; shorten the names, or flatten the schema")
	}
	return !o.abandoned
}

func (o *Outline) noteText(n *Node, key, value rawjson.Value) {
	if n.Loose {
		return
	}
	switch name := key.Bytes(); {
	case string(name) == "pattern":
		o.notePattern(n.Pointer+"/pattern", value.Text())
	case string(name) == "$ref", string(name) == "$dynamicRef" && n.dialect >= 2020, string(name) == "$recursiveRef" && n.dialect >= 2019:
		o.references = append(o.references, reference{from: n, keyword: string(name), target: value.Text()})
	}
}

func (o *Outline) notePattern(pointer, source string) {
	if o.patterns[source] != nil {
		return
	}
	switch parsed, err := pattern.Parse(source); {
	case errors.Is(err, pattern.ErrTooLarge):
		o.abandon(pointer, "the pattern is too large or too deeply nested; simplify it")
	case err != nil:
		o.fault(v1alpha1.ReasonInvalidSchema, pointer, "this is not an ECMAScript regular expression: %v", err)
		o.abandoned = o.abandoned || len(o.Faults) == maxFaults
	default:
		o.patterns[source] = parsed
		if o.patternSize += parsed.Size(); o.patternSize > maxPatternSize {
			o.abandon(pointer, "the schema's patterns are too large together; use minLength and maxLength in place of counted repetition")
		}
	}
}

// descend visits whatever subschemas the value of a keyword holds.
func (o *Outline) descend(parent *Node, name string, value rawjson.Value) {
	o.noteUniqueLists(parent, name, value)
	k := keywords[name]
	if k.holds >= Data || k.holds == Unknown && value.Kind() == rawjson.Bool {
		return
	}
	child := Node{
		Parent: parent, Keyword: name, Loose: parent.Loose || k.holds == Unknown,
		level: parent.level + 1, dialect: parent.dialect, resource: parent.resource, foreign: parent.foreign || k.since > parent.dialect,
	}
	inPlace := k.inPlace && k.since <= parent.dialect && !parent.RefOnly()
	pointer := Pointer(parent.Pointer, name)
	if k.holds != NamedSubschemas {
		o.visitAll(child, pointer, value, inPlace)
		return
	}
	for key, member := range value.Members() {
		if o.abandoned {
			return
		}
		child.Name = key.Text()
		memberPointer := Pointer(pointer, child.Name)
		if name == "patternProperties" && !child.Loose {
			o.notePattern(memberPointer, child.Name)
		}
		o.visitAll(child, memberPointer, member, inPlace)
	}
}

// noteUniqueLists prices the lists whose items a metaschema wants unique. The library compares all pairs
// in a short list, and in a long one all pairs of arrays or objects that were made to share its hash.
func (o *Outline) noteUniqueLists(n *Node, keyword string, value rawjson.Value) {
	const comparedPairwise = 20
	switch {
	case n.Loose:
	case keyword == "dependencies", keyword == "dependentRequired":
		for _, names := range value.Members() {
			o.noteUniqueLists(n, "required", names)
		}
	case keyword == "required", keyword == "type", keyword == "enum" && n.dialect < 2019:
		var kinds [rawjson.Object + 1]int
		for item := range value.Items() {
			kinds[item.Kind()]++
		}
		o.comparedBytes += len(value.Raw()) * (kinds[rawjson.Array] + kinds[rawjson.Object] + min(kinds[rawjson.Number], comparedPairwise))
		if o.comparedBytes > maxComparedBytes {
			o.abandon(n.Pointer, "there are too many arrays, objects or numbers under %s to check for repeats; list fewer, or use 2020-12", keyword)
		}
	}
}

// visitAll visits value, or its elements, as copies of like.
func (o *Outline) visitAll(like Node, pointer string, value rawjson.Value, inPlace bool) {
	switch kind := value.Kind(); {
	case kind == rawjson.Object, kind == rawjson.Bool && !like.Loose:
		child := like
		child.Value, child.Pointer = value, pointer
		if inPlace {
			like.Parent.applied = append(like.Parent.applied, &child)
		}
		o.visit(&child)
	case kind == rawjson.Array:
		index := 0
		for item := range value.Items() {
			if kind := item.Kind(); !o.abandoned && (kind >= rawjson.Array || kind == rawjson.Bool) {
				o.count(&Node{Loose: true, Pointer: pointer}) // An array within an array is no node, yet has a path.
				o.visitAll(like, pointer+"/"+strconv.Itoa(index), item, inPlace)
			}
			index++
		}
	}
}

// location returns the URI by which the compiler knows a node.
func (n *Node) location() string {
	return rootURI.String() + "#" + url.PathEscape(n.Pointer)
}
