package interop

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
	"github.com/toolcat-dev/toolcat/internal/importer"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// object returns a manifest of one of toolcat's kinds. Its spec is YAML in flow style.
func object(kind, name, spec string, args ...any) string {
	return fmt.Sprintf("\n---\n{apiVersion: toolcat.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: %s}\n", kind, name, fmt.Sprintf(spec, args...))
}

func secret(name, key, value string) string {
	return fmt.Sprintf("\n---\n{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {toolcat.dev/credential: 'true'}}, stringData: {%s: %q}}\n", name, key, value)
}

// imported returns the MCPBackend "server" and an object for all that it lists, as `toolcat import mcp` makes them.
func imported(t *testing.T, serverURL string) string {
	t.Helper()
	client := backend.New(&backend.Config{Protocol: v1alpha1.ProtocolMCP, URL: serverURL, Timeout: time.Minute, MaxConcurrent: 8}, egress.NewGuard(egress.AllowLocal()))
	defer client.Close()
	conversation, err := client.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conversation.Close()
	var lists importer.Lists
	for _, list := range wire.Lists {
		listing, err := conversation.List(t.Context(), list)
		if err != nil {
			t.Fatal(err)
		}
		lists[list] = listing.Items
	}
	objects, leftOut := importer.Objects(lists, importer.Options{Backend: "server"})
	for _, entry := range leftOut {
		t.Logf("not imported: %s: %v", entry.Key, entry.Findings)
	}
	var manifests strings.Builder
	if err := importer.WriteYAML(&manifests, objects...); err != nil {
		t.Fatal(err)
	}
	return manifests.String() + object("MCPBackend", "server", "{url: %q}", serverURL)
}

// behindBalancer returns the URL of the catalog "main" on two replicas, which take requests strictly in turn.
func behindBalancer(t *testing.T, manifests string) string {
	t.Helper()
	var targets []*url.URL
	for _, replica := range gatewaytest.StartReplicas(t, 2, manifests) {
		target, err := url.Parse(replica.Gateway.URL())
		if err != nil {
			t.Fatal(err)
		}
		targets = append(targets, target)
	}
	var turn atomic.Int64
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(targets[turn.Add(1)%2]) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Once an answer begins, net/http closes the request's body, which the proxy may not have read to its end.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	closeAfter(t, balancer)
	return balancer.URL + "/mcp/default/main"
}

// closeAfter does not wait for open streams.
func closeAfter(t *testing.T, server *httptest.Server) {
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
}
