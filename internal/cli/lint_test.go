package cli

import (
	"errors"
	"strings"
	"testing"
)

func TestLintCommand(t *testing.T) {
	const catalog = "apiVersion: toolcat.dev/v1alpha1\nkind: MCPCatalog\nmetadata: {name: main}\n"
	for name, c := range map[string]struct {
		stdin, output, want string
		err                 error
	}{
		"clean text": {catalog, "text", "1 object, 0 errors, 0 warnings\n", nil},
		"clean JSON": {catalog, "json", "[]\n", nil},
		"text": {
			catalog + "spec:\n  pageSize: 0\n", "text",
			"<stdin>:5: error: MCPCatalog default/main: InvalidField: spec.pageSize: Invalid value: 0: should be greater than or equal to 1\n" +
				"1 object, 1 error, 0 warnings\n", errReported,
		},
		"JSON": {"apiVersion: v1\n", "json", `[
  {
    "file": "<stdin>",
    "line": 1,
    "kind": "",
    "namespace": "default",
    "name": "",
    "severity": "error",
    "reason": "UnknownKind",
    "field": "kind",
    "message": "is missing"
  }
]
`, errReported},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			root := NewCommand()
			root.SetArgs([]string{"lint", "-", "-o", c.output})
			root.SetIn(strings.NewReader(c.stdin))
			root.SetOut(&out)
			if err := root.Execute(); !errors.Is(err, c.err) || out.String() != c.want {
				t.Errorf("got %v and\n%s\nwant %v and\n%s", err, &out, c.err, c.want)
			}
		})
	}
}
