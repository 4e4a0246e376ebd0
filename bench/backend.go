package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/valyala/fasthttp"
)

// backend gives ready answers as cheaply as it can, since it shares the machine with what is measured.
// The path says how: /json, /sse, /2025, or /api for plain HTTP.
type backend struct {
	// copies are answers of toolcat's own, by method, so that the proxy can carry the same bytes.
	copies sync.Map
	// documents are the OIDC issuer's, by path.
	documents map[string][]byte
}

func (b *backend) serve(ctx *fasthttp.RequestCtx) {
	ctx.SetContentType("application/json")
	path := string(ctx.Path())
	if document, ok := b.documents[path]; ok {
		ctx.SetBody(document)
		return
	}
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct{ Name string }
	}
	switch {
	case path == "/api/reports":
		ctx.SetBodyString(smallValue)
		restamp(ctx.Response.Body(), ctx.RequestURI())
		return
	case !ctx.IsPost() || json.Unmarshal(ctx.PostBody(), &request) != nil:
		ctx.SetStatusCode(fasthttp.StatusMethodNotAllowed)
		return
	case request.ID == nil:
		ctx.SetStatusCode(fasthttp.StatusAccepted)
		return
	}

	var result string
	switch copied, isCopy := b.copies.Load(request.Method); {
	case isCopy:
		result, _ = copied.(string)
	case request.Method == "server/discover" && path == "/2025":
		ctx.SetStatusCode(fasthttp.StatusBadRequest)
		return
	case request.Method == "server/discover":
		result = `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}`
	case request.Method == "initialize":
		ctx.Response.Header.Set("Mcp-Session-Id", "one")
		result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"backend","version":"1"}}`
	default:
		name, _, _ := strings.Cut(request.Params.Name, "-")
		result = tools[name].result
	}
	before, after := "", ""
	if path != "/json" {
		ctx.SetContentType("text/event-stream")
		before, after = "event: message\ndata: ", "\n\n"
	}
	fmt.Fprintf(ctx, `%s{"jsonrpc":"2.0","id":%s,"result":`, before, request.ID)
	ctx.Response.AppendBodyString(result)
	ctx.Response.AppendBodyString("}" + after)
	restamp(ctx.Response.Body(), ctx.PostBody())
}

func findStamp(text []byte) []byte {
	if at := bytes.Index(text, []byte(stampPrefix)); at >= 0 && at+len(blankStamp) <= len(text) {
		return text[at : at+len(blankStamp)]
	}
	return nil
}

func restamp(answer, request []byte) {
	if stamp := findStamp(request); stamp != nil {
		copy(findStamp(answer), stamp)
	}
}
