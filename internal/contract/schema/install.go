package schema

import (
	"encoding/json"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/toolcat-dev/toolcat/internal/contract/decimal"
)

// maxFailingItems is how many items of one array are reported.
const maxFailingItems = 3

// installer puts a meter into a compiled schema.
type installer struct {
	meter   *meter
	entry   map[*jsonschema.Schema]price
	dearest price
	// tracks is set where the library keeps a set of the parts of a value that are not yet evaluated.
	tracks bool
}

// install meters all subschemas, and returns the first.
func (m *meter) install(all []*jsonschema.Schema) *jsonschema.Schema {
	in := installer{meter: m, entry: make(map[*jsonschema.Schema]price, len(all))}
	for _, s := range all {
		if s.DraftVersion < 2019 && s.Ref != nil {
			s.Const = nil // The one sibling of $ref that the library fails to ignore.
		}
		in.entry[s] = entryPrice(s)
		in.dearest = in.dearest.atLeast(in.entry[s])
		in.tracks = in.tracks || tracksEvaluation(s)
	}
	for _, s := range all {
		// The format is the only callback that runs before the library descends. Taking its place also
		// makes "format" an annotation in every dialect.
		s.Format = &jsonschema.Format{Validate: in.tollOf(s).charge}
		if s.DraftVersion > 6 && len(inPlace(s))+len(ofParts(s))+len(s.DependentRequired) == 0 {
			s.DraftVersion = 6 // The same keywords there, but the library does not copy each string.
		}
		in.meterRepetition(s)
		spareIntegers(s)
	}
	return all[0]
}

func tracksEvaluation(s *jsonschema.Schema) bool {
	return s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil
}

func (in *installer) tollOf(s *jsonschema.Schema) *toll {
	t := &toll{meter: in.meter, passes: 1, bytesPerStep: 1024, dynamic: s.DynamicRef != nil || s.RecursiveRef != nil}
	if s.MinLength != nil || s.MaxLength != nil {
		t.bytesPerStep = 128
	}
	applied := inPlace(s)
	for _, next := range applied {
		t.fixed = t.fixed.plus(in.entry[next])
	}
	if t.dynamic {
		t.fixed = t.fixed.plus(in.dearest)
	}
	if in.tracks {
		t.itemPasses = 2 * (1 + len(applied))
		t.passes += t.itemPasses
	}
	names := len(s.Required) + len(s.DependentSchemas) + len(s.Dependencies)
	for _, needed := range s.DependentRequired {
		names += 1 + len(needed)
	}
	for _, dependency := range s.Dependencies {
		needed, _ := dependency.([]string)
		names += len(needed)
	}
	t.fixed = t.fixed.plus(price{steps: names / 4, errors: names/8 + len(s.DependentRequired) + len(s.Dependencies)})
	for _, part := range slices.AppendSeq(slices.Clone(tuple(s)), maps.Values(s.Properties)) {
		t.parts, t.dearestPart = t.parts.plus(in.entry[part]), t.dearestPart.atLeast(in.entry[part])
	}
	return t
}

// meterRepetition takes over the keywords that apply one subschema to any number of values.
func (in *installer) meterRepetition(s *jsonschema.Schema) {
	if later := laterItems(s); later != nil {
		s.Extensions = append(s.Extensions, &eachItem{gate: in.gateOf(later), from: len(tuple(s))})
		if s.Items2020, s.AdditionalItems = nil, nil; len(tuple(s)) == 0 {
			s.Items = nil
		}
	}
	if s.UniqueItems {
		s.UniqueItems, s.Extensions = false, append(s.Extensions, uniqueItems{in.meter})
	}
	if additional, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
		s.AdditionalProperties = in.gated(additional)
	}
	for expression, matching := range s.PatternProperties {
		s.PatternProperties[expression] = in.gated(matching)
	}
	for _, field := range [...]**jsonschema.Schema{&s.PropertyNames, &s.Contains, &s.UnevaluatedProperties, &s.UnevaluatedItems} {
		if *field != nil {
			*field = in.gated(*field)
		}
	}
	for name, property := range s.Properties {
		if tracksEvaluation(property) {
			s.Properties[name] = in.gated(property)
		}
	}
	for i, item := range tuple(s) {
		if tracksEvaluation(item) {
			tuple(s)[i] = in.gated(item)
		}
	}
}

// gate pays for entering a subschema, and gives back the room for errors when the value passes.
type gate struct {
	meter  *meter
	schema *jsonschema.Schema
	price  price
	tracks bool
}

func (in *installer) gateOf(s *jsonschema.Schema) gate {
	return gate{meter: in.meter, schema: s, price: in.entry[s], tracks: tracksEvaluation(s)}
}

// blank has the private fields that the library expects of any subschema, and asserts nothing.
var blank = sync.OnceValue(func() *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	_ = compiler.AddResource(rootURI.String(), map[string]any{"$comment": ""}) // It fails only for a repeated URI.
	return compiler.MustCompile(rootURI.String())
})

func (in *installer) gated(s *jsonschema.Schema) *jsonschema.Schema {
	g, wrapper := in.gateOf(s), *blank()
	wrapper.Location, wrapper.DraftVersion, wrapper.Extensions = s.Location, 6, []jsonschema.SchemaExt{&g}
	return &wrapper
}

func (g *gate) Validate(ctx *jsonschema.ValidatorContext, value any) { g.passes(ctx, value, nil) }

func (g *gate) passes(ctx *jsonschema.ValidatorContext, value any, path []string) bool {
	room, p := g.meter.errors, g.price
	if object, ok := value.(map[string]any); ok && (g.tracks || path == nil) {
		p.steps += len(object)
	} else if array, ok := value.([]any); ok && g.tracks {
		p.steps += len(array)
	}
	g.meter.spend(p)
	if err := ctx.Validate(g.schema, value, path); err != nil {
		ctx.AddErr(err)
		return false
	}
	g.meter.errors = room
	return true
}

// eachItem is "items", but stops after a few failures, where the library would keep millions.
type eachItem struct {
	gate gate
	from int
}

func (e *eachItem) Validate(ctx *jsonschema.ValidatorContext, value any) {
	items, _ := value.([]any)
	for i, failures := e.from, 0; i < len(items) && failures < maxFailingItems; i++ {
		if !e.gate.passes(ctx, items[i], []string{strconv.Itoa(i)}) {
			failures++
		}
	}
}

// uniqueItems picks the pairs that the library compares. The library's own hash ignores signs and the ends
// of arrays, so a caller could make it compare all pairs.
type uniqueItems struct{ meter *meter }

var hashSeed = maphash.MakeSeed()

func (u uniqueItems) Validate(ctx *jsonschema.ValidatorContext, value any) {
	items, _ := value.([]any)
	if len(items) < 2 {
		return
	}
	seen := make(map[uint64]int, min(len(items), 1024))
	for i, item := range items {
		before, sum := u.meter.steps, u.hash(item)
		earlier, found := seen[sum]
		if !found {
			seen[sum] = i
			continue
		}
		u.meter.spend(price{numbers: before - u.meter.steps})
		if equal, _ := ctx.Equals(items[earlier], item); !equal {
			panic(ErrTooCostly) // A collision of 64 secret bits.
		}
		ctx.AddError(&kind.UniqueItems{Duplicates: [2]int{earlier, i}})
		return
	}
}

func (u uniqueItems) hash(value any) (sum uint64) {
	u.meter.spend(price{steps: 1})
	switch value := value.(type) {
	case json.Number:
		return maphash.Comparable(hashSeed, decimal.Parse(string(value)))
	case string:
		u.meter.spend(price{steps: len(value) / 1024})
		return maphash.Comparable(hashSeed, [2]uint64{'"', maphash.String(hashSeed, value)})
	case []any:
		for _, item := range value {
			sum = maphash.Comparable(hashSeed, [2]uint64{sum, u.hash(item)})
		}
		return maphash.Comparable(hashSeed, [2]uint64{'[', sum})
	case map[string]any:
		for key, member := range value {
			sum += maphash.Comparable(hashSeed, [2]uint64{u.hash(key), u.hash(member)})
		}
		return maphash.Comparable(hashSeed, [2]uint64{'{', sum})
	case bool:
		return maphash.Comparable(hashSeed, value)
	default:
		return 0
	}
}
