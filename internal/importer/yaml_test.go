package importer

import (
	"encoding/json"
	"errors"
	"flag"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// TestMain seeds the property tests. -rapid.seed on the command line still overrides it.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

var awkwardText = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"a", "y", "No", "null", "~", "1", "1e3", " ", "  ", "\n", "\n", "\t", "\r", ":", "#", "-", "---", "<<", "?", "|", `"`, "'", `\`, "{", "*",
		"é", "\U0001F600", "\u26A0\uFE0F", "\u200B", "\u0085", "\u2028", "\x00", "\x1b", strings.Repeat("long", 300),
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")
})

func drawTree(t *rapid.T, keys *rapid.Generator[string], depth int) any {
	switch rapid.IntRange(0, 2+min(depth, 3)).Draw(t, "kind") {
	case 0:
		return rapid.SampledFrom([]any{nil, true, json.Number("0"), json.Number("-1.5"), json.Number("1e-7"), json.Number("1e+21")}).Draw(t, "scalar")
	case 1, 2:
		return awkwardText.Draw(t, "text")
	case 3:
		items := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			items = append(items, drawTree(t, keys, depth-1))
		}
		return items
	default:
		return drawMapping(t, keys, depth, 0)
	}
}

func drawMapping(t *rapid.T, keys *rapid.Generator[string], depth, least int) map[string]any {
	mapping := map[string]any{}
	for range rapid.IntRange(least, 3).Draw(t, "members") {
		mapping[keys.Draw(t, "key")] = drawTree(t, keys, depth-1)
	}
	return mapping
}

func TestKubectlReadsBackAnyValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree := drawMapping(t, awkwardText, 4, 1)
		text := string(appendDocument(nil, tree))
		if got, err := readTree(text); err != nil || !sameValue(got, tree) {
			t.Fatalf("%v\n%s\nreads as %s", err, text, appendJSON(nil, got, asWritten))
		}
		for line := range strings.SplitSeq(text, "\n") {
			if !isVisible(line) || strings.HasSuffix(line, " ") || strings.HasPrefix(line, "---") {
				t.Fatalf("the line %q hides something, or would not survive an editor", line)
			}
		}
	})
}

func TestARewriteReadsAsTheNewValueAndKeepsComments(t *testing.T) {
	keys := rapid.SampledFrom([]string{"name", "a", "b", "y"})
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawMapping(t, keys, 4, 1), drawMapping(t, keys, 4, 1)
		text, err := rewrite("# first\n"+string(appendDocument(nil, before))+"# last\n", before, after)
		if got, _ := readTree(text); err != nil || !sameValue(got, after) || !strings.Contains(text, "# first\n") || !strings.Contains(text, "# last\n") {
			t.Fatalf("%v\n%s", err, text)
		}
	})
}

func FuzzRewrite(f *testing.F) {
	f.Add("a: &x {b: 1} # note\nc: *x\n", `{"a": {"b": 2}, "c": {"b": 1}}`)
	f.Add("a:\n- b: |\n    # text\n  c: 1\n-\n  d: 2\n", `{"a": [{"c": 1}, {"d": 3}]}`)
	f.Fuzz(func(t *testing.T, text, wanted string) {
		before, _ := readTree(text)
		value, _ := rawjson.Parse([]byte(wanted))
		after, _ := new(losses).keep(value.Tree()).(map[string]any)
		if len(before) == 0 || len(after) == 0 {
			return
		}
		if rewritten, err := rewrite(text, before, after); err == nil {
			if got, err := readTree(rewritten); err != nil || !sameValue(got, after) {
				t.Fatalf("%v\n%s", err, rewritten)
			}
		}
	})
}

func TestObjectNamesAreValidDistinctAndStable(t *testing.T) {
	name := rapid.OneOf(rapid.StringMatching(`[abAB]{1,2}([_.-]{1,2}[abAB1]{1,2}){0,2}`), awkwardText)
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "names")
		prefix := rapid.SampledFrom([]string{"", "shop", strings.Repeat("a.", 126) + "a"}).Draw(t, "prefix")
		taken := map[string]bool{}
		for name, objectName := range ObjectNames(prefix, names) {
			if taken[objectName] || validation.IsDNS1123Subdomain(objectName) != nil {
				t.Fatalf("%q became %q", name, objectName)
			}
			taken[objectName] = true
			if alone := ObjectNames(prefix, []string{name})[name]; alone != objectName && !strings.HasPrefix(objectName, alone) {
				t.Fatalf("%q is %q alone, and %q among others", name, alone, objectName)
			}
		}
	})
	alone, together := ObjectNames("shop", []string{"getUser"}), ObjectNames("shop", []string{"get_user", "getUser", "get-user"})
	if together["get_user"] != "shop.get-user" || together["getUser"] != alone["getUser"] {
		t.Errorf("got %v and %v", alone, together)
	}
}
