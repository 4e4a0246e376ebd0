package mcpserve_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const canElicit = `"elicitation":{}`

func retry(c client, tool, arguments string, state rawjson.Value, key, action string) *answer {
	c.t.Helper()
	return c.request(wire.MethodCallTool, fmt.Sprintf(`"name":%q,"arguments":%s,"requestState":%s,"inputResponses":{%q:{"action":%q}}`, tool, arguments, state.Raw(), key, action))
}

func TestAConfirmationIsForOneCallerToolAndArguments(t *testing.T) {
	server := newScripted(t, answeringWith(done))
	replicas := gatewaytest.StartReplicas(t, 2, mainCatalog("")+backendAt(server.URL)+
		tool("drop", `confirm: {when: "arguments.table != 'scratch'", message: "Really?"}`)+tool("wipe", "confirm: {}"))
	c := client{t: t, url: replicas[0].URL("default", "main"), token: analystKey, capabilities: canElicit}
	const arguments, key = `{"table":"users\u202e","n":1}`, "toolcat/confirm"

	asked := c.call("drop", "{\"table\":\"users\u202e\",\n\"n\":1}").result()
	state, question := asked.Get("requestState"), asked.Get("inputRequests").Get(key).Get("params").Get("message").Text()
	if !asked.Get("resultType").Is("input_required") || !strings.HasPrefix(question, "Really?") || !strings.Contains(question, "users") || strings.Contains(question, "\u202e") {
		t.Fatalf("asked %s", asked.Raw())
	}

	other, mute := c, c
	other.token, mute.capabilities = operatorKey, `"elicitation":{"url":{}}`
	retry(other, "drop", arguments, state, key, "accept").wantError(200, -32602)
	retry(c, "wipe", arguments, state, key, "accept").wantError(200, -32602)
	retry(c, "drop", `{"table":"orders","n":1}`, state, key, "accept").wantError(200, -32602)
	retry(c, "drop", arguments, state, key, "decline").wantToolError("did not approve")
	mute.call("drop", arguments).wantError(400, -32021)
	mute.initialized(wire.November2025).call("drop", arguments).wantToolError("cannot ask")
	for _, unsealed := range []*answer{
		retry(c, "drop", arguments, parse(t, []byte(`"made up"`)), key, "accept"),
		retry(c, "drop", arguments, state, "another key", "accept"),
	} {
		if got := unsealed.result(); !got.Get("resultType").Is("input_required") {
			t.Errorf("got %s, want the question again", got.Raw())
		}
	}
	if count := len(server.received()); count != 0 {
		t.Fatalf("%d calls ran without approval", count)
	}

	retry(c.at(replicas[1].URL("default", "main")), "drop", `{"n":1, "table":"users\u202e"}`, state, key, "accept").text()
	mute.call("drop", `{"table":"scratch"}`).text()
	if sent := server.received()[0].params(); sent.Get("requestState").Exists() || sent.Get("inputResponses").Exists() {
		t.Errorf("the backend got toolcat's own round: %s", sent.Raw())
	}
}

// askingOnce is a backend of 2026 that needs one answer, and then returns all that it was sent for it.
func askingOnce(w http.ResponseWriter, r received) {
	if !r.params().Get("requestState").Exists() {
		fmt.Fprint(w, r.result(`{"resultType":"input_required","requestState":"theirs","inputRequests":{"who":{"method":"elicitation/create","params":{"message":"Who?"}}}}`))
		return
	}
	echo := string(r.params().Get("requestState").Raw()) + string(r.params().Get("inputResponses").Raw())
	fmt.Fprint(w, r.result(fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, echo)))
}

const echoed = `"theirs"{"who":{"action":"accept"}}`

func TestABackendsRoundTripsPassThroughAConfirmedCall(t *testing.T) {
	_, c := start(t, mainCatalog("")+backendAt(newScripted(t, askingOnce).URL)+tool("plain", "")+tool("guarded", "confirm: {}"))
	c.capabilities = canElicit

	state := c.call("plain", "{}").result().Get("requestState")
	if got := retry(c, "plain", "{}", state, "who", "accept").text(); !state.Is("theirs") || got != echoed {
		t.Errorf("state %s, then %s", state.Raw(), got)
	}

	state = c.call("guarded", "{}").result().Get("requestState")
	state = retry(c, "guarded", "{}", state, "toolcat/confirm", "accept").result().Get("requestState")
	if got := retry(c, "guarded", "{}", state, "who", "accept").text(); got != echoed {
		t.Errorf("got %s", got)
	}
}

func reply(c client, request rawjson.Value, action string) {
	c.t.Helper()
	c.post(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"action":%q}}`, request.Get("id").Raw(), action)).wantStatus(http.StatusAccepted)
}

func TestA2025ClientIsAskedByRequestsAndRepliesThroughAnyReplica(t *testing.T) {
	manifests := mainCatalog("") + backendAt(newScripted(t, askingOnce).URL)
	replicas := gatewaytest.StartReplicas(t, 2, manifests+tool("guarded", "confirm: {}"))
	first := client{t: t, url: replicas[0].URL("default", "main"), token: analystKey, capabilities: canElicit}.initialized(wire.June2025)
	second := first.at(replicas[1].URL("default", "main"))

	for _, caller := range []client{first, second} {
		stream := caller.call("guarded", "{}")
		question := stream.expect(wire.MethodElicit)
		stranger := first
		stranger.session = ""
		stranger.initialized(wire.June2025).post(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"action":"accept"}}`, question.Get("id").Raw())).wantStatus(400)
		reply(first, question, "accept")
		reply(second, stream.expect(wire.MethodElicit), "accept")
		if got := stream.text(); got != echoed {
			t.Errorf("got %s", got)
		}
	}

	// What was taken away while the person thought it over is not run.
	stream := first.call("guarded", "{}")
	question := stream.expect(wire.MethodElicit)
	for _, replica := range replicas {
		replica.Apply(manifests + tool("guarded", "confirm: {}, access: {groups: [operators]}"))
	}
	reply(first, question, "accept")
	stream.wantError(200, -32602)
}
