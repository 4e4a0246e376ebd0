package manifest_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/testenv"
)

// TestAgreesWithTheAPIServer gives each manifest to kubectl and to Read. Both must take it, and then hold the
// same spec; or both must refuse it, and name the same field.
func TestAgreesWithTheAPIServer(t *testing.T) {
	env := testenv.New(t)
	schema := func(schema string) string { return object("MCPTool", "t", "result: {}, inputSchema: "+schema) }
	for name, c := range map[string]struct{ text, refusedAt string }{
		"no spec":           {text: "apiVersion: toolcat.dev/v1alpha1\nkind: MCPCatalog\nmetadata: {name: c}\n"},
		"nested defaults":   {text: object("MCPBackend", "b", "service: {name: s, port: 0x50}, credentials: {headers: [{secretRef: {name: s, key: k}}]}")},
		"nulls":             {text: tool("t", "access: null, errorResults: null, rateLimit: {requests: 2.0, per: ~}")},
		"YAML 1.1":          {text: schema("{properties: {y: {enum: [no, On, 010, 1_000, 1e3, 2001-02-03, '1']}, 7: {}}}")},
		"numbers and nulls": {text: schema("{const: null, enum: [1.0, 9007199254740993, 18446744073709551617, 0.1]}")},
		"schema as text":    {text: schema(`'{"b": 1.0, "a": "<&>"}'`)},
		"aliases":           {text: schema("{properties: {a: &a {type: string, title: A}, b: {<<: *a, title: B}}}")},
		"JSON":              {text: `{"apiVersion":"toolcat.dev/v1alpha1","kind":"MCPTool","metadata":{"name":"t"},"spec":{"result":{},"inputSchema":{"z":1.0,"a":1e2}}}`},
		"BOM and CRLF":      {text: "\uFEFF" + strings.ReplaceAll(object("MCPPrompt", "p", "messages: [{text: \"a\n  b\"}]"), "\n", "\r\n")},
		"status":            {text: tool("t", "") + "status: {servedName: x}\n"},
		"http":              {text: object("MCPTool", "t", "inputSchema: {}, backendRef: {name: b}, http: {method: POST, path: /, body: {}}")},
		"policy":            {text: object("CompletionPolicy", "p", "ref: {prompt: p}, argument: a, rules: [{fromBackend: yes}]")},

		"unknown field":    {tool("t", "acess: {}"), "spec.acess"},
		"wrong case":       {tool("t", "Title: a"), "spec.Title"},
		"unknown at root":  {tool("t", "") + "data: {}\n", "data"},
		"unknown metadata": {tool("t, label: {}", ""), "metadata.label"},
		"missing field":    {object("MCPTool", "t", "result: {}"), "spec.inputSchema"},
		"missing spec":     {"apiVersion: toolcat.dev/v1alpha1\nkind: MCPTool\nmetadata: {name: t}\n", "spec"},
		"wrong type":       {tool("t", "title: on"), "spec.title"},
		"null item":        {tool("t", "access: {groups: [null]}"), "spec.access.groups[0]"},
		"empty list":       {tool("t", "access: {groups: []}"), "spec.access.groups"},
		"enum":             {tool("t", "errorResults: text"), "spec.errorResults"},
		"too long":         {tool("t", "title: "+strings.Repeat("é", 1025)), "spec.title"},
		"pattern":          {object("MCPBackend", "b", "url: ftp://example.com"), "spec.url"},
		"maximum":          {object("MCPCatalog", "c", "pageSize: 10001"), "spec.pageSize"},
		"CEL rule":         {object("MCPResource", "r", "uri: 'a:b', text: a, blob: YQ=="), "spec"},
		"CEL on a default": {object("MCPBackend", "b", "url: https://example.com, syncInterval: 5ms"), "spec.syncInterval"},
		"repeated item":    {object("MCPPrompt", "p", "messages: [{text: a}], arguments: [{name: a}, {name: a}]"), "spec.arguments[1]"},
		"object's name":    {tool("Get_It", ""), "metadata.name"},
		"label's value":    {tool("t, labels: {a: 'b c'}", ""), "metadata.labels"},
		"Secret field":     {"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringdata: {}\n", "stringdata"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := read(t, c.text)[0]
			out, err := env.Kubectl(c.text, "create", "--dry-run=server", "--validate=strict", "-o", "json", "-f", "-")
			if c.refusedAt != "" {
				if err == nil || !strings.Contains(out+err.Error(), c.refusedAt) {
					t.Errorf("the API server said %s, %v", out, err)
				}
				if !contract.Rejects(doc.Findings) || doc.Findings[0].Field != c.refusedAt {
					t.Errorf("offline: %v", doc.Findings)
				}
				return
			}
			if err != nil || len(doc.Findings) > 0 {
				t.Fatalf("the API server said %s, %v; offline: %v", out, err, doc.Findings)
			}
			offline, err := runtime.DefaultUnstructuredConverter.ToUnstructured(doc.Object)
			if err != nil {
				t.Fatal(err)
			}
			var stored map[string]any
			if err := utiljson.Unmarshal([]byte(out), &stored); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(stored["spec"], offline["spec"]); diff != "" {
				t.Error(diff)
			}
		})
	}
}
