package cli

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/check"
	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
)

func TestCheckCommand(t *testing.T) {
	url := gatewaytest.Start(t, `
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {name: main, namespace: shop}
spec: {authentication: {anonymous: true}}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata: {name: route, namespace: shop}
spec:
  inputSchema: {type: object, properties: {region: {type: string, x-mcp-header: Region}}}
  result: {content: [{type: text, text: done}]}
`).URL("shop", "main")
	run := func(args ...string) (string, error) {
		var out strings.Builder
		command := NewCommand()
		command.SetOut(&out)
		command.SetArgs(append([]string{"check", url}, args...))
		err := command.ExecuteContext(t.Context())
		return out.String(), err
	}

	out, err := run("--call", "route", "--arguments", `{"region": "eu"}`)
	for _, want := range []string{"tools/list: 1 admitted, 0 rejected", "route: region as Mcp-Param-Region", "Call of route: success", "Errors: 0, warnings: 0"} {
		if err != nil || !strings.Contains(out, want) {
			t.Fatalf("%v; want %q in\n%s", err, want, out)
		}
	}
	out, err = run("--sensitive-names", "region", "-o", "json")
	var report check.Report
	if !errors.Is(err, errReported) || json.Unmarshal([]byte(out), &report) != nil || report.Findings[0].Reason != "HeaderSensitive" {
		t.Errorf("%v in\n%s", err, out)
	}
	if _, err = run("--arguments", "{}"); err == nil || !strings.Contains(err.Error(), "--call") {
		t.Error(err)
	}
}
