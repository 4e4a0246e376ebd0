package mcpserve_test

import (
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

func TestListChangesAreToldOnlyToCallersWhoseListChanged(t *testing.T) {
	replica, analyst := start(t, mainCatalog(""))
	analyst.token = analystKey
	operator := analyst
	operator.token = operatorKey
	const filter = `"notifications":{"toolsListChanged":true,"promptsListChanged":true}`
	analysts, operators := analyst.request(wire.MethodListen, filter), operator.request(wire.MethodListen, filter)
	legacy := operator.initialized(wire.June2025).do(http.MethodGet, "")
	analysts.expect(wire.NotifyAcknowledged)
	const want = `{"_meta":{"io.modelcontextprotocol/subscriptionId":7},` + filter + `}`
	if got := operators.expect(wire.NotifyAcknowledged).Get("params").Raw(); string(got) != want {
		t.Errorf("acknowledged %s", got)
	}

	manifests := mainCatalog("") + fixedTool("hidden", "access: {groups: [operators]}")
	replica.Apply(manifests)
	operators.expect(wire.NotifyToolsChanged)
	legacy.expect(wire.NotifyToolsChanged)

	replica.Apply(manifests + object("MCPResource", "note", "uri: 'note://1', text: x") + object("MCPPrompt", "review", "messages: [{text: x}]"))
	analysts.expect(wire.NotifyPromptsChanged)
	operators.expect(wire.NotifyPromptsChanged)

	replica.Stop()
	for _, stream := range []*answer{analysts, operators} {
		if got := stream.result(); !got.Get("resultType").Is("complete") || !got.Get("_meta").Get(wire.MetaSubscriptionID).Exists() {
			t.Errorf("ended with %s", got.Raw())
		}
	}
}

func TestRevokingAKeyOrARuleEndsOpenStreams(t *testing.T) {
	for code, revoked := range map[int]string{
		401: keys("another-key-altogether-0123456789") + bareCatalog(""),
		403: mainCatalog("access: {groups: [operators]}"),
	} {
		replica, c := start(t, mainCatalog(""))
		c.token = analystKey
		stream := c.request(wire.MethodListen, `"notifications":{}`)
		stream.expect(wire.NotifyAcknowledged)
		replica.Apply(revoked)
		stream.wantError(200, code)
	}
}

func TestAnInlineResourceIsFollowedByThoseWhoMayReadIt(t *testing.T) {
	notes := func(text string) string {
		return mainCatalog("") + object("MCPResource", "open", "uri: 'note://open', text: "+text) +
			object("MCPResource", "closed", "uri: 'note://closed', access: {groups: [operators]}, text: "+text)
	}
	replica, c := start(t, notes("before"))
	stream := c.request(wire.MethodListen, `"notifications":{"resourceSubscriptions":["note://closed","note://absent","note://open"]}`)
	if got := stream.expect(wire.NotifyAcknowledged).Get("params").Get("notifications").Raw(); string(got) != `{"resourceSubscriptions":["note://open"]}` {
		t.Errorf("acknowledged %s", got)
	}
	c.initialized(wire.November2025).request(wire.MethodSubscribe, `"uri":"note://closed"`).wantError(200, -32002)
	replica.Apply(notes("after"))
	if got := stream.expect(wire.NotifyResourceUpdated).Get("params"); !got.Get("uri").Is("note://open") {
		t.Errorf("got %s", got.Raw())
	}
}

func TestABackendsResourceIsFollowedAcrossRevisionsAndReplicas(t *testing.T) {
	for _, stateless := range []bool{true, false} {
		server := newSDKBackend(t, stateless)
		_, c, otherURL := twoReplicas(t, server.manifests())
		var streams []*answer
		for _, url := range []string{c.url, otherURL} {
			modern := c.at(url).request(wire.MethodListen, `"notifications":{"resourceSubscriptions":["`+watchedURI+`"]}`)
			modern.expect(wire.NotifyAcknowledged)
			session := c.initialized(wire.November2025)
			streams = append(streams, modern, session.at(url).do(http.MethodGet, ""))
			session.request(wire.MethodSubscribe, `"uri":"`+watchedURI+`"`).result()
		}
		if err := server.server.Load().ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: watchedURI}); err != nil {
			t.Fatal(err)
		}
		for _, stream := range streams {
			stream.expect(wire.NotifyResourceUpdated)
		}
	}
}
