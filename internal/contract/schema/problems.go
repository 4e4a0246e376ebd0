package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// maxVisited bounds the library's errors that are put into words.
const maxVisited = 1000

// problem is one way in which a value breaks a schema. The library's own messages quote the value.
type problem struct {
	pointer string
	// text is a predicate, such as "must be a string".
	text string
}

// sentence leaves out the subject where it is the one at pointer.
func (p problem) sentence(pointer string) string {
	if p.pointer == pointer {
		return p.text
	}
	return p.pointer + " " + p.text
}

// wording puts errors into words. With names, it writes any other key of value as "*".
type wording struct {
	value   rawjson.Value
	names   map[string]bool
	visited int
}

func problemsOf(err *jsonschema.ValidationError, w wording) []problem {
	return w.problems([]*jsonschema.ValidationError{err})
}

func (w *wording) problems(errs []*jsonschema.ValidationError) (found []problem) {
	for _, err := range errs {
		if w.visited++; w.visited > maxVisited && len(found) > 0 {
			break
		}
		found = append(found, w.problemsIn(err)...)
	}
	slices.SortFunc(found, func(a, b problem) int { return cmp.Or(cmp.Compare(a.pointer, b.pointer), cmp.Compare(a.text, b.text)) })
	return slices.Compact(found)
}

func (w *wording) problemsIn(err *jsonschema.ValidationError) (found []problem) {
	switch err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return w.problems(err.Causes)
	}
	pointer := w.pointer(err.InstanceLocation)
	each := func(names []string, name func(string) string, text string) {
		for _, one := range slices.Sorted(slices.Values(names))[:min(len(names), 20)] {
			found = append(found, problem{Pointer(pointer, name(one)), text})
		}
	}
	switch k := err.ErrorKind.(type) {
	case *kind.Required:
		each(k.Missing, shorten, "is required")
	case *kind.DependentRequired:
		each(k.Missing, shorten, fmt.Sprintf("is required together with %q", shorten(k.Prop)))
	case *kind.Dependency:
		each(k.Missing, shorten, fmt.Sprintf("is required together with %q", shorten(k.Prop)))
	case *kind.AdditionalProperties:
		each(k.Properties, w.key, "is not allowed")
	case *kind.PropertyNames:
		// The library's location for this kind is overwritten as it goes on, so only the name is sure.
		found = []problem{{"", fmt.Sprintf("has a property whose name %q is not allowed", w.key(k.Property))}}
	case *kind.AnyOf, *kind.OneOf:
		if len(err.Causes) > 0 {
			return w.alternatives(pointer, err.Causes)
		}
		found = []problem{{pointer, "must fit exactly one alternative, and fits several"}}
	default:
		found = []problem{{pointer, predicate(k)}}
	}
	return found
}

// alternatives reports the one alternative that is of the value's type, or else the first problem of each.
func (w *wording) alternatives(pointer string, causes []*jsonschema.ValidationError) []problem {
	var texts []string
	var near [][]problem
	for _, cause := range causes[:min(len(causes), 8)] {
		problems := w.problemsIn(cause)
		if len(problems) == 0 {
			continue
		}
		if first := problems[0]; first.pointer != pointer || !strings.HasPrefix(first.text, wrongType) {
			near = append(near, problems)
		}
		texts = append(texts, problems[0].sentence(pointer))
		if w.visited > maxVisited {
			break
		}
	}
	if len(near) == 1 && len(texts) == len(causes) {
		return near[0]
	}
	return []problem{{pointer, fmt.Sprintf("fits no alternative (%.600s)", strings.Join(slices.Compact(texts), ", or "))}}
}

func (w *wording) pointer(path []string) (pointer string) {
	value := w.value
	for _, token := range path {
		shown := token
		if value.Kind() != rawjson.Array {
			shown = w.key(token)
		}
		pointer, value = Pointer(pointer, shown), w.descend(value, token)
	}
	return pointer
}

// descend is step, but counts long searches against the errors that may be visited.
func (w *wording) descend(value rawjson.Value, token string) rawjson.Value {
	w.visited += len(value.Raw()) >> 16
	return step(value, token)
}

func (w *wording) key(name string) string {
	if w.names != nil && !w.names[name] {
		return "*"
	}
	return shorten(name)
}

func shorten(name string) string { return fmt.Sprintf("%.128s", name) }

const wrongType = "must be of type "

func predicate(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Type:
		return wrongType + strings.Join(declaredTypes(k.Want), " or ") + ", not " + k.Got
	case *kind.Const:
		return "must be " + constant(k.Want)
	case *kind.Enum:
		return "must be one of " + constant(k.Want[:min(len(k.Want), 100)])
	case *kind.Pattern:
		return fmt.Sprintf("must match the pattern %.300s", k.Want)
	case *kind.Format:
		return "must be a valid " + k.Want
	case *kind.Minimum:
		return "must be at least " + number(k.Want)
	case *kind.Maximum:
		return "must be at most " + number(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + number(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + number(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + number(k.Want)
	case *kind.UniqueItems:
		return fmt.Sprintf("must have unique items, but those at %d and %d are equal", k.Duplicates[0], k.Duplicates[1])
	case *kind.Not:
		return "must not fit the schema under not"
	case *kind.FalseSchema:
		return "is not allowed"
	default:
		return countPredicate(k)
	}
}

func countPredicate(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have at least %d items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have at most %d items", k.Want)
	case *kind.AdditionalItems:
		return "has more items than the schema lists"
	case *kind.MinProperties:
		return fmt.Sprintf("must have at least %d properties", k.Want)
	case *kind.MaxProperties:
		return fmt.Sprintf("must have at most %d properties", k.Want)
	case *kind.Contains:
		return "must have an item that fits the schema under contains"
	case *kind.MinContains:
		return fmt.Sprintf("must have at least %d items that fit the schema under contains", k.Want)
	case *kind.MaxContains:
		return fmt.Sprintf("must have at most %d items that fit the schema under contains", k.Want)
	default:
		return "does not fit the schema"
	}
}

func constant(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was read from JSON.
	return fmt.Sprintf("%.600s", strings.TrimSpace(text.String()))
}

func number(value *big.Rat) string {
	digits, _ := value.FloatPrec()
	return value.FloatString(digits)
}

// sameLocation reports whether one of the library's locations is the given pointer.
func sameLocation(location, pointer string) bool {
	_, fragment, _ := strings.Cut(location, "#")
	fragment, err := url.PathUnescape(fragment)
	return err == nil && fragment == pointer
}
