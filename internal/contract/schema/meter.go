package schema

import (
	"encoding/json"
	"errors"
	"math/big"
	"slices"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolcat-dev/toolcat/internal/contract/decimal"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// The budget of one validation. A step is about the work of applying one subschema to one value.
const (
	baseSteps, stepsPerByte, maxSteps = 250_000, 8, 10_000_000
	basePatternTime                   = 250 * time.Millisecond
	patternTimePerByte                = 100 * time.Nanosecond
	// errorBytes bounds the errors that the library may be holding, each with a copy of its path.
	errorBytes = 48 << 20
	// maxNumberWidth bounds what goes into big.Rat, where 1e999999 takes milliseconds.
	maxNumberWidth = 1000
)

// ErrTooCostly is for a value whose validation was given up.
var ErrTooCostly = errors.New("checking it against the schema takes too much work; make it smaller or less deeply nested")

// meter counts what one validation has left. The library cannot be cancelled, so running out panics.
type meter struct {
	steps, errors int
	patternTime   time.Duration
	// numberSteps is the price of arithmetic on the widest number of the value.
	numberSteps int
	depth       int
}

// price is the most that some piece of validation can cost.
type price struct {
	steps, numbers, errors int
}

func (p price) plus(other price) price {
	return price{p.steps + other.steps, p.numbers + other.numbers, p.errors + other.errors}
}

func (p price) atLeast(other price) price {
	return price{max(p.steps, other.steps), max(p.numbers, other.numbers), max(p.errors, other.errors)}
}

func (p price) timesUpTo(count int, limit price) price {
	return price{min(p.steps*count, limit.steps), min(p.numbers*count, limit.numbers), min(p.errors*count, limit.errors)}
}

func (m *meter) reset(bytes int, e extent) {
	*m = meter{
		steps:       min(baseSteps+stepsPerByte*bytes, maxSteps),
		errors:      errorBytes / (200 + 16*e.depth),
		patternTime: basePatternTime + time.Duration(bytes)*patternTimePerByte,
		numberSteps: numberSteps(e.widestNumber),
		depth:       e.depth,
	}
}

func numberSteps(width int64) int { return 3 + int(width)/8 }

func (m *meter) spend(p price) {
	m.steps -= p.steps + p.numbers*m.numberSteps
	if m.errors -= p.errors; m.steps < 0 || m.errors < 0 {
		panic(ErrTooCostly)
	}
}

// extent is what makes a value costlier to validate than its length says.
type extent struct {
	depth        int
	widestNumber int64
}

func measure(value rawjson.Value) (e extent) {
	include := func(part rawjson.Value) {
		inner := measure(part)
		e = extent{max(e.depth, inner.depth+1), max(e.widestNumber, inner.widestNumber)}
	}
	switch value.Kind() {
	case rawjson.Number:
		e.widestNumber = decimal.Width(value.Raw())
	case rawjson.Array:
		for item := range value.Items() {
			include(item)
		}
	case rawjson.Object:
		for _, member := range value.Members() {
			include(member)
		}
	default:
	}
	return e
}

// entryPrice covers what the library does with a subschema before it calls the meter, so the parent pays it.
func entryPrice(s *jsonschema.Schema) price {
	p := price{steps: 1, errors: 1}
	if s.Types != nil && slices.Contains(s.Types.ToStrings(), "integer") {
		p.numbers++
	}
	for _, bound := range [...]*big.Rat{s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf} {
		if bound != nil {
			p = p.plus(price{steps: (bound.Num().BitLen() + bound.Denom().BitLen()) / 128, numbers: 1})
		}
	}
	var compared comparison
	if s.Const != nil {
		compared.add(*s.Const)
	}
	if s.Enum != nil {
		compared.add(s.Enum.Values)
	}
	return p.plus(price{steps: compared.sixteenths / 16, numbers: compared.numbers})
}

// comparison is the price of comparing values with constants, in sixteenths of a step.
type comparison struct{ sixteenths, numbers int }

func (c *comparison) add(constant any) {
	c.sixteenths++
	switch constant := constant.(type) {
	case json.Number:
		c.numbers++
		c.sixteenths += 16 * numberSteps(decimal.Width([]byte(constant)))
	case string:
		c.sixteenths += len(constant) / 128
	case []any:
		for _, item := range constant {
			c.add(item)
		}
	case map[string]any:
		for key, member := range constant {
			c.sixteenths += 8 + len(key)/64
			c.add(member)
		}
	}
}

// toll is charged on entering a subschema, for all that it may do short of entering another.
type toll struct {
	meter *meter
	fixed price
	// parts pays for the declared properties or the tuple; no single one is dearer than dearestPart.
	parts, dearestPart price
	// passes is how often the keys of an object, and itemPasses how often the items of an array, are gone over.
	passes, itemPasses int
	bytesPerStep       int
	dynamic            bool
}

func (t *toll) charge(value any) error {
	p := t.fixed
	switch value := value.(type) {
	case string:
		p.steps += len(value) / t.bytesPerStep
	case []any:
		p = p.plus(t.forParts(len(value), t.itemPasses))
	case map[string]any:
		p = p.plus(t.forParts(len(value), t.passes))
	}
	if t.dynamic {
		p.steps += 4 * t.meter.depth // The library searches the whole chain of scopes.
	}
	t.meter.spend(p)
	return nil
}

func (t *toll) forParts(count, passes int) price {
	return t.dearestPart.timesUpTo(count, t.parts).plus(price{steps: count * passes / 4, errors: count * passes / 16})
}
