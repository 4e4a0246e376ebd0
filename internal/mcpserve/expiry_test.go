package mcpserve

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/manifest"
	"github.com/toolcat-dev/toolcat/internal/peers"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/safely"
)

// offlineServer has one tool that needs approval, and no network, so that it can run on a fake clock.
func offlineServer(t *testing.T, snapshot *catalog.Snapshot) *Server {
	t.Helper()
	server := New(Options{
		Authenticator: auth.NewAuthenticator(nil, nil), Peers: peers.New(""), Audit: io.Discard,
		Capacity: Capacity{Requests: 2, Bytes: 1 << 20, Streams: 2},
	})
	if err := server.SetKey([]byte("key")); err != nil {
		t.Fatal(err)
	}
	server.Publish(snapshot)
	return server
}

func guardedSnapshot(t *testing.T) *catalog.Snapshot {
	t.Helper()
	documents, err := manifest.Read("test", strings.NewReader(`
{apiVersion: toolcat.dev/v1alpha1, kind: MCPCatalog, metadata: {name: main}, spec: {authentication: {anonymous: true}}}
---
{apiVersion: toolcat.dev/v1alpha1, kind: MCPTool, metadata: {name: drop}, spec: {inputSchema: {type: object}, result: {content: []}, confirm: {}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Snapshot(documents, catalog.Options{Standalone: true})
}

func callDrop(t *testing.T, server *Server, body io.Reader) (int, rawjson.Value) {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp/default/main", body)
	request.Header = http.Header{"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"drop"}}
	recorder := httptest.NewRecorder()
	server.ServeHTTP(recorder, request)
	message, err := rawjson.Parse(recorder.Body.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return recorder.Code, message
}

func dropBody(members string) io.Reader {
	return strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + members + `"name":"drop","_meta":{` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}}`)
}

func TestAConfirmationExpires(t *testing.T) {
	snapshot := guardedSnapshot(t)
	synctest.Test(t, func(t *testing.T) {
		server := offlineServer(t, snapshot)
		_, asked := callDrop(t, server, dropBody(""))
		approval := fmt.Sprintf(`"requestState":%s,"inputResponses":{"toolcat/confirm":{"action":"accept"}},`, asked.Get("result").Get("requestState").Raw())

		time.Sleep(answerTime - time.Second)
		if _, got := callDrop(t, server, dropBody(approval)); !got.Get("result").Get("resultType").Is("complete") {
			t.Errorf("in time: %s", got.Raw())
		}
		time.Sleep(2 * time.Second)
		if _, got := callDrop(t, server, dropBody(approval)); !strings.Contains(got.Get("error").Get("message").Text(), "expired") {
			t.Errorf("too late: %s", got.Raw())
		}
	})
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a fault of ours") }

func TestAPanicCostsOneRequest(t *testing.T) {
	server, before := offlineServer(t, guardedSnapshot(t)), safely.Panics()
	if status, got := callDrop(t, server, panicking{}); status != http.StatusInternalServerError || safely.Panics() != before+1 {
		t.Errorf("got %d %s", status, got.Raw())
	}
	if status, got := callDrop(t, server, dropBody("")); status != http.StatusOK || server.requests.Used()+server.bytes.Used() != 0 {
		t.Errorf("afterwards: %d %s, with %d requests and %d bytes held", status, got.Raw(), server.requests.Used(), server.bytes.Used())
	}
}
