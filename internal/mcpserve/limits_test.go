package mcpserve_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/gateway"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func TestRatesAreLimitedForEachCaller(t *testing.T) {
	const hourly = "{requests: 1, per: 1h, burst: %d}"
	_, anonymous := start(t,
		mainCatalog(fmt.Sprintf("rateLimits: {calls: "+hourly+", completions: "+hourly+"}", 3, 3))+
			fixedTool("free", "")+fixedTool("scarce", fmt.Sprintf("rateLimit: "+hourly, 1))+
			object("MCPPrompt", "review", "arguments: [{name: a}, {name: b}], messages: [{text: x}]")+
			object("CompletionPolicy", "values", fmt.Sprintf("ref: {prompt: review}, argument: a, rules: [{values: [one]}], rateLimit: "+hourly, 1)),
		func(o *gateway.Options, _ *catalog.Options) {
			o.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
		})
	analyst := anonymous
	analyst.token = analystKey

	analyst.call("scarce", "{}").text()
	if got := analyst.call("scarce", "{}"); got.StatusCode != http.StatusTooManyRequests || got.Header.Get("Retry-After") == "" {
		t.Errorf("got %d, Retry-After %q", got.StatusCode, got.Header.Get("Retry-After"))
	}
	analyst.call("free", "{}").text()
	analyst.call("free", "{}").wantStatus(429)
	for i, status := range []int{200, 429, 200, 429} {
		analyst.request(wire.MethodComplete, `"ref":{"type":"ref/prompt","name":"review"},"argument":{"name":"`+"aabb"[i:i+1]+`","value":""}`).wantStatus(status)
	}

	anonymous.call("scarce", "{}", "X-Forwarded-For", "192.0.2.1").text()
	anonymous.call("scarce", "{}", "X-Forwarded-For", "192.0.2.2").text()
	anonymous.call("scarce", "{}", "X-Forwarded-For", "192.0.2.99, 192.0.2.1").wantStatus(429)
}

func TestOneTenantCannotTakeAllOfAReplica(t *testing.T) {
	arrived, release := make(chan struct{}, 8), make(chan struct{})
	server := newScripted(t, func(w http.ResponseWriter, r received) {
		arrived <- struct{}{}
		<-release
		fmt.Fprint(w, r.result(done))
	})
	neighbour := strings.ReplaceAll(object("MCPCatalog", "main", "authentication: {anonymous: true}")+fixedTool("fixed", ""), "metadata: {", "metadata: {namespace: other, ")
	replica, c := start(t,
		mainCatalog("")+object("MCPBackend", "server", "maxConcurrentCalls: 2, url: '"+server.URL+"'")+tool("hang", "")+fixedTool("fixed", "")+
			object("MCPBackend", "second", "url: '"+server.URL+"'")+object("MCPTool", "also", "inputSchema: {type: object}, backendRef: {name: second, tool: hang}")+neighbour,
		func(o *gateway.Options, _ *catalog.Options) {
			o.DrainTimeout = patience
			o.MaxRequests, o.MaxStreams, o.MaxBytes.Quantity = 6, 4, resource.MustParse("4Mi")
		})
	other := c.at(replica.URL("other", "main"))

	c.call("fixed", `{"pad":"`+strings.Repeat("x", 2<<20)+`"}`).wantStatus(503)
	c.call("fixed", `{"dense":[`+strings.Repeat("0,", 1<<18)+`0]}`).wantStatus(503)
	for _, status := range []int{200, 200, 503} {
		c.request(wire.MethodListen, `"notifications":{}`).wantStatus(status)
	}
	other.request(wire.MethodListen, `"notifications":{}`).expect(wire.NotifyAcknowledged)

	finished := make(chan int, 8)
	hang := func(name string) {
		body, headers := c.envelope(wire.MethodCallTool, `"name":"`+name+`"`)
		go func() {
			if got, err := c.try(http.MethodPost, body, headers...); err == nil {
				finished <- got.StatusCode
			}
		}()
		receive(t, arrived)
	}
	hang("hang")
	hang("hang")
	c.call("hang", "{}").wantToolError("busy")
	hang("also")
	c.call("fixed", "{}").wantStatus(503)
	other.call("fixed", "{}").text()

	// Calls in flight outlast a shutdown.
	go replica.Stop()
	close(release)
	for range 3 {
		if status := receive(t, finished); status != http.StatusOK {
			t.Errorf("a call in flight got %d", status)
		}
	}
}

func TestPagesCountAsBytesInFlight(t *testing.T) {
	_, c := start(t, mainCatalog("")+fixedTool("wordy", "description: "+strings.Repeat("x", 100_000))+fixedTool("wordier", "description: "+strings.Repeat("x", 120_000)),
		func(o *gateway.Options, _ *catalog.Options) { o.MaxBytes.Quantity = resource.MustParse("400Ki") })
	c.request(wire.MethodListTools, "").wantStatus(503)
	c.call("wordy", "{}").text()
}

func TestADenseResultCountsWithItsIndex(t *testing.T) {
	server := newScripted(t, answeringWith(`{"content":[],"structuredContent":[`+strings.Repeat("0,", 1<<18)+`0]}`))
	_, c := start(t, mainCatalog("")+backendAt(server.URL)+tool("dense", ""),
		func(o *gateway.Options, _ *catalog.Options) { o.MaxBytes.Quantity = resource.MustParse("8Mi") })
	c.call("dense", "{}").wantToolError("no room")
}
