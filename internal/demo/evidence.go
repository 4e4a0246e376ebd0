package demo

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type document struct{ uri, region, title, text string }

var documents = []document{
	{"evidence://incidents/7", "eu-west", "Cold cache", "Checkout was slow for 12 minutes after a rollout."},
	{"evidence://postmortems/7", "eu-west", "Why the cache was cold", ""},
	{"evidence://incidents/8", "eu-west", "Slow search behind a full cache", "Evictions doubled the latency of search."},
	{"evidence://incidents/9", "us-east", "Stale cache after failover", "Prices were 5 minutes old."},
}

func (d document) link() *mcp.ResourceLink {
	return &mcp.ResourceLink{URI: d.uri, Name: d.title, MIMEType: "text/plain"}
}

func (d document) contents() *mcp.ResourceContents {
	return &mcp.ResourceContents{URI: d.uri, MIMEType: "text/plain", Text: d.text}
}

func addIncidents(server *mcp.Server) {
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "incident", URITemplate: "evidence://incidents/{id}", MIMEType: "text/plain"},
		func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			i := slices.IndexFunc(documents, func(d document) bool { return d.uri == request.Params.URI })
			if i < 0 {
				return nil, mcp.ResourceNotFoundError(request.Params.URI)
			}
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{documents[i].contents()}}, nil
		})
}

type search struct {
	Query  string `json:"query"`
	Limit  int    `json:"limit"`
	Region string `json:"region"`
}

type hit struct {
	URI   string  `json:"uri"`
	Title string  `json:"title"`
	Score float64 `json:"score"`
}

func addSearchEvidence(server *mcp.Server) {
	mcp.AddTool(server, &mcp.Tool{
		Name:        "search_evidence",
		Description: "Search the evidence of a region, best match first.",
		Annotations: readOnly,
		InputSchema: json.RawMessage(`{
			"type": "object",
			"properties": {
				"query": {"type": "string", "minLength": 1, "maxLength": 200},
				"limit": {"type": "integer", "minimum": 1, "maximum": 20, "default": 10},
				"region": {"type": "string", "x-mcp-header": "Region"}},
			"required": ["query", "region"],
			"additionalProperties": false}`),
		OutputSchema: json.RawMessage(`{"type": "array", "items": {
			"type": "object",
			"properties": {"uri": {"type": "string"}, "title": {"type": "string"}, "score": {"type": "number"}},
			"required": ["uri", "title", "score"]}}`),
	}, func(_ context.Context, _ *mcp.CallToolRequest, in search) (*mcp.CallToolResult, []hit, error) {
		result, hits := &mcp.CallToolResult{}, []hit{}
		for _, d := range documents { // Shortest title first, which is best score first.
			if len(hits) < in.Limit && d.region == in.Region && strings.Contains(strings.ToLower(d.title), strings.ToLower(in.Query)) {
				hits = append(hits, hit{d.uri, d.title, float64(100*len(in.Query)/len(d.title)) / 100})
				result.Content = append(result.Content, d.link())
			}
		}
		return result, hits, nil
	})
}
