package schema

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

const (
	// Items are grouped in arrays of at least minGrouped, into at most maxGroups, in the outermost groupedLevels.
	minGrouped, maxGroups, groupedLevels = 8, 128, 3
	maxGroupedBytes                      = 8 << 10
)

// view is what a subschema can tell about a value. The library spends five allocations on each value and
// big.Rat on each number, so it is given only that much, and only one of the items that look alike.
// A view never decides whether a value conforms.
type view struct {
	// whole is for subschemas that need the value as it is.
	whole bool
	// properties is nil, and items is nil, where only the type of an object, or of an array, is looked at.
	properties  map[string]*view
	rest, items *view
	// Numbers strictly between these look alike, but for being integers.
	above, below float64
	// Strings that are not empty, and take at most this many bytes, look alike.
	shortText int
}

var (
	wholeView = &view{whole: true}
	typeView  = &view{above: math.Inf(-1), below: math.Inf(1), shortText: math.MaxInt}
)

// repeated stands for an item that looks like an earlier one, and so has that one's verdict.
type repeated struct{}

// views are made from subschemas in which no meter is installed yet.
type views struct {
	made       map[*jsonschema.Schema]*view
	unfinished []*jsonschema.Schema
}

func (known *views) of(s *jsonschema.Schema) *view {
	if s == nil {
		return typeView
	}
	if v := known.made[s]; v != nil {
		return v
	}
	known.made[s] = wholeView // In case a dynamic reference hid a loop from admission.
	v := known.build(s)
	known.made[s] = v
	return v
}

func (known *views) build(s *jsonschema.Schema) *view {
	if needsWhole(s) {
		return wholeView
	}
	applied := slices.DeleteFunc(inPlace(s), func(next *jsonschema.Schema) bool { return known.of(next) == typeView })
	switch {
	case len(applied) > 1, len(applied) == 1 && looksInside(s):
		return wholeView
	case len(applied) == 1:
		return known.of(applied[0])
	case !looksInside(s):
		return typeView
	}
	v := new(*typeView)
	v.above = max(bound(s.Minimum, v.above), bound(s.ExclusiveMinimum, v.above))
	v.below = min(bound(s.Maximum, v.below), bound(s.ExclusiveMaximum, v.below))
	if s.MultipleOf != nil {
		v.above = math.Inf(1)
	}
	if s.MaxLength != nil {
		v.shortText = *s.MaxLength
	}
	if s.Pattern != nil || s.MinLength != nil && *s.MinLength > 1 {
		v.shortText = 0
	} else if s.MinLength != nil {
		v.shortText = min(v.shortText, math.MaxInt-1)
	}
	known.unfinished = append(known.unfinished, s)
	return v
}

// viewOf fills in the parts of views last, since only through those can a schema come back to itself.
func viewOf(root *jsonschema.Schema) *view {
	known := views{made: map[*jsonschema.Schema]*view{}}
	rootView := known.of(root)
	for len(known.unfinished) > 0 {
		s := known.unfinished[0]
		known.unfinished = known.unfinished[1:]
		additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
		v := known.made[s]
		v.properties, v.rest, v.items = map[string]*view{}, known.of(additional), known.of(laterItems(s))
		for name, property := range s.Properties {
			v.properties[name] = known.of(property)
		}
	}
	return rootView
}

// bound rounds, which keeps order: a number whose float is strictly inside is strictly inside.
func bound(limit *big.Rat, otherwise float64) float64 {
	if limit == nil {
		return otherwise
	}
	rounded, _ := limit.Float64()
	return rounded
}

func needsWhole(s *jsonschema.Schema) bool {
	return s.Const != nil || s.Enum != nil || s.UniqueItems || s.Contains != nil || len(tuple(s)) > 0 || s.AdditionalItems != nil ||
		len(s.PatternProperties) > 0 || s.PropertyNames != nil || tracksEvaluation(s) || s.DynamicRef != nil || s.RecursiveRef != nil
}

// looksInside reports whether a subschema's own keywords tell apart two values of one type.
func looksInside(s *jsonschema.Schema) bool {
	return len(ofParts(s))+len(s.Required)+len(s.Dependencies)+len(s.DependentRequired)+len(s.DependentSchemas) > 0 ||
		s.AdditionalProperties != nil || s.Pattern != nil ||
		[...]*int{s.MinLength, s.MaxLength, s.MinItems, s.MaxItems, s.MinProperties, s.MaxProperties} != [6]*int{} ||
		[...]*big.Rat{s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf} != [5]*big.Rat{}
}

func (v *view) member(key rawjson.Value) *view {
	if declared := v.properties[string(key.Bytes())]; declared != nil {
		return declared
	}
	return v.rest
}

// tree returns as much of a value as the view shows. Arrays are grouped for as many more levels.
func (v *view) tree(value rawjson.Value, levels int) any {
	switch kind := value.Kind(); {
	case v.whole:
	case kind == rawjson.String && v.shortText == math.MaxInt:
		return ""
	case kind == rawjson.Object && v.properties == nil:
		return map[string]any(nil)
	case kind == rawjson.Object:
		object := make(map[string]any, value.Len())
		for key, member := range value.Members() {
			object[key.Text()] = v.member(key).tree(member, levels)
		}
		return object
	case kind == rawjson.Array && v.items == nil:
		return []any(nil)
	case kind == rawjson.Array:
		return v.items.trees(value, levels)
	}
	return value.Tree()
}

func (v *view) trees(array rawjson.Value, levels int) []any {
	trees := make([]any, 0, array.Len())
	var seen map[string]bool
	if cap(trees) >= minGrouped && levels > 0 {
		seen, levels = map[string]bool{}, levels-1
	}
	var look []byte
	for item := range array.Items() {
		if seen != nil && len(seen) < maxGroups && len(item.Raw()) <= maxGroupedBytes {
			if look = v.appendLook(look[:0], item); seen[string(look)] {
				trees = append(trees, repeated{})
				continue
			}
			seen[string(look)] = true
		}
		trees = append(trees, v.tree(item, levels))
	}
	return trees
}

// appendLook appends a value's JSON, with one letter in place of each part that looks like others of its type.
func (v *view) appendLook(dst []byte, value rawjson.Value) []byte {
	raw := value.Raw()
	switch kind := value.Kind(); {
	case v.whole:
	case kind == rawjson.String && len(raw) > 2 && len(raw)-2 <= v.shortText:
		return append(dst, 'S')
	case kind == rawjson.Number:
		if letter := v.numberLook(raw); letter != 0 {
			return append(dst, letter)
		}
	case kind == rawjson.Object && v.properties == nil:
		return append(dst, 'O')
	case kind == rawjson.Object:
		dst = append(dst, '{')
		for key, member := range value.Members() {
			dst = v.member(key).appendLook(append(dst, key.Raw()...), member)
		}
		return append(dst, '}')
	case kind == rawjson.Array && v.items == nil:
		return append(dst, 'A')
	case kind == rawjson.Array:
		dst = append(dst, '[')
		for item := range value.Items() {
			dst = append(v.items.appendLook(dst, item), ',')
		}
		return append(dst, ']')
	}
	return append(dst, raw...)
}

// numberLook is 'I' for an integer and 'F' for a fraction within the view's bounds, and 0 where that is not plain.
func (v *view) numberLook(literal []byte) byte {
	if !math.IsInf(v.above, -1) || !math.IsInf(v.below, 1) {
		if value, err := strconv.ParseFloat(string(literal), 64); err != nil || value <= v.above || value >= v.below {
			return 0
		}
	}
	point := bytes.IndexByte(literal, '.')
	switch {
	case slices.ContainsFunc(literal, func(c byte) bool { return c > '9' }): // An exponent.
		return 0
	case point < 0 || len(bytes.TrimRight(literal, "0")) == point+1:
		return 'I'
	default:
		return 'F'
	}
}
