package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/cli"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	noArguments = `{"type": "object", "additionalProperties": false}`
	takesRegion = `{"type": "object", "properties": {"region": {"type": "string"}}}`
	needsRegion = `{"type": "object", "properties": {"region": {"type": "string"}}, "required": ["region"]}`
	leaksToken  = `{"type": "object", "properties": {"token": {"type": "string", "x-mcp-header": "Token"}}}`
)

// vendor is someone else's MCP server, built with the official SDK, whose lists a test changes.
type vendor struct {
	*mcp.Server
	t   testing.TB
	url string
	// reads counts the first pages of tools that were asked for.
	reads atomic.Int64
	// failsLaterPages breaks every list half-way, and frozen makes every request wait.
	failsLaterPages, frozen atomic.Bool
}

func startVendor(t testing.TB, pageSize int) *vendor {
	v := &vendor{t: t, Server: mcp.NewServer(&mcp.Implementation{Name: "vendor", Version: "1"}, &mcp.ServerOptions{PageSize: pageSize})}
	v.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if params, ok := request.GetParams().(*mcp.ListToolsParams); ok && method == wire.MethodListTools {
				if params == nil || params.Cursor == "" {
					v.reads.Add(1)
				} else if v.failsLaterPages.Load() {
					return nil, fmt.Errorf("the database is down")
				}
			}
			return next(ctx, method, request)
		}
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return v.Server }, &mcp.StreamableHTTPOptions{Stateless: true})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if v.frozen.Load() {
			<-t.Context().Done()
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	v.url = server.URL
	return v
}

func (v *vendor) offer(name, description, schema string) {
	v.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran " + name}}}, nil
		})
}

// backend is the vendor's MCPBackend, read every second, with any further fields.
func (v *vendor) backend(fields string) string {
	return object("MCPBackend", "vendor", "{url: '"+v.url+"', syncInterval: 1s, "+fields+"}")
}

// awaitReads waits until the operator has begun so many more reads, and so has acted on all but the last.
func (v *vendor) awaitReads(more int64) {
	want := v.reads.Load() + more
	testenv.Eventually(v.t, func() error {
		if v.reads.Load() < want {
			return fmt.Errorf("the vendor was read %d times, want %d", v.reads.Load(), want)
		}
		return nil
	})
}

// toolcat runs a command in this process, and returns both of its outputs apart.
func toolcat(args ...string) (stdout, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	command := cli.NewCommand()
	command.SetArgs(args)
	command.SetIn(strings.NewReader(""))
	command.SetOut(&out)
	command.SetErr(&diagnostics)
	err = command.Execute()
	return out.String(), diagnostics.String(), err
}

// review runs diff or approve on the vendor's backend.
func (n tenant) review(verb string, flags ...string) (string, error) {
	out, _, err := toolcat(append([]string{verb, "vendor", "-n", n.name, "--kubeconfig", env.Kubeconfig}, flags...)...)
	return out, err
}

func (n tenant) reviewed(verb string, flags ...string) string {
	n.t.Helper()
	out, err := n.review(verb, flags...)
	must(n.t, err)
	return out
}

// awaitPending waits until the vendor's backend holds so many changes.
func (n tenant) awaitPending(count int32) *v1alpha1.DiscoveryStatus {
	n.t.Helper()
	var backend v1alpha1.MCPBackend
	testenv.Eventually(n.t, func() error {
		backend = v1alpha1.MCPBackend{}
		must(n.t, n.get("vendor", &backend))
		if backend.Status.Discovery == nil || backend.Status.Discovery.Pending != count {
			return fmt.Errorf("want %d pending changes, and the status is %+v, %+v", count, backend.Status, backend.Status.Discovery)
		}
		return nil
	})
	return backend.Status.Discovery
}

func (n tenant) tools() []v1alpha1.MCPTool {
	var list v1alpha1.MCPToolList
	must(n.t, env.Client.List(n.t.Context(), &list, client.InNamespace(n.name)))
	return list.Items
}

var writeRequests = regexp.MustCompile(`(?m)^apiserver_request_total\{.*dry_run="",group="(?:toolcat.dev|apps|events.k8s.io)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\S+)$`)

// apiWrites counts at the API server, which also sees the writes that change nothing.
func apiWrites(t testing.TB) (sum float64) {
	exposed, err := env.Kubectl("", "get", "--raw", "/metrics")
	must(t, err)
	for _, match := range writeRequests.FindAllStringSubmatch(exposed, -1) {
		count, err := strconv.ParseFloat(match[1], 64)
		must(t, err)
		sum += count
	}
	if sum == 0 {
		t.Fatal("the API server's metrics show no write at all")
	}
	return sum
}

// awaitQuiet waits for two reads in a row during which nothing is written, and returns the count of writes.
func (v *vendor) awaitQuiet() (writes float64) {
	testenv.Eventually(v.t, func() error {
		before := apiWrites(v.t)
		v.awaitReads(2)
		if writes = apiWrites(v.t); writes != before {
			return fmt.Errorf("the operator still made %v writes", writes-before)
		}
		return nil
	})
	return writes
}
