package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/manifest"
)

func TestLint(t *testing.T) {
	main := object("MCPCatalog", "main", "")
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"clean":           {stream(main, tool("a", "")), nil},
		"nothing at all":  {"# Source: a.yaml\n---\n", []string{"1 error  Unreadable"}},
		"nothing of ours": {"{apiVersion: apps/v1, kind: Deployment}\n---\n", nil},
		"no catalog":      {tool("a", "catalogRefs: [{name: elsewhere}]"), []string{"4 warning a CatalogNotFound"}},
		"no backend": {
			stream(main, object("MCPTool", "a", "description: A., inputSchema: {type: object, additionalProperties: false}, backendRef: {name: b}")),
			[]string{"9 warning a BackendNotFound"},
		},
		"every fault of a descriptor": {
			stream(main, `apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {name: a}
spec:
  description: A.
  result: {content: []}
  inputSchema:
    type: object
    properties:
      y: {type: string}
      token:
        type: string
        x-mcp-header: Token
      unset: {const: null}
  name: a b
`),
			[]string{"15 error a AmbiguousYAML", "18 error a HeaderSensitive", "19 warning a NullDropped", "20 error a InvalidName"},
		},
		"goes on after a fault": {
			stream(main, "a: [\n", tool("a", "titel: A"), tool("b", "access: {when: caller}")),
			[]string{"6 error  Unreadable", "11 error a UnknownField", "16 error b InvalidRule"},
		},
		"clash of names":       {stream(main, tool("b", "name: x"), tool("a", "name: x")), []string{"9 error b NameConflict"}},
		"another of that name": {stream(main, tool("a", "name: 'a b'"), tool("a", "")), []string{"8 error a DuplicateObject"}},
		"the same one twice":   {stream(main, tool("a", ""), tool("a", "")), []string{"8 warning a DuplicateObject"}},
		"private address":      {object("MCPBackend", "b", "url: 'http://10.0.0.1/mcp'"), []string{"4 error b EgressDenied"}},
	} {
		t.Run(name, func(t *testing.T) {
			reports, _, err := manifest.Lint(t.Context(), []string{"-"}, strings.NewReader(c.text), catalog.Options{Standalone: true})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, r := range reports {
				got = append(got, fmt.Sprintf("%d %s %s %s", r.Line, r.Severity, r.Name, r.Reason))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s\n%v", diff, reports)
			}
		})
	}
}

func TestReportIsOneSafeLine(t *testing.T) {
	r := manifest.Report{File: "a.yaml", Line: 3, Kind: "MCPTool", Namespace: "n", Name: "a\x1b[2J", Severity: "error", Reason: "R", Message: "b\nc"}
	if got, want := r.String(), "a.yaml:3: error: MCPTool n/a<U+001B>[2J: R: b<U+000A>c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
