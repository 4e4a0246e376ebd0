package interop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

var matrixBackends = []matrixBackend{goBackend("go-sdk stateless", true), goBackend("go-sdk stateful", false)}

func goBackend(name string, stateless bool) matrixBackend {
	return matrixBackend{
		name: name,
		start: func(t *testing.T) string {
			server := httptest.NewServer(handlerOf(newGoServer(stateless), stateless))
			closeAfter(t, server)
			return imported(t, server.URL)
		},
		steps: func(client wire.Revision) []step {
			steps := []step{
				call("route", `{"region":"São Paulo"}`, "=?base64?U8OjbyBQYXVsbw==?="),
				call("readings", `{}`, "[3,1,2]"),
				call("fail", `{}`, "the disk is full").failing(),
			}
			if !stateless {
				steps = append(steps, call("count", `{}`, "call 1"), call("count", `{}`, "call 2"), call("count", `{}`, "call 3"))
			}
			if client == wire.March2025 || !stateless && !client.Legacy() {
				return append(steps, call("ask", `{}`).failing())
			}
			return append(steps, call("ask", `{}`, "Hello, "+person).asking())
		},
	}
}

func handlerOf(server *mcp.Server, stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless})
}

func text(format string, args ...any) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}
}

// addTool adds a tool without an output schema.
func addTool[In any](server *mcp.Server, tool *mcp.Tool, handle func(context.Context, *mcp.CallToolRequest, In) (*mcp.CallToolResult, error)) {
	mcp.AddTool(server, tool, func(ctx context.Context, r *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		result, err := handle(ctx, r, in)
		return result, nil, err
	})
}

func newGoServer(stateless bool) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "interop", Version: "1"}, nil)
	addCommon(server)

	mirrored := json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)
	addTool(server, &mcp.Tool{Name: "route", InputSchema: mirrored}, func(_ context.Context, r *mcp.CallToolRequest, _ map[string]string) (*mcp.CallToolResult, error) {
		return text("%s", r.Extra.Header.Get("Mcp-Param-Region")), nil
	})
	server.AddTool(&mcp.Tool{Name: "readings", InputSchema: json.RawMessage(`{"type":"object"}`), OutputSchema: json.RawMessage(`{"type":"array"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{StructuredContent: []int{3, 1, 2}}, nil
		})
	addTool(server, &mcp.Tool{Name: "fail"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, error) {
		return nil, errors.New("the disk is full")
	})

	var mu sync.Mutex
	calls := map[*mcp.ServerSession]int{}
	addTool(server, &mcp.Tool{Name: "count"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, error) {
		mu.Lock()
		defer mu.Unlock()
		calls[r.Session]++
		return text("call %d", calls[r.Session]), nil
	})

	addTool(server, &mcp.Tool{Name: "ask"}, func(ctx context.Context, r *mcp.CallToolRequest, _ struct{}) (result *mcp.CallToolResult, err error) {
		question := &mcp.ElicitParams{Message: "Who is there?",
			RequestedSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}`)}
		answer, answered := r.Params.InputResponses["who"].(*mcp.ElicitResult)
		if !stateless {
			if answer, err = r.Session.Elicit(ctx, question); err != nil {
				return nil, err
			}
		} else if !answered {
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"who": question}}, nil
		}
		return text("Hello, %s", answer.Content["name"]), nil
	})
	return server
}

// addCommon adds what commonSteps use, under the names that @modelcontextprotocol/server-everything has for it.
func addCommon(server *mcp.Server) {
	type message struct {
		Message string `json:"message"`
	}
	addTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, _ *mcp.CallToolRequest, in message) (*mcp.CallToolResult, error) {
		return text("Echo: %s", in.Message), nil
	})
	type weather struct {
		Humidity int `json:"humidity"`
	}
	mcp.AddTool(server, &mcp.Tool{Name: "get-structured-content"}, func(context.Context, *mcp.CallToolRequest, map[string]string) (*mcp.CallToolResult, weather, error) {
		return nil, weather{82}, nil
	})
	addTool(server, &mcp.Tool{Name: "trigger-long-running-operation"}, func(ctx context.Context, r *mcp.CallToolRequest, in map[string]float64) (*mcp.CallToolResult, error) {
		for done := 1.0; done <= in["steps"]; done++ {
			if err := r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: done}); err != nil {
				return nil, err
			}
			time.Sleep(time.Duration(in["duration"] / in["steps"] * float64(time.Second)))
		}
		return text("completed"), nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "args-prompt", Arguments: []*mcp.PromptArgument{{Name: "city", Required: true}}},
		func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: r.Params.Arguments["city"]}}}}, nil
		})
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "text", URITemplate: "demo://resource/dynamic/text/{id}"},
		func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: "Resource " + path.Base(r.Params.URI)}}}, nil
		})
}
