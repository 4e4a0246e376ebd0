package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

var ana = &auth.Caller{
	Provider: "oidc:corp", User: "ana", Groups: []string{"analysts", "emea"}, Scopes: []string{"read"},
	Claims: map[string]any{"regions": []any{"eu", "uk"}, "account": json.Number("9007199254740993"), "level": 3.0},
}

func mustCompile(t testing.TB, place Place, source string) *Rule {
	t.Helper()
	rule, err := Compile(place, v1alpha1.Expression(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return rule
}

func parse(t testing.TB, text string) rawjson.Value {
	t.Helper()
	value, err := rawjson.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestRulesThatCannotWorkAreRefused(t *testing.T) {
	for _, test := range []struct {
		place        Place
		source, want string
	}{
		{InAccess, `arguments.region == "eu"`, "1:1: undeclared reference to 'arguments'; here a rule sees only caller ("},
		{InAccess, `"x" in caller.group`, "undefined field 'group'; here a rule sees only caller (anonymous, claims, groups"},
		{InAccess, `caller.user`, "gives string"},
		{InAccess, `caller.groups == "ops"`, "no matching overload"},
		{InAccess, `caller.user ==`, "Syntax error"},
		{InAccess, `caller.user.matches("(")`, "missing closing )"},
		{InAccess, `duration("soon") > duration("1s")`, "invalid duration"},
		{InCall, `tool.name == "x"`, "undeclared reference to 'tool'"},
		{InCall, `arguments.a.matches(arguments.b)`, "must be written out"},
		{InCall, `arguments.a.replace("", arguments.a) == ""`, "must be written out"},
		{InCall, `arguments.l.all(a, arguments.l.all(b, arguments.l.all(c, a + b != c)))`, "costs too much"},
		{InCall, "[1]" + strings.Repeat(".map(x, {x: x})", 7) + " == []", "keys of a map must be written out"},
		{InCall, "[1]" + strings.Repeat(".map(x, [[[x]]])", 40) + " == []", "costs too much"},
		{InCall, strings.Repeat("1 == 1 && ", 400) + "true", "costs too much"},
		{InCall, `"a".matches("` + strings.Repeat("a{1000}", 500) + `")`, "repeats too much"},
		{InCall, `"a".matches(r"(?i)[B-\x{1E942}]")`, "write out both cases"},
		{InCall, "arguments.?a" + strings.Repeat(".optMap(x, x)", 40) + ".hasValue()", "undeclared reference"},
		{InMatch, `caller.user == "x"`, "undeclared reference to 'caller'"},
		{InMatch, `tool.annotations.destructive`, "destructiveHint"},
		{InFilter, `arguments.count > 3`, "no matching overload"},
	} {
		if _, err := Compile(test.place, v1alpha1.Expression(test.source)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.source, err, test.want)
		}
	}
}

func TestCallRules(t *testing.T) {
	const fails = "error"
	for _, test := range []struct{ source, arguments, want string }{
		{`arguments.region in caller.claims.regions`, `{"region":"eu"}`, "true"},
		{`arguments.region in caller.claims.regions`, `{"region":"us"}`, "false"},
		{`arguments.region in caller.claims.regions`, `{}`, fails},
		{`arguments.?limit.orValue(10) <= 50 && caller.claims.level > 2`, `{}`, "true"},
		{`arguments.force`, `{"force":true}`, "true"},
		{`arguments.force`, `{"force":"true"}`, fails},
		{`arguments.a == null && !has(arguments.b) && "a" in arguments`, `{"a":null}`, "true"},
		{`arguments.m[arguments.k].n == 1`, `{"k":"x","m":{"x":{"n":1}}}`, "true"},
		{`arguments.l.filter(x, x > 1).map(x, x * 2) == [4, 6]`, `{"l":[1,2,3]}`, "true"},
		{`arguments.l.exists(a, caller.groups.exists(g, g == a))`, `{"l":["x","emea"]}`, "true"},
		{`arguments.s.lowerAscii().split("@")[1].matches("^example\\.com$")`, `{"s":"A@Example.com"}`, "true"},
		{`!caller.anonymous && caller.provider == "oidc:corp" && "read" in caller.scopes`, `{}`, "true"},
		{`arguments.host.matches("^[a-z.]{1,253}$") && arguments.tier in {"gold": [1], "silver": [2]}`, `{"host":"a.b","tier":"gold"}`, "true"},
		{`arguments.price < 10`, `{"price":9.5}`, "true"},
		{`arguments.id == 9007199254740993`, `{"id":9007199254740993}`, "true"},
		{`arguments.id == 9007199254740993`, `{"id":9007199254740992}`, "false"},
		{`arguments.id != 9007199254740993`, `{"id":9007199254740993.0}`, "false"},
		{`arguments.id != 9007199254740993`, `{"id":9.007199254740993e15}`, "false"},
		{`arguments.id == caller.claims.account`, `{"id":9007199254740992}`, "false"},
		{`arguments.id == caller.claims.account`, `{"id":9007199254740993}`, "true"},
		{`arguments.id == 18446744073709551615u`, `{"id":18446744073709551615}`, "true"},
		{`arguments.n % 2 == 0`, `{"n":42.0}`, "true"},
		{`arguments.a == arguments.b`, `{"a":100000000000000000001,"b":100000000000000000002}`, fails},
		{`arguments.a == arguments.b`, `{"a":[100000000000000000001],"b":[100000000000000000002]}`, fails},
		{`arguments.a == 1`, `{"a":1,"unread":1e999}`, "true"},
	} {
		holds, err := mustCompile(t, InCall, test.source).Eval(CallInput(ana, parse(t, test.arguments)))
		got := fmt.Sprint(holds)
		if err != nil && !holds {
			got = fails
		}
		if got != test.want {
			t.Errorf("%s on %s: got %s (%v), want %s", test.source, test.arguments, got, err, test.want)
		}
	}
	if !mustCompile(t, InCall, `size(arguments) == 0`).Holds(CallInput(ana, rawjson.Value{})) {
		t.Error("absent arguments are not an empty map")
	}
}

func TestLargeInputsRunOutOfBudget(t *testing.T) {
	arguments := parse(t, fmt.Sprintf(`{"l":[%s0],"s":%q,"m":{}}`, strings.Repeat("1,", 20_000), strings.Repeat("a", 1<<20)))
	for source, affordable := range map[string]bool{
		`arguments.l.all(a, a < 2 && size(arguments.l) > 0 && "l" in arguments)`: true,
		`size(arguments.l.map(a, a + 1)) > 0`:                                    true,
		`!arguments.s.contains("b") && !arguments.s.matches("drop|delete")`:      true,
		`arguments.l.all(a, arguments.l.all(b, true))`:                           false,
		`arguments.l.all(a, !(2 in arguments.l))`:                                false,
		`arguments.l.all(a, [arguments.l] == [arguments.l])`:                     false,
		`arguments.l.all(a, size(arguments.s) > 0)`:                              false,
		`arguments.l.all(a, !arguments.m[?arguments.s].hasValue())`:              false,
		`arguments.l.map(a, arguments.s + arguments.s) != [] || true`:            false,
		`!arguments.s.matches("(a?){500}b")`:                                     false,
	} {
		holds, err := mustCompile(t, InCall, source).Eval(CallInput(ana, arguments))
		if holds != affordable || !affordable && !errors.Is(err, errTooCostly) {
			t.Errorf("%s: got %v, %v", source, holds, err)
		}
	}
}

func TestHintsHaveDefaults(t *testing.T) {
	for annotations, want := range map[string]Hints{
		`{}`:                    {Destructive: true, OpenWorld: true},
		`{"readOnlyHint":true}`: {ReadOnly: true, OpenWorld: true},
		`{"readOnlyHint":true,"destructiveHint":true}`:                          {ReadOnly: true, Destructive: true, OpenWorld: true},
		`{"destructiveHint":false,"idempotentHint":true,"openWorldHint":false}`: {Idempotent: true},
	} {
		if got := HintsOf(parse(t, annotations)); got != want {
			t.Errorf("%s: got %+v", annotations, got)
		}
	}
	rule := mustCompile(t, InMatch, `tool.name == "b_x" && tool.localName == "x" && tool.namespace == "b" &&
		tool.labels.tier == "gold" && tool.annotations.idempotentHint && !tool.annotations.openWorldHint`)
	tool := Tool{Name: "b_x", LocalName: "x", Namespace: "b", Labels: map[string]string{"tier": "gold"}, Hints: Hints{Idempotent: true}}
	if holds, err := rule.Eval(MatchInput(tool)); !holds {
		t.Errorf("the match does not hold: %v", err)
	}
}

func TestAccess(t *testing.T) {
	for _, test := range []struct {
		spec    v1alpha1.Access
		allowed bool
		missing []string
	}{
		{v1alpha1.Access{}, true, nil},
		{v1alpha1.Access{Users: []string{"ana"}, Groups: []string{"operators"}}, true, nil},
		{v1alpha1.Access{Users: []string{"bo"}, Groups: []string{"emea"}}, true, nil},
		{v1alpha1.Access{Users: []string{"analysts"}, Groups: []string{"ana"}}, false, nil},
		{v1alpha1.Access{Scopes: []v1alpha1.Scope{"write", "read"}}, false, []string{"write"}},
		{v1alpha1.Access{Scopes: []v1alpha1.Scope{"write"}, Users: []string{"bo"}}, false, nil},
		{v1alpha1.Access{Scopes: []v1alpha1.Scope{"write"}, When: "false"}, false, nil},
		{v1alpha1.Access{Users: []string{"ana"}, When: `caller.claims.absent == 1`}, false, nil},
		{v1alpha1.Access{Users: []string{"ana"}, When: `caller.nonsense`}, false, nil},
	} {
		access, _ := CompileAccess(&test.spec)
		subject := Subject{Caller: ana}
		if allowed, missing := subject.Allows(access, "shop"), subject.MissingScopes(access, "shop"); allowed != test.allowed || !slices.Equal(missing, test.missing) {
			t.Errorf("%+v: got %v, missing %v", test.spec, allowed, missing)
		}
	}
}

func TestEqualRulesAreShared(t *testing.T) {
	first, _ := CompileAccess(&v1alpha1.Access{Groups: []string{"a", "b"}, When: "true"})
	runtime.GC()
	second, _ := CompileAccess(&v1alpha1.Access{Groups: []string{"b", "a"}, When: "true"})
	other, _ := CompileAccess(&v1alpha1.Access{Users: []string{"a", "b"}, When: "true"})
	if first != second || first == other || first.when != other.when {
		t.Errorf("got %p, %p and %p", first, second, other)
	}
}

func TestOneNamespaceCannotSpendAnothersBudget(t *testing.T) {
	subject := Subject{Caller: &auth.Caller{Groups: make([]string, 1000)}}
	for i := range 20 {
		costly, _ := CompileAccess(&v1alpha1.Access{When: v1alpha1.Expression(fmt.Sprintf(`caller.groups.all(a, caller.groups.all(b, %d >= 0))`, i))})
		if subject.Allows(costly, "greedy") {
			t.Fatal("a million steps were allowed")
		}
	}
	cheap, _ := CompileAccess(&v1alpha1.Access{When: `caller.user == ""`})
	if subject.Allows(cheap, "greedy") || !subject.Allows(cheap, "modest") {
		t.Error("the budget is not kept by namespace")
	}
}

func TestArgumentsRead(t *testing.T) {
	got := mustCompile(t, InCall, `arguments.b.x == arguments["a-1"] || has(arguments.c) || arguments.?d.hasValue() || arguments[caller.user]`).Arguments()
	if want := []string{"a-1", "b", "c", "d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRule(f *testing.F) {
	f.Add(`arguments.l.exists(x, x in caller.groups) ? arguments.?n.orValue(0) + 1 > 2 : matches("a", "b")`, `{"l":["emea"],"n":1e3}`)
	f.Fuzz(func(t *testing.T, source, arguments string) {
		rule, err := Compile(InCall, v1alpha1.Expression(source))
		value, _ := rawjson.Parse([]byte(arguments))
		if err != nil {
			return
		}
		if _, err := rule.Eval(CallInput(ana, value)); err != nil && strings.Contains(err.Error(), functionWeigh) {
			t.Error(err)
		}
	})
}

func BenchmarkCallRule(b *testing.B) {
	rule, arguments := mustCompile(b, InCall, `arguments.region in caller.claims.regions`), parse(b, `{"region":"eu","limit":10}`)
	for b.Loop() {
		if !rule.Holds(CallInput(ana, arguments)) {
			b.Fatal("refused")
		}
	}
}

func BenchmarkAccess(b *testing.B) {
	for name, spec := range map[string]*v1alpha1.Access{"groups": {Groups: []string{"emea"}}, "when": {When: `"emea" in caller.groups`}} {
		access, _ := CompileAccess(spec)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if subject := (Subject{Caller: ana}); !subject.Allows(access, "shop") {
					b.Fatal("refused")
				}
			}
		})
	}
}
