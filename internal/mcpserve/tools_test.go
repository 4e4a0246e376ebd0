package mcpserve_test

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

var routeTool = object("MCPTool", "route", `
  inputSchema: {type: object, properties: {region: {type: string, x-mcp-header: Region}, count: {type: integer, maximum: 9007199254740999}}},
  backendRef: {name: server, tool: theirs},
  callRules: [{expression: "!has(arguments.region) || !arguments.region.startsWith('prod')", message: Not there.}]`)

func TestACallReachesTheBackendUntouchedButForItsName(t *testing.T) {
	const result = `{"content":[],"structuredContent":{"id":9007199254740995,"f":1.0},"_meta":{"k":1e2},"unknown":null}`
	server := newScripted(t, answeringWith(result))
	_, c := start(t, mainCatalog("")+backendAt(server.URL)+routeTool)
	c.token, c.meta, c.capabilities = analystKey, `"example.com/k":1.50,`, `"roots":{},"extensions":{"io.modelcontextprotocol/tasks":{}}`

	got := c.request(wire.MethodCallTool, `"name":"route","arguments":{"region":"Zürich","count":9007199254740995},"extra":[1.0],"Name":"other","argumentſ":{}`,
		"mcp-param-region", "=?base64?WsO8cmljaA==?=", "Mcp-Param-Other", "kept", "Cookie", "private").result()
	for _, part := range []string{`{"id":9007199254740995,"f":1.0}`, `"_meta":{"k":1e2}`, `"unknown":null`, `"resultType":"complete"`} {
		if !strings.Contains(string(got.Raw()), part) {
			t.Errorf("%s lacks %s", got.Raw(), part)
		}
	}

	sent := server.received()[0]
	const want = `{"name":"theirs","arguments":{"region":"Zürich","count":9007199254740995},"extra":[1.0],"_meta":{"example.com/k":1.50,` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"roots":{},"extensions":{}},`
	if !strings.HasPrefix(string(sent.params().Raw()), want) {
		t.Errorf("the backend got %s", sent.params().Raw())
	}
	for name, value := range map[string]string{
		"Mcp-Name": "theirs", "Mcp-Method": "tools/call", "Mcp-Param-Region": "=?base64?WsO8cmljaA==?=", "Mcp-Param-Other": "kept", "Authorization": "", "Cookie": "",
	} {
		if got := strings.Join(sent.Header.Values(name), "|"); got != value {
			t.Errorf("%s = %q, want %q", name, got, value)
		}
	}

	c.request(wire.MethodCallTool, `"name":"route"`).result()
	c.initialized(wire.November2025).call("route", `{"region":""}`).result()
	if omitted, legacy := server.received()[1], server.received()[2]; string(omitted.params().Get("arguments").Raw()) != "{}" || legacy.Header.Get("Mcp-Param-Region") != "=?base64??=" {
		t.Errorf("omitted arguments became %s; a 2025 client's header %q", omitted.params().Raw(), legacy.Header.Get("Mcp-Param-Region"))
	}
}

func TestARefusedCallNeverReachesTheBackendAndNoValueIsLogged(t *testing.T) {
	const planted = "planted value"
	encoded := base64.StdEncoding.EncodeToString([]byte(planted))
	server := newScripted(t, answeringWith(`{"content":[{"type":"text","text":"`+planted+`"}]}`))
	replica, c := start(t, mainCatalog("")+backendAt(server.URL)+routeTool+tool("hidden", "access: {groups: [operators]}")+
		object("MCPResource", "notes", "uriTemplate: 'note://{id}', text: x"))
	c.token = analystKey
	arguments := `{"region":"` + planted + `"}`

	for _, headers := range [][]string{
		nil, {"Mcp-Param-Region", planted + "!"}, {"Mcp-Param-Region", planted, "+Mcp-Param-Region", planted}, {"Mcp-Param-Region", "=?base64?" + encoded + "!?="},
	} {
		if refusal := c.call("route", arguments, headers...).wantError(400, -32020); strings.Contains(string(refusal.Raw()), planted) {
			t.Errorf("the refusal holds the value: %s", refusal.Raw())
		}
	}
	c.call("route", "{}", "Mcp-Param-Region", planted).wantError(400, -32020)
	c.initialized(wire.March2025).call("route", arguments, "Mcp-Param-Region", "other").wantError(400, -32020)
	c.call("route", `{"count":"`+planted+`"}`).wantToolError("count")
	c.call("route", `{"region":"prod `+planted+`"}`, "Mcp-Param-Region", "prod "+planted).wantToolError("Not there.")
	hidden, absent := c.call("hidden", arguments).wantError(200, -32602), c.call("absent", arguments).wantError(200, -32602)
	if strings.Replace(string(hidden.Raw()), "hidden", "absent", 1) != string(absent.Raw()) {
		t.Errorf("a hidden tool gives %s, an absent one %s", hidden.Raw(), absent.Raw())
	}
	client{t: t, url: c.url, token: "planted"}.call("route", "{}").wantStatus(401)
	c.request(wire.MethodReadResource, `"uri":"note://planted"`).result()
	if count := len(server.received()); count != 0 {
		t.Fatalf("%d refused calls reached the backend", count)
	}
	c.call("route", arguments, "Mcp-Param-Region", "=?base64?"+encoded+"?=").text()

	audit := replica.Audit()
	for _, secret := range []string{"planted", encoded, analystKey} {
		if strings.Contains(audit+replica.Metrics(), secret) {
			t.Errorf("%q was recorded:\n%s", secret, audit)
		}
	}
	records := auditRecords(t, audit)
	if len(records) != 14 {
		t.Fatalf("%d records for 14 requests", len(records))
	}
	if parity := records[1]; parity.Outcome != "refused" || parity.Gate != "invoke" || !strings.Contains(parity.Detail, "Mcp-Param-Region") {
		t.Errorf("a parity error: %+v", parity)
	}
	if records[9].Reason == records[10].Reason {
		t.Errorf("a hidden and an absent tool are both recorded as %s", records[9].Reason)
	}
	if last := records[13]; last.Caller != "analyst" || last.Catalog != "default/main" || last.Method != "tools/call" || last.Name != "route" ||
		last.Outcome != "ok" || last.Revision == "" || last.DurationMicros == nil || !slices.Equal(last.Headers, []string{"Mcp-Param-Region"}) {
		t.Errorf("a success: %+v", last)
	}
}

func TestEachWayOfAnsweringIsUnderstood(t *testing.T) {
	for name, script := range map[string]func(http.ResponseWriter, received){
		"SSE after an empty event and a comment": func(w http.ResponseWriter, r received) {
			sendEvent(w, "\n\n: hello\n\ndata: "+strings.Replace(r.result(done), ",", ",\ndata:", 1))
		},
		"a stream that stays open": func(w http.ResponseWriter, r received) {
			sendEvent(w, r.result(done))
			<-r.Context().Done()
		},
		"JSON labelled as SSE": func(w http.ResponseWriter, r received) {
			w.Header().Set("Content-Type", wire.MediaSSE)
			fmt.Fprint(w, r.result(done))
		},
		"gzip": func(w http.ResponseWriter, r received) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			fmt.Fprint(packed, r.result(done))
			_ = packed.Close()
		},
		"a redirect to the trailing slash": func(w http.ResponseWriter, r received) {
			if r.URL.Path == "/mcp" {
				http.Redirect(w, r.Request, "/mcp/", http.StatusTemporaryRedirect)
			} else {
				fmt.Fprint(w, r.result(done))
			}
		},
		"a body that ends with its connection": func(w http.ResponseWriter, r received) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n", r.result(done))
			_ = conn.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := newScripted(t, script)
			_, c := start(t, mainCatalog("")+backendAt(server.URL+"/mcp")+tool("run", ""))
			for range 2 {
				if got := c.call("run", "{}").text(); got != "done" {
					t.Errorf("got %q", got)
				}
			}
		})
	}
}

func TestABackendsTroubleIsAToolFailureAndNoCallRunsTwice(t *testing.T) {
	for want, script := range map[string]func(http.ResponseWriter, received){
		"HTTP status 502": func(w http.ResponseWriter, _ received) { http.Error(w, "down", http.StatusBadGateway) },
		"credentials": func(w http.ResponseWriter, r received) {
			http.Error(w, r.failure(-32001, "1"), http.StatusUnauthorized)
		},
		"may have run":    func(http.ResponseWriter, received) { panic(http.ErrAbortHandler) },
		"broke before":    func(w http.ResponseWriter, _ received) { sendEvent(w, `{"jsonrpc":"2.0","method":"other"}`) },
		"deadline":        func(_ http.ResponseWriter, r received) { <-r.Context().Done() },
		"size limit":      answeringWith(`{"content":[],"pad":"` + strings.Repeat("x", 2048) + `"}`),
		"repeated key":    answeringWith(`{"content":[],"content":[]}`),
		"does not answer": func(w http.ResponseWriter, _ received) { fmt.Fprint(w, `{"jsonrpc":"2.0","id":"other","result":{}}`) },
		"another origin": func(w http.ResponseWriter, r received) {
			http.Redirect(w, r.Request, strings.Replace("http://"+r.Host, "127.0.0.1", "localhost", 1), http.StatusTemporaryRedirect)
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			server := newScripted(t, script)
			timeout := map[string]string{"deadline": "timeout: 3s"}[want]
			_, c := start(t, mainCatalog("limits: {resultBytes: 2048}")+backendAt(server.URL)+tool("run", timeout))
			c.call("run", "{}").wantToolError(want)
			if count := len(server.received()); count != 1 {
				t.Errorf("the call was sent %d times", count)
			}
		})
	}
}

func TestADeadBackendKeepsItsToolsListedAndComesBack(t *testing.T) {
	server := newScripted(t, answeringWith(done))
	replica, c := start(t, mainCatalog("")+backendAt(server.URL)+tool("run", "")+tool("typed", "outputSchema: {type: object}"))
	c.call("run", "{}").text()
	server.CloseClientConnections()
	c.call("run", "{}").text()

	server.Close()
	for range 8 {
		c.call("run", "{}").wantToolError("cannot be reached")
	}
	if failure := c.call("typed", "{}").wantError(200, -32603); !strings.Contains(failure.Get("message").Text(), "cannot be reached") {
		t.Errorf("the failure's text was lost: %s", failure.Raw())
	}
	if c.request(wire.MethodListTools, "").result().Get("tools").Len() != 2 {
		t.Error("the tools left the list")
	}
	if audit := replica.Audit(); !strings.Contains(audit, "connection refused") || !strings.Contains(audit, "circuit breaker is open") {
		t.Errorf("the audit log does not show the breaker opening:\n%s", audit)
	}
	replica.Apply(mainCatalog("") + backendAt(newScripted(t, answeringWith(done)).URL) + tool("run", ""))
	c.call("run", "{}").text()
}

func TestABackendsErrorStaysOneInTheClientsTerms(t *testing.T) {
	server := newScripted(t, func(w http.ResponseWriter, r received) {
		var code int
		_, _ = fmt.Sscan(string(r.params().Get("arguments").Get("code").Raw()), &code)
		fmt.Fprint(w, r.failure(code, `{"n":9007199254740995}`))
	})
	_, modern := start(t, mainCatalog("")+backendAt(server.URL)+tool("run", ""))
	legacy := modern.initialized(wire.November2025)
	for _, want := range []struct {
		client             client
		sent, status, code int
	}{{modern, 17, 200, 17}, {modern, -32021, 400, -32021}, {modern, -32002, 200, -32602}, {legacy, -32002, 200, -32002}, {legacy, -32601, 200, -32601}} {
		got := want.client.call("run", fmt.Sprintf(`{"code":%d}`, want.sent)).wantError(want.status, want.code)
		if string(got.Get("data").Raw()) != `{"n":9007199254740995}` || !got.Get("message").Is("the backend's words") {
			t.Errorf("code %d came back as %s", want.sent, got.Raw())
		}
	}
}

func TestProgressIsRelayedAsItComesAndLeavingCancels(t *testing.T) {
	cancelled := make(chan struct{})
	server := newScripted(t, func(w http.ResponseWriter, r received) {
		sendEvent(w, `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error","data":"not asked for"}}`)
		sendEvent(w, `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
		sendEvent(w, `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":1,"message":"note://secret"}}`)
		sendEvent(w, `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":2}}`)
		<-r.Context().Done()
		close(cancelled)
	})
	replica, c := start(t, mainCatalog("")+backendAt(server.URL)+tool("run", "")+
		object("MCPResource", "secret", "uri: 'note://secret', text: x, access: {groups: [operators]}"))
	var leave context.CancelFunc
	c.ctx, leave = context.WithCancel(t.Context())
	if got := c.call("run", "{}").expect(wire.NotifyProgress); string(got.Get("params").Raw()) != `{"progress":2}` {
		t.Errorf("got %s", got.Raw())
	}
	leave()
	receive(t, cancelled)
	eventually(t, "the call is recorded as cancelled", func() bool { return strings.Contains(replica.Audit(), `"outcome":"cancelled"`) })
}

func TestAnArgumentCannotPassTheRulesUnderAnotherCase(t *testing.T) {
	server := newScripted(t, answeringWith(done))
	_, c := start(t, mainCatalog("")+backendAt(server.URL)+routeTool)
	c.call("route", `{"region":"dev","REGION":"prod"}`, "Mcp-Param-Region", "dev").wantToolError("only in case")
	c.call("route", `{"Region":"prod"}`).wantToolError("only in case")
	c.call("route", `{"regions":"prod"}`).text()
	if count := len(server.received()); count != 1 {
		t.Errorf("%d calls reached the backend, want 1", count)
	}
}
