package catalog_test

import (
	"testing"

	"github.com/toolcat-dev/toolcat/internal/catalog"
)

func TestJudge(t *testing.T) {
	const open = "inputSchema: {type: object}, result: {content: []}"
	c := mainOf(t,
		doc("MCPCatalog shop/main", `toolRules: [
		  {match: tool.annotations.destructiveHint, confirm: {message: Destructive.}},
		  {match: 'tool.labels.audited != "no"', callRules: [{expression: '!has(arguments.bulk)', message: No bulk.}]}]`),
		doc("MCPTool shop/read", open+", annotations: {readOnlyHint: true}", `labels: {audited: "no"}`),
		doc("MCPTool shop/plan", open+`, annotations: {destructiveHint: false}, confirm: {when: arguments.cost > 10}`),
		doc("MCPTool shop/route", open+`, confirm: {when: arguments.region == "eu", message: "Europe?"},
		  callRules: [{expression: arguments.region in caller.claims.regions, message: Not your region.}]`))
	for _, test := range []struct {
		tool, arguments string
		want            catalog.Ruling
	}{
		{"read", `{"bulk":true}`, catalog.Ruling{}},
		{"plan", `{"cost":1}`, catalog.Ruling{}},
		{"plan", `{"cost":11}`, catalog.Ruling{Confirm: true}},
		{"plan", `{}`, catalog.Ruling{Confirm: true}},               // A condition that cannot be evaluated asks.
		{"plan", `{"bulk":1}`, catalog.Ruling{Refusal: "No bulk."}}, // A match that cannot be evaluated applies.
		{"route", `{"region":"eu"}`, catalog.Ruling{Confirm: true, Question: "Destructive.\nEurope?"}},
		{"route", `{"region":"us"}`, catalog.Ruling{Refusal: "Not your region."}},
		{"route", `{}`, catalog.Ruling{Refusal: "Not your region."}},
	} {
		tool, _ := viewOf(c, analyst).Tool(test.tool)
		if got := tool.Judge(analyst, parse(t, test.arguments)); got != test.want {
			t.Errorf("%s %s: got %+v", test.tool, test.arguments, got)
		}
	}
}
