package schema

import "strings"

// Holds says what a keyword's value is.
type Holds uint8

// What keywords hold. A keyword that is not known holds Unknown.
const (
	Unknown Holds = iota
	// Subschemas is one schema, or an array of them.
	Subschemas
	// NamedSubschemas is an object whose keys are names, not keywords.
	NamedSubschemas
	// Data is JSON that takes part in validation but is no schema.
	Data
	// Annotation is JSON that takes no part in validation.
	Annotation
)

type keyword struct {
	holds Holds
	// since is the first dialect in which the keyword holds subschemas.
	since int
	// inPlace subschemas apply to the same value as their parent.
	inPlace bool
}

var keywords = map[string]keyword{
	"allOf": {Subschemas, 4, true}, "anyOf": {Subschemas, 4, true}, "oneOf": {Subschemas, 4, true}, "not": {Subschemas, 4, true},
	"if": {Subschemas, 7, true}, "then": {Subschemas, 7, true}, "else": {Subschemas, 7, true},
	"dependencies": {NamedSubschemas, 4, true}, "dependentSchemas": {NamedSubschemas, 2019, true},

	"properties": {NamedSubschemas, 4, false}, "patternProperties": {NamedSubschemas, 4, false},
	"additionalProperties": {Subschemas, 4, false}, "propertyNames": {Subschemas, 6, false},
	"items": {Subschemas, 4, false}, "additionalItems": {Subschemas, 4, false},
	"prefixItems": {Subschemas, 2020, false}, "contains": {Subschemas, 6, false},
	"unevaluatedProperties": {Subschemas, 2019, false}, "unevaluatedItems": {Subschemas, 2019, false},
	"contentSchema": {Subschemas, 2019, false},
	"definitions":   {NamedSubschemas, 4, false}, "$defs": {NamedSubschemas, 2019, false},

	"const": {holds: Data}, "enum": {holds: Data}, "dependentRequired": {holds: Data},

	"default": {holds: Annotation}, "examples": {holds: Annotation}, "example": {holds: Annotation},
	"title": {holds: Annotation}, "description": {holds: Annotation}, "$comment": {holds: Annotation},
	"deprecated": {holds: Annotation}, "readOnly": {holds: Annotation}, "writeOnly": {holds: Annotation},
}

// KeywordHolds says what the value of a keyword is.
func KeywordHolds(name string) Holds { return keywords[name].holds }

const defaultDialect = 2020

var dialects = map[string]int{
	"json-schema.org/draft/2020-12/schema": 2020,
	"json-schema.org/draft/2019-09/schema": 2019,
	"json-schema.org/draft-07/schema":      7,
	"json-schema.org/draft-06/schema":      6,
	"json-schema.org/draft-04/schema":      4,
}

// dialectOf returns 0 for a dialect that is not supported.
func dialectOf(uri string) int {
	scheme, rest, _ := strings.Cut(strings.TrimSuffix(uri, "#"), "://")
	if scheme != "http" && scheme != "https" {
		return 0
	}
	return dialects[rest]
}

var (
	tokenEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	tokenUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer extends a JSON pointer by one token.
func Pointer(parent, token string) string {
	return parent + "/" + tokenEscaper.Replace(token)
}
