package contract

import (
	"encoding/json"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const noParameters = `"inputSchema":{"type":"object","additionalProperties":false}`

var modern = Reader{Limits: LimitsOf(nil), Revision: wire.July2026}

func parsed(t testing.TB, text string) rawjson.Value {
	t.Helper()
	value, err := rawjson.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return value
}

// toolOf returns the tool whose spec has these members.
func toolOf(t testing.TB, members string) *v1alpha1.MCPTool {
	t.Helper()
	object := &v1alpha1.MCPTool{}
	object.Name = "tool"
	if err := json.Unmarshal([]byte("{"+members+"}"), &object.Spec); err != nil {
		t.Fatalf("%v in %.300s", err, members)
	}
	return object
}

func admitted(t testing.TB, members string) *Tool {
	t.Helper()
	tool, findings := AdmitTool(toolOf(t, members), Options{})
	if tool == nil {
		t.Fatalf("rejected: %v", findings)
	}
	return tool
}

func withProperties(properties string) string {
	return `"inputSchema":{"type":"object","properties":{` + properties + `}}`
}

func wantJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	if !EqualJSON(parsed(t, string(got)), parsed(t, want)) {
		t.Errorf("got  %.600s\nwant %.600s", got, want)
	}
}
