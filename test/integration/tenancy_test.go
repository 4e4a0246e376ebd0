package integration

import (
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/toolcat-dev/toolcat/internal/operator"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func offeredTo(n tenant) string { return "catalogRefs: [{name: main, namespace: " + n.name + "}]" }

func TestPublishingAcrossNamespacesNeedsBothSides(t *testing.T) {
	startOperator(t)
	platform, shop := newTenant(t), newTenant(t)
	platform.apply(openCatalog(""), tool("own", ""))
	shop.author().apply(openCatalog("allowedNamespaces: [{name: "+platform.name+"}, {selector: {}}]"), tool("local", ""), tool("pushed", offeredTo(platform)))
	shop.await("MCPTool", "pushed", "Ready=False/NamespaceNotAllowed")
	g := startGateway(t)
	g.main(platform).awaitTools("own")
	g.main(shop).awaitTools("local")

	platform.apply(openCatalog("allowedNamespaces: [{selector: {matchLabels: {publishes: 'yes'}}}]"))
	shop.kubectl("label", "namespace", shop.name, "publishes=yes")
	g.main(platform).awaitTools("own", shop.name+"_pushed")
	if status := shop.await("MCPTool", "pushed", "Ready=True/Ready"); status.ServedName != shop.name+"_pushed" {
		t.Errorf("status.servedName is %q", status.ServedName)
	}
	shop.kubectl("label", "namespace", shop.name, "publishes-")
	g.main(platform).awaitTools("own")
}

func TestATenantCannotTakeOrMaskAnothersNameOrURI(t *testing.T) {
	startOperator(t)
	platform, billing, rival := newTenant(t), newTenant(t), newTenant(t)
	answers := func(name, fields, text string) string {
		return strings.Replace(tool(name, fields), "text: done", "text: "+text, 1)
	}
	const nobody = ", access: {users: [nobody]}}"
	// The rival is first, so it would win if age counted across namespaces.
	rival.author().apply(
		answers("own", offeredTo(platform), "rival"), answers("pay", "name: billing_pay, "+offeredTo(platform), "rival"),
		object("MCPResource", "take", "{uri: 'invoice://1', text: rival, "+offeredTo(platform)+"}"),
		object("MCPResource", "mask", "{uriTemplate: 'invoice://{id}', text: rival, "+offeredTo(platform)+nobody),
		object("MCPResource", "mask-all", "{uriTemplate: '{+anything}', text: rival, "+offeredTo(platform)+nobody))
	billing.apply(answers("pay", offeredTo(platform), "billing"), object("MCPResource", "invoice", "{uri: 'invoice://1', text: billing, "+offeredTo(platform)+"}"))
	platform.apply(answers("own", "", "platform"), openCatalog(
		"allowedNamespaces: [{name: "+billing.name+", prefix: billing_, uriPrefixes: ['invoice://']}, {name: "+rival.name+", prefix: '', uriPrefixes: ['rival://']}]"))
	for _, name := range []string{"own", "pay"} {
		rival.await("MCPTool", name, "Ready=False/NameConflict")
	}
	for _, name := range []string{"take", "mask", "mask-all"} {
		rival.await("MCPResource", name, "Ready=False/URINotAllowed")
	}

	main := startGateway(t).main(platform)
	main.awaitCall("own", `"platform"`)
	main.awaitCall("billing_pay", `"billing"`)
	contains(t, main.request(wire.MethodReadResource, "invoice://1", map[string]any{"uri": "invoice://1"}).String(), `"billing"`)

	billing.apply(answers("pay", "suspend: true, "+offeredTo(platform), "billing"))
	main.awaitTools("own")
}

func TestServiceAccountTokensOpenOnlyTheirOwnCatalog(t *testing.T) {
	startOperator(t)
	shop, agents := newTenant(t), newTenant(t)
	shop.apply(object("MCPCatalog", "main", "{}"), tool("report", ""))
	shop.kubectl("create", "serviceaccount", "agent")
	agents.kubectl("create", "serviceaccount", "agent")
	audience := "--audience=toolcat/" + shop.name + "/main"
	token := func(n tenant, flags ...string) string {
		return strings.TrimSpace(n.kubectl(append([]string{"create", "token", "agent"}, flags...)...))
	}
	main, own, foreign := startGateway(t).main(shop), token(shop, audience), token(agents, audience)
	main.with(own).awaitTools("report")

	transport := &mcp.StreamableClientTransport{Endpoint: main.url, HTTPClient: oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: own}))}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "report"})
	must(t, err)
	must(t, session.Close())
	if text, ok := result.Content[0].(*mcp.TextContent); !ok || text.Text != "done" {
		t.Errorf("the official client got %+v", result.Content[0])
	}

	for name, refused := range map[string]string{
		"none":                  "",
		"the API server's own":  token(shop),
		"another catalog's":     token(shop, "--audience=toolcat/"+shop.name+"/other"),
		"another namespace's":   foreign,
		"one with no signature": own[:strings.LastIndex(own, ".")+1],
	} {
		if got := main.with(refused).call("report"); got.Status != http.StatusUnauthorized {
			t.Errorf("as a token, %s gave %s, want 401", name, got)
		}
	}

	shop.apply(object("MCPCatalog", "main", "{authentication: {serviceAccounts: {namespaces: ["+agents.name+"]}}}"))
	main.with(foreign).awaitTools("report")
	main.with(own).awaitStatus(http.StatusUnauthorized)
}

func TestAnInstallCanBeLimitedToNamespaces(t *testing.T) {
	watched, other := newTenant(t), newTenant(t)
	for _, n := range []tenant{other, watched} {
		n.apply(credential("keys", "{ana: "+anasKey+"}"), keyedCatalog, tool("report", ""))
	}
	startOperator(t, func(o *operator.Options) { o.Cluster.WatchNamespaces = []string{watched.name, "default"} })
	g := startGateway(t, "--watch-namespaces", watched.name+",default")
	watched.await("MCPTool", "report", "Ready=True/Ready")
	g.main(watched).with(anasKey).awaitTools("report")

	other.awaitCopy("keys", nil)
	if got := other.kubectl("get", "mcptool", "report", "-o", "jsonpath={.status.observedGeneration}"); got != "-1" {
		t.Errorf("an unwatched tool has observedGeneration %s, want the default of -1", got)
	}
	if got := g.main(other).with(anasKey).call("report"); got.Result != nil {
		t.Errorf("an unwatched catalog answered %s", got)
	}
}
