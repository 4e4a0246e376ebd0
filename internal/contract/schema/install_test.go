package schema

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) schema(depth int) string {
	if depth == 0 || g.IntN(4) == 0 {
		return g.pick(`{}`, `true`, `{"type":"null"}`, `{"type":"integer"}`, `{"type":["string","object","array"]}`, `{"not":{"type":"integer"}}`,
			`{"minimum":1}`, `{"exclusiveMinimum":0,"maximum":9007199254740992}`, `{"exclusiveMaximum":2.5,"type":"integer"}`, `{"multipleOf":2}`,
			`{"minLength":1}`, `{"minLength":2}`, `{"maxLength":1}`, `{"pattern":"a"}`, `{"not":{"enum":[1,"a",[]]}}`, `{"uniqueItems":true}`,
			`{"required":["a"]}`, `{"maxItems":1}`, `{"minProperties":1}`, `{"dependentRequired":{"a":["b"]}}`, `{"items":{"$ref":"#"}}`)
	}
	return fmt.Sprintf(g.pick(`{"items":%s,"title":%q}`, `{"properties":{"a":%s,"b":%s}}`, `{"properties":{"a":%s},"additionalProperties":%s}`,
		`{"anyOf":[%s,%s]}`, `{"oneOf":[%s,%s]}`, `{"if":%s,"then":%s}`, `{"not":%s,"items":%s}`, `{"prefixItems":[%s],"items":%s}`,
		`{"dependentSchemas":{"a":%s},"title":%q}`, `{"allOf":[%s],"unevaluatedProperties":%s}`, `{"contains":%s,"items":%s}`), g.schema(depth-1), g.schema(depth-1))
}

// value takes its shape from the generator, and its scalars from leaves.
func (g generator) value(depth int, leaves generator) string {
	switch kind := g.IntN(4 + 3*min(depth, 1)); kind {
	case 0, 1:
		return leaves.pick(`0`, `1`, `2`, `4`, `2.0`, `2.5`, `0.50`, `1e0`, `0.99999999999999999999`, `9007199254740992`, `9007199254740993`)
	case 2:
		return leaves.pick(`""`, `"a"`, `"b"`, `"ab"`, `"é"`, `"\n"`)
	case 3:
		return leaves.pick(`null`, `true`, `[]`, `{}`)
	case 4:
		return "[" + g.value(depth-1, leaves) + "," + g.value(depth-1, leaves) + "]"
	default:
		return `{"a":` + g.value(depth-1, leaves) + `,"` + leaves.pick("b", "c") + `":` + g.value(depth-1, leaves) + "}"
	}
}

// TestSameVerdictAsThePlainLibrary compares with a schema that has no meter installed.
func TestSameVerdictAsThePlainLibrary(t *testing.T) {
	g, verdicts := generator{rand.New(rand.NewPCG(1, 2))}, map[bool]int{}
	for range 400 {
		source := `{"items":` + g.schema(2) + `}`
		ours := admitted(t, source)
		m := meter{}
		_, plain, _ := Read(parsed(t, source)).compile(&m)
		for range 20 {
			shape := g.Uint64()
			item := func() string { return generator{rand.New(rand.NewPCG(shape, 0))}.value(2, g) }
			value := parsed(t, "["+strings.Repeat(item()+",", 2)+item()+"]")
			m.reset(0, extent{})
			want := plain.Validate(value.Tree()) == nil
			if verdicts[want]++; (ours.Validate(value, HideKeys) == nil) != want {
				t.Fatalf("%s on %s: want %t", source, value.Raw(), want)
			}
		}
	}
	if min(verdicts[true], verdicts[false]) < 800 {
		t.Errorf("the cases are lopsided: %v", verdicts)
	}
}

func TestAWrongTypeIsToldTheTypesThatWereDeclared(t *testing.T) {
	for _, want := range [][3]string{
		{`{"type":"integer"}`, `"7"`, "must be of type integer, not string"},
		{`{"type":["integer","null"]}`, `7.5`, "must be of type null or integer, not number"},
		{`{"type":["integer","number"]}`, `"7"`, "must be of type number, not string"},
	} {
		if err := admitted(t, want[0]).Validate(parsed(t, want[1]), NameKeys); err == nil || err.Error() != want[2] {
			t.Errorf("%s on %s: got %v, want %q", want[0], want[1], err, want[2])
		}
	}
}
