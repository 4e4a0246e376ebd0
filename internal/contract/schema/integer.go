package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/toolcat-dev/toolcat/internal/contract/decimal"
)

// spareIntegers has a number's digits say whether it is an integer. The library would print it and build a
// big.Rat, which is an eighth of the cost of validating ordinary rows.
func spareIntegers(s *jsonschema.Schema) {
	if s.Types == nil {
		return
	}
	switch want := s.Types.ToStrings(); {
	case slices.Contains(want, "number"):
		// Then "number" beside "integer" is always ours, and messages can leave it out.
		*s.Types = 0
		for _, name := range without(want, "integer") {
			s.Types.Add(name)
		}
	case slices.Contains(want, "integer") && s.Ref == nil:
		s.Types.Add("number")
		s.Extensions = append(s.Extensions, wholeNumber{want})
	}
}

// declaredTypes undoes spareIntegers, for a message.
func declaredTypes(want []string) []string {
	if slices.Contains(want, "integer") {
		return without(want, "number")
	}
	return want
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}

type wholeNumber struct{ want []string }

func (w wholeNumber) Validate(ctx *jsonschema.ValidatorContext, value any) {
	if number, ok := value.(json.Number); ok && strings.ContainsAny(string(number), ".eE") && !decimal.Parse(string(number)).IsInteger() {
		ctx.AddError(&kind.Type{Got: "number", Want: w.want})
	}
}
