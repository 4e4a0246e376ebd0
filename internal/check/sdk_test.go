package check

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestFindsNoErrorInTheOfficialSDK(t *testing.T) {
	type place struct {
		Region string `json:"region"`
	}
	echo := func(_ context.Context, _ *mcp.CallToolRequest, in place) (*mcp.CallToolResult, place, error) {
		return nil, in, nil
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, &mcp.ServerOptions{PageSize: 1})
	mcp.AddTool(server, &mcp.Tool{Name: "route", InputSchema: parse([]byte(routeInput)).Tree()}, echo)
	mcp.AddTool(server, &mcp.Tool{Name: "other"}, echo)
	for _, stateless := range []bool{true, false} {
		listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
		t.Cleanup(listener.Close)
		report := run(t, listener.URL, Options{Tool: "route", Arguments: parse([]byte(`{"region":"eu"}`))})
		if report.Count(Error) > 0 || report.Call.Outcome != "success" || report.Revision.Legacy() == stateless {
			t.Errorf("%+v", report)
		}
	}
}
