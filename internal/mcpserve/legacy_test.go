package mcpserve_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func twoReplicas(t *testing.T, manifests string) (replicas []*gatewaytest.Replica, c client, otherURL string) {
	t.Helper()
	replicas = gatewaytest.StartReplicas(t, 2, manifests)
	return replicas, client{t: t, url: replicas[0].URL("default", "main"), token: analystKey}, replicas[1].URL("default", "main")
}

func TestASessionIsItsCallersOnEveryReplicaUntilItEnds(t *testing.T) {
	_, c, otherURL := twoReplicas(t, mainCatalog("")+fixedTool("fixed", ""))
	session := c.initialized(wire.March2025)
	if got := session.at(otherURL).request(wire.MethodListTools, "").result(); got.Get("tools").Len() != 1 || got.Get("resultType").Exists() {
		t.Errorf("got %s", got.Raw())
	}
	session.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`).wantStatus(202)
	session.request(wire.MethodPing, "").result()
	session.request(wire.MethodDiscover, "").wantError(200, -32601)
	session.request(wire.MethodPing, "", wire.HeaderMethod, "tools/list").wantError(400, -32020)
	session.request(wire.MethodPing, "", wire.HeaderProtocolVersion, "1999-01-01").wantError(400, -32022)

	thief := session
	thief.token = operatorKey
	thief.request(wire.MethodPing, "").wantStatus(404)

	session.do(http.MethodDelete, "").wantStatus(204)
	session.request(wire.MethodPing, "").wantStatus(404)
	session.at(otherURL).request(wire.MethodPing, "").wantStatus(404)
}

func TestACatalogCanTurnOldRevisionsOff(t *testing.T) {
	replica, c := start(t, mainCatalog(""))
	session := c.initialized(wire.March2025)
	const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`

	replica.Apply(mainCatalog("minProtocolVersion: '2025-06-18'"))
	session.request(wire.MethodPing, "").wantStatus(404)
	if got := c.post(initialize).result().Get("protocolVersion"); !got.Is("2025-11-25") {
		t.Errorf("offered %s", got.Raw())
	}
	replica.Apply(mainCatalog("minProtocolVersion: '2026-07-28'"))
	c.post(initialize).wantError(400, -32022)
	c.post(`{"jsonrpc":"2.0","id":0,"method":"tools/list"}`, wire.HeaderProtocolVersion, "2025-11-25").wantError(400, -32022)
}

func TestABackendSessionServesOneCallerAndOneClientSession(t *testing.T) {
	server := newSDKBackend(t, false)
	replicas, analyst, otherURL := twoReplicas(t, server.manifests())
	operator, anonymous := analyst, analyst
	operator.token, anonymous.token = operatorKey, ""
	session := analyst.initialized(wire.November2025)

	seen := map[string]bool{}
	for _, c := range []client{analyst, operator, session, analyst.initialized(wire.November2025), anonymous.initialized(wire.November2025)} {
		here, there := c.call("whoami", "{}").text(), c.at(otherURL).call("whoami", "{}").text()
		if here != there || seen[here] {
			t.Errorf("one replica used %q and the other %q; used before: %v", here, there, seen[here])
		}
		seen[here] = true
	}
	if first, second := anonymous.call("whoami", "{}").text(), anonymous.call("whoami", "{}").text(); first == second || seen[first] {
		t.Errorf("anonymous requests shared %q", first)
	}
	if calls := strings.Count(replicas[0].Audit()+replicas[1].Audit(), `"method":"tools/call"`); calls != 12 {
		t.Errorf("%d audit records for 12 calls", calls)
	}

	session.do(http.MethodDelete, "").wantStatus(204)
	eventually(t, "ended sessions are closed", func() bool { return server.sessions() == 4 })
	replicas[0].Stop()
	replicas[1].Stop()
	eventually(t, "every session is closed", func() bool { return server.sessions() == 0 })
}

func TestTheNextReplicaTakesOver(t *testing.T) {
	server := newSDKBackend(t, false)
	replicas, c, otherURL := twoReplicas(t, server.manifests())
	var sessions []client
	for range 8 {
		sessions = append(sessions, c.initialized(wire.November2025))
		sessions[len(sessions)-1].call("whoami", "{}").text()
	}
	replicas[0].Stop() // The other still counts it as ready.
	for _, session := range sessions {
		session.at(otherURL).call("whoami", "{}").text()
	}
	if calls := server.calls.Load(); calls != 16 {
		t.Errorf("16 calls ran %d times", calls)
	}
}

func TestABackendMayRestartAndChangeItsRevision(t *testing.T) {
	server := newSDKBackend(t, false)
	replica, c := start(t, server.manifests())
	c.token = analystKey
	before := c.call("whoami", "{}").text()
	replica.Apply(strings.Replace(server.manifests(), "url:", "timeout: 50s, url:", 1))
	if got := c.call("whoami", "{}").text(); got != before {
		t.Errorf("a change of settings cost the session: %q, then %q", before, got)
	}
	for _, stateless := range []bool{false, true, false} {
		server.restart(stateless)
		c.call("whoami", "{}").text()
	}
	if calls := server.calls.Load(); calls != 5 {
		t.Errorf("5 calls ran %d times", calls)
	}
}

func TestCancellationReachesEitherKindOfBackend(t *testing.T) {
	server := newSDKBackend(t, false)
	_, c, otherURL := twoReplicas(t, server.manifests())
	session := c.initialized(wire.November2025)
	for _, url := range []string{c.url, otherURL} {
		body, _ := session.envelope(wire.MethodCallTool, `"name":"wait"`)
		go func() { _, _ = session.try(http.MethodPost, body) }()
		receive(t, server.waiting)
		session.at(url).post(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`).wantStatus(202)
		receive(t, server.cancelled)

		leaving := c.at(url)
		var leave context.CancelFunc
		leaving.ctx, leave = context.WithCancel(t.Context())
		body, headers := leaving.envelope(wire.MethodCallTool, `"name":"wait"`)
		go func() { _, _ = leaving.try(http.MethodPost, body, headers...) }()
		receive(t, server.waiting)
		leave()
		receive(t, server.cancelled)
	}
}

func TestLogsComeAtTheLevelThatWasAskedFor(t *testing.T) {
	for _, stateless := range []bool{true, false} {
		_, modern, otherURL := twoReplicas(t, newSDKBackend(t, stateless).manifests())
		legacy := modern.initialized(wire.June2025)
		modern.call("log", "{}").text()

		modern.meta = fmt.Sprintf(`%q:"warning",`, wire.MetaLogLevel)
		legacy.request(wire.MethodSetLevel, `"level":"warning"`).result()
		for _, c := range []client{modern, legacy, legacy.at(otherURL)} {
			stream := c.call("log", "{}")
			if got := stream.expect(wire.NotifyLog).Get("params"); !got.Get("data").Is("loud") || stream.text() != "logged" {
				t.Errorf("stateless %v: got %s", stateless, got.Raw())
			}
		}
	}
}

func TestA2025BackendCanAskOnlyA2025Client(t *testing.T) {
	_, modern, otherURL := twoReplicas(t, newSDKBackend(t, false).manifests())
	modern.capabilities = canElicit
	legacy := modern.initialized(wire.November2025)
	for _, url := range []string{legacy.url, otherURL} {
		stream := legacy.call("ask", "{}")
		reply(legacy.at(url), stream.expect(wire.MethodElicit), "decline")
		if got := stream.text(); got != "decline" {
			t.Errorf("got %q", got)
		}
	}
	modern.call("ask", "{}").wantToolError("elicitation")
}

func TestTakingOverCountsACallOnce(t *testing.T) {
	const calls = 12
	replicas, c, otherURL := twoReplicas(t, strings.Replace(newSDKBackend(t, false).manifests(), "authentication:", fmt.Sprintf("rateLimits: {calls: {requests: %d, per: 1000h}}, authentication:", calls), 1))
	replicas[0].Stop()
	for range calls {
		c.at(otherURL).initialized(wire.November2025).call("whoami", "{}").text()
	}
}
