package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

func valueOf(ref *openapi3.SchemaRef) *openapi3.Schema {
	if ref == nil || ref.Value == nil {
		return &openapi3.Schema{}
	}
	return ref.Value
}

// anyPart reports whether test holds for a schema or for one under its allOf, or its anyOf and oneOf as well.
func anyPart(schema *openapi3.Schema, alternatives bool, test func(*openapi3.Schema) bool) bool {
	for parts, i := []*openapi3.Schema{schema}, 0; i < len(parts); i++ {
		if test(parts[i]) {
			return true
		}
		below := parts[i].AllOf
		if alternatives {
			below = slices.Concat(below, parts[i].AnyOf, parts[i].OneOf)
		}
		for _, ref := range below {
			if part := valueOf(ref); !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	return false
}

func mayBeObject(schema *openapi3.Schema) bool {
	return anyPart(schema, true, func(s *openapi3.Schema) bool { return s.Type.Includes("object") || len(s.Properties) > 0 })
}

func mayBeArray(schema *openapi3.Schema) bool {
	return anyPart(schema, true, func(s *openapi3.Schema) bool { return s.Type.Includes("array") || s.Items != nil })
}

// isBytes reports whether a schema stands for raw bytes, in the way of OpenAPI 3.0 or of 3.1.
func isBytes(schema *openapi3.Schema) bool {
	return schema.Format == "binary" || schema.ContentMediaType != "" && schema.ContentEncoding == "" && !mayBeObject(schema)
}

// isRecord reports whether a schema is an object that says no more than which properties it has and needs,
// so that each can be an argument of its own with nothing lost.
func isRecord(schema *openapi3.Schema) bool {
	written, _ := schema.MarshalYAML()
	keywords, isObject := written.(object)
	for keyword := range keywords {
		switch keyword {
		case "type", "properties", "required", "additionalProperties", "nullable", "title", "description", "default",
			"example", "examples", "deprecated", "externalDocs", "xml", "discriminator", "$schema", "$id", "$comment", "$defs":
		default:
			if !strings.HasPrefix(keyword, "x-") || keyword == unresolvedKey {
				return false
			}
		}
	}
	more := schema.AdditionalProperties
	closed := more.Has != nil && !*more.Has
	return isObject && schema.Type.Permits("object") && (closed || len(schema.Properties) > 0 && more.Has == nil && more.Schema == nil) &&
		!slices.ContainsFunc(schema.Required, func(name string) bool { return schema.Properties[name] == nil })
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// plainName keeps the characters that MCP allows in a tool's name, and that hosts allow in an argument's.
func plainName(text string) string {
	if text != "" && !notInNames.MatchString(text) {
		return text
	}
	return cmp.Or(strings.Trim(notInNames.ReplaceAllString(text, "_"), "_"), "value")
}

func unusedName(name, separator string, taken func(string) bool) string {
	unused := name
	for n := 2; taken(unused); n++ {
		unused = name + separator + strconv.Itoa(n)
	}
	return unused
}
