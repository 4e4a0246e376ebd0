package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// The revisions that the suites' clients speak.
const (
	Modern = "2026-07-28"
	Legacy = "2025-11-25"
)

// Endpoint is a catalog as one caller reaches it.
type Endpoint struct {
	URL   string
	Token string
	// Revision defaults to Modern.
	Revision string
	// Options may be nil.
	Options *mcp.ClientOptions
}

// Client is the official Go client, on connections of its own.
type Client struct {
	*mcp.ClientSession
	transport *http.Transport
}

// Connect opens a client that never retries, so that every failure shows.
func (e Endpoint) Connect(ctx context.Context) (*Client, error) {
	transport := &http.Transport{MaxIdleConnsPerHost: 16}
	httpClient := &http.Client{Transport: transport}
	if e.Token != "" {
		httpClient.Transport = &oauth2.Transport{Base: transport, Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: e.Token})}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "harness", Version: "1"}, e.Options).Connect(ctx,
		&mcp.StreamableClientTransport{Endpoint: e.URL, HTTPClient: httpClient, MaxRetries: -1, DisableStandaloneSSE: e.Options == nil},
		&mcp.ClientSessionOptions{ProtocolVersion: e.Revision})
	if err != nil {
		transport.CloseIdleConnections()
		return nil, err
	}
	return &Client{ClientSession: session, transport: transport}, nil
}

// Connect opens a client for the rest of a test.
func Connect(t testing.TB, endpoint Endpoint) *Client {
	t.Helper()
	client, err := endpoint.Connect(t.Context())
	Must(t, err)
	t.Cleanup(client.Close)
	return client
}

// Call connects, calls one tool and leaves.
func (e Endpoint) Call(ctx context.Context, tool, arguments string) error {
	client, err := e.Connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Call(ctx, tool, arguments)
	return err
}

// Close ends the session and its connections.
func (c *Client) Close() {
	_ = c.ClientSession.Close() // The server may be gone by now.
	c.transport.CloseIdleConnections()
}

// Call calls a tool with arguments in JSON. A result with isError is returned together with an error.
func (c *Client) Call(ctx context.Context, tool, arguments string) (*mcp.CallToolResult, error) {
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err == nil && result.IsError {
		err = fmt.Errorf("%s failed: %s", tool, JSON(result.Content))
	}
	return result, err
}

// Calling returns a call as work for Repeat.
func (c *Client) Calling(tool, arguments string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := c.Call(ctx, tool, arguments)
		return err
	}
}

// ToolNames lists every page.
func (c *Client) ToolNames(ctx context.Context) (names []string, err error) {
	for tool, err := range c.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		names = append(names, tool.Name)
	}
	return names, nil
}

// JSON renders a part of an answer for comparing or printing.
func JSON[T any](value T) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return string(encoded)
}
