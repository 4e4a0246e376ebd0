package schema

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// reachable returns the entries, in their order, and then every subschema that they lead to.
func reachable(entries []*jsonschema.Schema) (all []*jsonschema.Schema) {
	seen := map[*jsonschema.Schema]bool{}
	add := func(found []*jsonschema.Schema) {
		for _, s := range found {
			if !seen[s] {
				seen[s], all = true, append(all, s)
			}
		}
	}
	add(entries)
	for done := 0; done != len(all); done++ {
		add(inPlace(all[done]))
		add(ofParts(all[done]))
	}
	return all
}

// inPlace returns the subschemas that apply to the same value as s.
func inPlace(s *jsonschema.Schema) []*jsonschema.Schema {
	found := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, subschemasIn(s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else))
	if s.DynamicRef != nil {
		found = append(found, s.DynamicRef.Ref)
	}
	found = append(found, subschemasIn(slices.Collect(maps.Values(s.Dependencies))...)...)
	return slices.AppendSeq(found, maps.Values(s.DependentSchemas))
}

// ofParts returns the subschemas that apply to the properties, the names or the items of a value.
func ofParts(s *jsonschema.Schema) []*jsonschema.Schema {
	found := subschemasIn(s.AdditionalProperties, s.UnevaluatedProperties, s.PropertyNames,
		s.Items, s.AdditionalItems, s.PrefixItems, s.Items2020, s.UnevaluatedItems, s.Contains)
	return slices.AppendSeq(slices.AppendSeq(found, maps.Values(s.Properties)), maps.Values(s.PatternProperties))
}

// subschemasIn picks them out of fields that the library types loosely.
func subschemasIn(fields ...any) (found []*jsonschema.Schema) {
	for _, field := range fields {
		switch field := field.(type) {
		case *jsonschema.Schema:
			if field != nil {
				found = append(found, field)
			}
		case []*jsonschema.Schema:
			found = append(found, field...)
		}
	}
	return found
}

// tuple returns the subschemas of the first items of an array, in any dialect.
func tuple(s *jsonschema.Schema) []*jsonschema.Schema {
	if first, ok := s.Items.([]*jsonschema.Schema); ok {
		return first
	}
	return s.PrefixItems
}

// laterItems returns the subschema of the items after the tuple, or nil.
func laterItems(s *jsonschema.Schema) *jsonschema.Schema {
	for _, field := range [...]any{s.Items2020, s.Items, s.AdditionalItems} {
		if found, ok := field.(*jsonschema.Schema); ok && found != nil {
			return found
		}
	}
	return nil
}
