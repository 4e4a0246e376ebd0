package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// awaitListed waits until the endpoint lists exactly these descriptors, by value, but for execution and null fields.
func (e endpoint) awaitListed(descriptors []json.RawMessage) {
	e.t.Helper()
	testenv.Eventually(e.t, func() error {
		result, _ := rawjson.Parse(e.request(wire.MethodListTools, "", nil).Result)
		served := map[string]rawjson.Value{}
		for tool := range result.Get("tools").Items() {
			served[tool.Get("name").Text()] = tool
		}
		if len(served) != len(descriptors) {
			return fmt.Errorf("%d tools are served, want %d", len(served), len(descriptors))
		}
		for _, descriptor := range descriptors {
			listed, err := rawjson.Parse(descriptor)
			must(e.t, err)
			got, fields := served[listed.Get("name").Text()], 0
			for key, value := range listed.Members() {
				if key.Is("execution") || !value.Given() {
					continue
				}
				if fields++; !contract.EqualJSON(value, got.Get(key.Text())) {
					return fmt.Errorf("%s is served as %s", descriptor, got.Raw())
				}
			}
			if got.Len() != fields {
				return fmt.Errorf("%s is served with more: %s", descriptor, got.Raw())
			}
		}
		return nil
	})
}

func TestImportedValuesSurviveClientSideApply(t *testing.T) {
	startOperator(t)
	n := newTenant(t)
	main := startGateway(t).main(n)
	n.apply(openCatalog(""), object("MCPBackend", "vendor", "{service: {name: absent, port: 80}}"))
	properties := []string{
		`{"plain": {"type": "string"}}`,
		`{"y": {"enum": ["on", "off", "no", "~", "null", "1e3", "0x1F", "1_000", "12:30", "2026-03-01", "", " "]}, "n": {}, "<<": {"const": {"=": []}}}`,
		`{"a": {"const": null}, "b": {"default": null}, "c": {"enum": [null, "x"]}}`,
		`{"a": {"maximum": 9007199254740993}, "b": {"minimum": -18446744073709551615}, "c": {"const": 0.1000000000000000055}}`,
		`{"a": {"maximum": 9007199254740991, "minimum": 1e-7, "multipleOf": 1.0, "default": 1E21}}`,
		`{"true": {"type": "string", "enum": ["a", true]}, "any": true}`,
		`{"a": {"description": "\n  indented \n\ttabbed\r\n# heading\n---\n\n"}, "b": {"description": "x: y #z \u2028 \u00a0 \ud83d\ude00\n"}, "c": {"default": {}}}`,
	}
	// Each tool gets each schema in turn, since kubectl updates by another path than it creates.
	for _, shift := range []int{0, 1, 4} {
		var descriptors []json.RawMessage
		for i := range properties {
			descriptors = append(descriptors, fmt.Appendf(nil, `{"name": "tool_%d", "title": "no", "outputSchema": null, "annotations": {"destructiveHint": false, "x": {}},
				"inputSchema": {"type": "object", "properties": %s}}`, i, properties[(i+shift)%len(properties)]))
		}
		saved, err := json.Marshal(descriptors)
		must(t, err)
		file := filepath.Join(t.TempDir(), "vendor.json")
		must(t, os.WriteFile(file, saved, 0o600))
		manifests, _, err := toolcat("import", "mcp", "--file", file)
		must(t, err)
		n.apply(manifests)
		main.awaitListed(descriptors)
	}
}
