//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolcat-dev/toolcat/test/harness"
)

func (*cluster) samplesShowTheirStatus(t *testing.T) {
	tools := []string{"mcptool/tag-catalog", "mcptool/route-report", "mcptool/evidence-bundle", "mcptool/search-evidence"}
	others := []string{"mcpcatalog/main", "mcpbackend/demo", "mcpprompt/deployment-review", "completionpolicy/environments",
		"mcpresource/incident", "mcpresource/postmortem"}
	await := func(condition string, objects ...string) {
		kubectl(t, append([]string{"-n", "demo", "wait", "--for", "condition=" + condition, timeout}, objects...)...)
	}
	await("Ready", slices.Concat(tools, others)...)
	await("InSync", tools...)
	await("Accepted=False", "mcptool/leaky-lookup")

	table := kubectl(t, "-n", "demo", "get", "toolcat")
	for _, row := range []string{
		`/main +http://toolcat-gateway\.toolcat-system\.svc:8080/mcp/demo/main +4 +1 +True`,
		`/route-report +route_report +True`,
		`/leaky-lookup +False +HeaderSensitive`,
	} {
		if !regexp.MustCompile(row).MatchString(table) {
			t.Errorf("no row matches %s:\n%s", row, table)
		}
	}
}

func expect[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if harness.JSON(got) != want {
		t.Errorf("%s: got %s, want %s", what, harness.JSON(got), want)
	}
}

func (c *cluster) officialClientUsesTheSamples(t *testing.T) {
	for _, revision := range []string{harness.Modern, harness.Legacy} {
		for _, caller := range []string{"analyst", "operator"} {
			t.Run(revision+"/"+caller, func(t *testing.T) {
				endpoint := c.demo(t, caller)
				endpoint.Revision = revision
				client := harness.Connect(t, endpoint)
				expect(t, "the revision", client.InitializeResult().ProtocolVersion, `"`+revision+`"`)
				useTools(t, client, revision)
				useWhatDiffersByCaller(t, client, caller == "operator")
			})
		}
	}
}

func useTools(t *testing.T, client *harness.Client, revision string) {
	names, err := client.ToolNames(t.Context())
	harness.Must(t, err)
	expect(t, "the tools", names, `["evidence_bundle","route_report","search_evidence","tag_catalog"]`)

	tags, err := client.Call(t.Context(), "tag_catalog", `{}`)
	harness.Must(t, err)
	expect(t, "the tags as text", tags.Content, `[{"type":"text","text":"[\"cache\",\"latency\",\"rollout\"]"}]`)
	if revision == harness.Modern {
		expect(t, "the tags", tags.StructuredContent, `["cache","latency","rollout"]`)
	}

	routed, err := client.Call(t.Context(), "route_report", `{"region": "eu-west"}`)
	harness.Must(t, err)
	expect(t, "a routed report", routed.StructuredContent, `{"accepted":true,"region":"eu-west"}`)
	failed, err := client.Call(t.Context(), "route_report", `{"region": "São Paulo"}`)
	if failed == nil || !failed.IsError {
		t.Fatalf("want the tool's own failure, got %v", err)
	}
	expect(t, "a failure", failed.StructuredContent, `{"accepted":false,"region":"São Paulo"}`)
	if _, err := client.Call(t.Context(), "search_evidence", `{"query": "a", "region": "eu-west", "limit": 21}`); !harness.Mentions(err, "limit") {
		t.Errorf("want a refusal that names the argument, got %v", err)
	}

	bundle, err := client.Call(t.Context(), "evidence_bundle", `{}`)
	harness.Must(t, err)
	var types []string
	for _, block := range bundle.Content {
		types = append(types, fmt.Sprintf("%T", block))
	}
	expect(t, "the blocks", types, `["*mcp.TextContent","*mcp.ImageContent","*mcp.AudioContent","*mcp.ResourceLink","*mcp.EmbeddedResource"]`)

	for _, unserved := range []string{"leaky_lookup", "wait"} {
		if _, err := client.Call(t.Context(), unserved, `{}`); !harness.Mentions(err, "unknown tool") {
			t.Errorf("%s: want an unknown tool, got %v", unserved, err)
		}
	}
}

func useWhatDiffersByCaller(t *testing.T, client *harness.Client, isOperator bool) {
	const postmortem = "evidence://postmortems/7"
	hits, err := client.Call(t.Context(), "search_evidence", `{"query": "cache", "region": "eu-west"}`)
	harness.Must(t, err)
	if text := harness.JSON(hits); strings.Contains(text, postmortem) != isOperator || !strings.Contains(text, "evidence://incidents/8") {
		t.Errorf("the hits: %s", text)
	}
	if _, err := client.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: postmortem}); (err == nil) != isOperator {
		t.Errorf("reading the postmortem: %v", err)
	}
	incident, err := client.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "evidence://incidents/9"})
	harness.Must(t, err)
	expect(t, "an incident", incident.Contents[0].Text, `"Prices were 5 minutes old."`)

	suggested, err := client.Complete(t.Context(), &mcp.CompleteParams{
		Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: "deployment_review"},
		Argument: mcp.CompleteParamsArgument{Name: "environment"},
	})
	harness.Must(t, err)
	want := `["development","staging"]`
	if isOperator {
		want = `["development","production","staging"]`
	}
	expect(t, "the suggestions", slices.Sorted(slices.Values(suggested.Completion.Values)), want)

	prompt, err := client.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "deployment_review", Arguments: map[string]string{"environment": "staging"}})
	harness.Must(t, err)
	expect(t, "the prompt", prompt.Messages[0].Content, `{"type":"text","text":"List the risks of the pending deployment to staging, worst first."}`)
}

func (c *cluster) strangersAreRefused(t *testing.T) {
	url := c.demo(t, "analyst").URL
	for name, stranger := range map[string]struct{ token, status string }{
		"no token":            {"", "Unauthorized"},
		"another audience":    {kubectl(t, "-n", "demo", "create", "token", "analyst"), "Unauthorized"},
		"another namespace":   {kubectl(t, "-n", "tenant", "create", "token", "default", "--audience", "toolcat/demo/main"), "Unauthorized"},
		"outside spec.access": {c.demo(t, "default").Token, "Forbidden"},
	} {
		if err := (harness.Endpoint{URL: url, Token: stranger.token}).Call(t.Context(), "tag_catalog", `{}`); !harness.Mentions(err, stranger.status) {
			t.Errorf("%s: want %s, got %v", name, stranger.status, err)
		}
	}
}
