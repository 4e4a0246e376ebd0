package mcpserve_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	analystKey  = "key-of-the-analyst-0123456789"
	operatorKey = "key-of-the-operator-0123456789"
)

// object is one manifest in the default namespace. The spec is the members of a flow mapping.
func object(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: toolcat.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

func keys(analyst string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Secret\nmetadata: {name: keys, labels: {toolcat.dev/credential: 'true'}}\nstringData: {analyst: %s, operator: %s}\n", analyst, operatorKey)
}

// bareCatalog admits anonymous callers, an analyst and an operator.
func bareCatalog(spec string) string {
	return object("MCPCatalog", "main", `authentication: {anonymous: true, apiKeys: [
  {user: analyst, groups: [analysts], secretRef: {name: keys, key: analyst}},
  {user: operator, groups: [operators], secretRef: {name: keys, key: operator}}]}, `+spec)
}

func mainCatalog(spec string) string { return keys(analystKey) + bareCatalog(spec) }

func backendAt(url string) string { return object("MCPBackend", "server", "url: '"+url+"'") }

// tool takes any arguments, and is run by the backend.
func tool(name, spec string) string {
	return object("MCPTool", name, "inputSchema: {type: object}, backendRef: {name: server}, "+spec)
}

func fixedTool(name, spec string) string {
	return object("MCPTool", name, "inputSchema: {type: object}, result: {content: [{type: text, text: fixed}]}, "+spec)
}

func start(t testing.TB, manifests string, options ...gatewaytest.Option) (*gatewaytest.Replica, client) {
	t.Helper()
	replica := gatewaytest.Start(t, manifests, options...)
	return replica, client{t: t, url: replica.URL("default", "main")}
}

// received is a request as a scripted backend got it.
type received struct {
	*http.Request

	body rawjson.Value
}

func (r received) params() rawjson.Value { return r.body.Get("params") }

func (r received) result(result string) string {
	return string(wire.AppendResult(nil, r.body.Get("id").Raw(), []byte(result)))
}

func (r received) failure(code int, data string) string {
	return string(wire.AppendError(nil, r.body.Get("id").Raw(), &wire.Error{Code: code, Message: "the backend's words", Data: []byte(data)}))
}

const done = `{"content":[{"type":"text","text":"done"}]}`

// scripted is a backend of 2026 that answers as a test says, rightly or not.
type scripted struct {
	*httptest.Server

	mu       sync.Mutex
	requests []received
}

func newScripted(t testing.TB, script func(http.ResponseWriter, received)) *scripted {
	t.Helper()
	s := &scripted{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		body, _ := rawjson.Parse(text)
		request := received{Request: r, body: body}
		w.Header().Set("Content-Type", wire.MediaJSON)
		if body.Get("method").Is(wire.MethodDiscover) {
			fmt.Fprint(w, request.result(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`))
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		script(w, request)
	}))
	t.Cleanup(s.Close)
	return s
}

func answeringWith(result string) func(http.ResponseWriter, received) {
	return func(w http.ResponseWriter, r received) { fmt.Fprint(w, r.result(result)) }
}

func (s *scripted) received() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// sendEvent writes one SSE event at once.
func sendEvent(w http.ResponseWriter, message string) {
	w.Header().Set("Content-Type", wire.MediaSSE+"; charset=utf-8")
	fmt.Fprintf(w, "data:%s\r\n\r\n", message)
	_ = http.NewResponseController(w).Flush()
}

// sdkBackend is a server on the official SDK: of 2026 when stateless, else of 2025 with sessions.
type sdkBackend struct {
	*httptest.Server

	server  atomic.Pointer[mcp.Server]
	handler atomic.Pointer[mcp.StreamableHTTPHandler]
	// calls counts runs of the tool whoami; waiting and cancelled tell of the tool wait.
	calls              atomic.Int64
	waiting, cancelled chan struct{}
}

const watchedURI = "note://watched"

func newSDKBackend(t *testing.T, stateless bool) *sdkBackend {
	t.Helper()
	b := &sdkBackend{waiting: make(chan struct{}, 8), cancelled: make(chan struct{}, 8)}
	b.restart(stateless)
	b.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { b.handler.Load().ServeHTTP(w, r) }))
	t.Cleanup(func() {
		b.CloseClientConnections()
		b.Close()
	})
	return b
}

// restart forgets every session.
func (b *sdkBackend) restart(stateless bool) {
	server := mcp.NewServer(&mcp.Implementation{Name: "backend", Version: "1"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	add := func(name string, run func(context.Context, *mcp.CallToolRequest) (string, error)) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			text, err := run(ctx, request)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	add("whoami", func(_ context.Context, request *mcp.CallToolRequest) (string, error) {
		b.calls.Add(1)
		return "session " + request.Session.ID(), nil
	})
	add("wait", func(ctx context.Context, _ *mcp.CallToolRequest) (string, error) {
		b.waiting <- struct{}{}
		<-ctx.Done()
		b.cancelled <- struct{}{}
		return "", ctx.Err()
	})
	add("log", func(ctx context.Context, request *mcp.CallToolRequest) (string, error) {
		_ = request.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "debug", Data: "quiet"})             //nolint:staticcheck // Deprecated, and in use.
		return "logged", request.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "error", Data: "loud"}) //nolint:staticcheck // As above.
	})
	add("ask", func(ctx context.Context, request *mcp.CallToolRequest) (string, error) {
		reply, err := request.Session.Elicit(ctx, &mcp.ElicitParams{Message: "Go on?"})
		if err != nil {
			return "", err
		}
		return reply.Action, nil
	})
	server.AddResource(&mcp.Resource{URI: watchedURI, Name: "watched"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: watchedURI, Text: "now"}}}, nil
	})
	b.server.Store(server)
	b.handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
}

func (b *sdkBackend) sessions() (count int) {
	for range b.server.Load().Sessions() {
		count++
	}
	return count
}

func (b *sdkBackend) manifests() string {
	return mainCatalog("") + backendAt(b.URL) + tool("whoami", "") + tool("wait", "") + tool("log", "") + tool("ask", "") +
		object("MCPResource", "watched", "uri: '"+watchedURI+"', backendRef: {name: server}")
}
