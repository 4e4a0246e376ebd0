package catalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// rule is an access with the callers whom it allows written out, so that the test needs none of the code under test.
type rule struct {
	access  string
	allowed []string
}

var (
	callers = []string{"", "ana", "otto"}
	rules   = []rule{
		{"{}", callers}, {"{}", callers}, {"{}", callers},
		{"{groups: [operators]}", []string{"otto"}},
		{"{users: [ana]}", []string{"ana"}},
		{`{when: "!caller.anonymous"}`, []string{"ana", "otto"}},
		{`{when: "caller.claims.absent == 1"}`, nil},
	}
	folders, files = []string{"a", "b"}, []string{"f1", "f2", "f3"}
	stages         = []string{"stage-1", "stage-2", "stage-3", "stage-4"}
)

func (r rule) allows(caller string) bool { return slices.Contains(r.allowed, caller) }

// thing is one object of a world.
type thing struct {
	kind, name, spec string
	rule             rule
	suspended        bool
}

// world is a catalog, and what its backend holds.
type world struct {
	things []thing
	// guarded is the access that the catalog's toolRules put on the tools whose name ends in 0.
	guarded rule
	// listed has the rules of the prompts' policy, by the value that they list.
	listed       map[string]rule
	uris, values []string
}

func uriOf(folder, file string) string { return "doc://" + folder + "/" + file }

func randomWorld(random *rand.Rand) world {
	w := world{guarded: pick(random, rules...), listed: map[string]rule{}, values: stages}
	add := func(kind, name, spec string) {
		if random.IntN(5) > 0 {
			w.things = append(w.things, thing{kind: kind, name: name, spec: spec, rule: pick(random, rules...), suspended: random.IntN(8) == 0})
		}
	}
	const backed = "backendRef: {name: api"
	for i := range 4 {
		add("MCPTool", fmt.Sprintf("tool-%d", i), "inputSchema: {type: object}, "+backed+", tool: search}")
	}
	add("MCPPrompt", "prompt-0", "arguments: [{name: stage}], "+backed+", prompt: review}")
	add("MCPPrompt", "prompt-1", "arguments: [{name: stage}], messages: [{text: Hello}]")
	for _, folder := range folders {
		add("MCPResource", uriOf(folder, "{file}"), backed+"}")
		for _, file := range files {
			if w.uris = append(w.uris, uriOf(folder, file)); file != "f3" {
				add("MCPResource", uriOf(folder, file), pick(random, "text: Hello", backed+"}"))
			}
		}
	}
	for _, value := range stages[:3] {
		w.listed[value] = pick(random, rules...)
	}
	return w
}

// seenBy returns the world without what is hidden from the caller, and with no rules.
func (w world) seenBy(caller string) world {
	open := rules[0]
	hidesURI := func(uri string) bool {
		return slices.ContainsFunc(w.things, func(t thing) bool {
			return t.kind == "MCPResource" && strings.HasPrefix(uri, strings.TrimSuffix(t.name, "{file}")) && !t.rule.allows(caller)
		})
	}
	seen := world{guarded: open, listed: map[string]rule{}, uris: slices.DeleteFunc(slices.Clone(w.uris), hidesURI)}
	for _, t := range w.things {
		if t.rule.allows(caller) && !hidesURI(t.name) && (t.name != "tool-0" || w.guarded.allows(caller)) {
			t.rule = open
			seen.things = append(seen.things, t)
		}
	}
	for _, value := range w.values {
		if r, isListed := w.listed[value]; !isListed {
			seen.values = append(seen.values, value)
		} else if r.allows(caller) {
			seen.values, seen.listed[value] = append(seen.values, value), open
		}
	}
	return seen
}

// parts returns the manifest of each object.
func (w world) parts(backendURL string) []string {
	parts := []string{
		doc("MCPCatalog shop/main", `pageSize: 2, toolRules: [{match: 'tool.name.endsWith("0")', access: `+w.guarded.access+`}],
		  rateLimits: {calls: {requests: 1000000}, completions: {requests: 1000000}},
		  authentication: {anonymous: true, apiKeys: [{user: ana, secretRef: {name: keys, key: ana}}, {user: otto, groups: [operators], secretRef: {name: keys, key: otto}}]}`),
		doc("MCPBackend shop/api", "url: "+backendURL),
		"---\n" + `{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: keys, labels: {toolcat.dev/credential: "true"}}, stringData: {ana: key-of-ana, otto: key-of-otto}}` + "\n",
		doc("CompletionPolicy shop/ask", "ref: {prompt: prompt-0}, argument: stage, rules: [{fromBackend: true}]"),
	}
	for _, t := range w.things {
		name, identity := strings.NewReplacer("://", "-", "/", "-", "{", "", "}", "").Replace(t.name), "name"
		if strings.Contains(t.name, "{") {
			identity = "uriTemplate"
			parts = append(parts, doc("CompletionPolicy shop/"+name, fmt.Sprintf("ref: {resource: %q}, argument: file, rules: [{fromBackend: true}]", t.name)))
		} else if t.kind == "MCPResource" {
			identity = "uri"
		}
		spec := fmt.Sprintf("%s: %q, description: Of %s., %s, access: %s, suspend: %t", identity, t.name, name, t.spec, t.rule.access, t.suspended)
		parts = append(parts, doc(t.kind+" shop/"+name, spec))
		if t.kind == "MCPTool" { // A rival that loses the name, and must never inherit it.
			parts = append(parts, doc("MCPTool shop/"+name+"-rival", "name: "+name+", description: Of rival-1., "+fixedTool))
		}
	}
	for _, value := range stages {
		for _, prompt := range []string{"prompt-0", "prompt-1"} {
			if r, isListed := w.listed[value]; isListed {
				parts = append(parts, doc("CompletionPolicy shop/"+prompt+value, fmt.Sprintf("ref: {prompt: %s}, argument: stage, rules: [{values: [%s], access: %s}]", prompt, value, r.access)))
			}
		}
	}
	return parts
}

// serveWorld runs an MCP server that holds the URIs and values of the current world, and shows them wherever it can.
func serveWorld(t *testing.T, current *atomic.Pointer[world]) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "world", Version: "1"}, &mcp.ServerOptions{
		CompletionHandler: func(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			values := current.Load().values
			if folder, ofTemplate := strings.CutSuffix(request.Params.Ref.URI, "{file}"); ofTemplate {
				values = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !slices.Contains(current.Load().uris, folder+file) })
			}
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values, Total: len(values)}}, nil
		},
	})
	blocks := func() (content []mcp.Content) {
		for _, uri := range current.Load().uris {
			content = append(content, &mcp.ResourceLink{URI: uri, Name: "link"}, &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: uri, Text: "Embedded"}})
		}
		return content
	}
	server.AddTool(&mcp.Tool{Name: "search", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		hits := []map[string]string{}
		for _, uri := range current.Load().uris {
			hits = append(hits, map[string]string{"uri": uri})
		}
		structured, err := json.Marshal(map[string]any{"hits": hits})
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(structured), Content: append(blocks(), &mcp.TextContent{Text: string(structured)})}, err
	})
	server.AddPrompt(&mcp.Prompt{Name: "review"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		result := &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{}}
		for _, block := range blocks() {
			result.Messages = append(result.Messages, &mcp.PromptMessage{Role: "user", Content: block})
		}
		return result, nil
	})
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "all", URITemplate: "doc://{+path}"}, func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		if uri := request.Params.URI; slices.Contains(current.Load().uris, uri) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, Text: "Read"}}}, nil
		}
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "There is no " + request.Params.URI}
	})
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	t.Cleanup(listener.Close)
	return listener.URL
}
