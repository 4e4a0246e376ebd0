package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/catalog"
)

func TestCompletion(t *testing.T) {
	const (
		reserved = "{values: [production], " + operatorsOnly + "}"
		sample   = "rules: [{values: [staging, development]}, " + reserved + "]"
	)
	for name, test := range map[string]struct {
		policies    []string
		caller      *auth.Caller
		typed, want string
	}{
		"no policy":              {nil, operator, "", "[] of 0"},
		"analyst":                {[]string{sample}, analyst, "", "[development staging] of 2"},
		"operator":               {[]string{sample}, operator, "", "[development production staging] of 3"},
		"no hint of hidden":      {[]string{sample}, analyst, "prod", "[] of 0"},
		"prefixes first":         {[]string{"rules: [{values: [a-Ét, Été, zz, état]}]"}, analyst, "éT", "[état Été a-Ét] of 3"},
		"policies add up":        {[]string{"rules: [{values: [b, a]}]", "rules: [{values: [c, b]}], maxResults: 2"}, analyst, "", "[a b] of 3"},
		"the cap keeps prefixes": {[]string{"rules: [{values: [ab, ac-b, b]}], maxResults: 2"}, analyst, "b", "[b ab] of 3"},
		"one broken mutes all":   {[]string{sample, "rules: [{values: [a], filter: nonsense}]"}, operator, "", "[] of 0"},
		"one unresolved too":     {[]string{sample, "rules: [{valuesFrom: {name: absent, key: all}}]"}, operator, "", "[] of 0"},
		"listed for all as well": {[]string{"rules: [{values: [production]}, " + reserved + "]"}, analyst, "", "[production] of 1"},
		"backend":                {[]string{"rules: [{fromBackend: true}]", sample}, analyst, "", "[development preview staging] of 3, asked"},
		"backend for operator":   {[]string{"rules: [{fromBackend: true}, " + reserved + "]"}, operator, "PRO", "[Production production] of 2, asked"},
		"backend not for them":   {[]string{"rules: [{fromBackend: true, " + operatorsOnly + "}]"}, analyst, "", "[] of 0"},
		"filtered out stays out": {[]string{`rules: [{fromBackend: true}, {values: [production], filter: "false", ` + operatorsOnly + "}]"}, operator, "pr", "[preview] of 1, asked"},
		"filter":                 {[]string{`rules: [{values: [eu-1, eu-2, us-1], filter: 'value.startsWith(arguments.region) && arguments.region in caller.claims.regions'}]`}, analyst, "", "[eu-1 eu-2] of 2"},
		"a failing filter":       {[]string{`rules: [{values: [a], filter: 'caller.claims.absent == 1'}]`}, analyst, "", "[] of 0"},
		"a saved ConfigMap":      {[]string{"rules: [{valuesFrom: {name: values, key: all}}]"}, analyst, "", "[a b] of 2"},
	} {
		manifests := []string{
			doc("MCPCatalog shop/main", ""), doc("MCPBackend shop/api", "url: https://example.com"),
			doc("MCPPrompt shop/review", "arguments: [{name: region}, {name: stage}], backendRef: {name: api}"),
			"---\n" + `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: values, labels: {toolcat.dev/completion: "true"}}, data: {all: "\uFEFFb\r\n\r\n a \r\nb"}}` + "\n",
		}
		for i, policy := range test.policies {
			manifests = append(manifests, doc(fmt.Sprintf("CompletionPolicy shop/p%d", i), "ref: {prompt: review}, argument: stage, "+policy))
		}
		completion, _ := viewOf(mainOf(t, manifests...), test.caller).Completion(v1alpha1.CompletionRef{Prompt: "review"}, "stage")
		values, total := completion.Suggest(test.typed, map[string]string{"region": "eu"},
			[]string{"production", "Production", "preview", "preview", "pr\u202Eo", strings.Repeat("pr", 1000)})
		got := fmt.Sprintf("%v of %d", values, total)
		if completion.Backend != nil {
			got += ", asked"
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestCompletionOfTemplates(t *testing.T) {
	const template = "doc://{team}/{name}"
	c := mainOf(t, doc("MCPCatalog shop/main", ""),
		doc("MCPResource shop/docs", `uriTemplate: "`+template+`", text: x`),
		doc("MCPResource shop/secret", `uri: "doc://ops/caf%C3%A9%20plan", text: x, `+operatorsOnly),
		doc("MCPResource shop/paused", `uri: "doc://ops/paused", text: x, suspend: true`),
		doc("MCPResource shop/board", `uriTemplate: "doc://board/{name}", text: x, `+operatorsOnly),
		doc("CompletionPolicy shop/names", `ref: {resource: "`+template+`"}, argument: name, rules: [{values: [café plan, open, paused]}]`),
		doc("CompletionPolicy shop/teams", `ref: {resource: "`+template+`"}, argument: team, rules: [{values: [board, ops]}]`))
	for _, test := range []struct {
		caller               *auth.Caller
		argument, team, want string
	}{
		{analyst, "name", "ops", "[open] 1"},
		{analyst, "name", "dev", "[café plan open paused] 3"},
		{analyst, "name", "board", "[] 0"},
		{analyst, "team", "", "[ops] 1"},
		{operator, "name", "ops", "[café plan open] 2"},
	} {
		completion, _ := viewOf(c, test.caller).Completion(v1alpha1.CompletionRef{Resource: template}, test.argument)
		if got := fmt.Sprint(completion.Suggest("", map[string]string{"team": test.team}, nil)); got != test.want {
			t.Errorf("%s, %s of %s: got %s, want %s", test.caller.User, test.argument, test.team, got, test.want)
		}
	}
	if completion, reason := viewOf(c, analyst).Completion(v1alpha1.CompletionRef{Resource: "doc://board/{name}"}, "name"); completion != nil || reason != catalog.ReasonAccessDenied {
		t.Errorf("a hidden template completes: %s", reason)
	}
}
