package httptool_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
)

const credential = "planted-credential"

// serve runs a gateway in front of api, with one tool for each spec.http, and returns a function that calls them.
func serve(t *testing.T, api http.HandlerFunc, calls map[string]string) func(name string, arguments map[string]any) (*mcp.CallToolResult, error) {
	backend := httptest.NewServer(api)
	t.Cleanup(backend.Close)
	manifests := fmt.Sprintf(`
{apiVersion: v1, kind: Secret, metadata: {name: api, labels: {toolcat.dev/credential: "true"}}, stringData: {token: %s}}
---
{apiVersion: toolcat.dev/v1alpha1, kind: MCPCatalog, metadata: {name: main}, spec: {
  authentication: {anonymous: true}, limits: {resultBytes: 100000}, rateLimits: {calls: {requests: 100000}}}}
---
{apiVersion: toolcat.dev/v1alpha1, kind: MCPBackend, metadata: {name: api}, spec: {
  protocol: HTTP, url: "%s/base/", credentials: {headers: [{prefix: "Bearer ", secretRef: {name: api, key: token}}]}}}
`, credential, backend.URL)
	for name, call := range calls {
		manifests += fmt.Sprintf(`---
{apiVersion: toolcat.dev/v1alpha1, kind: MCPTool, metadata: {name: %s}, spec: {
  backendRef: {name: api}, http: {%s}, inputSchema: {type: object, properties: {v: {}}, required: [v]}}}
`, name, call)
	}
	endpoint := gatewaytest.Start(t, manifests).URL("default", "main")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: endpoint}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return func(name string, arguments map[string]any) (*mcp.CallToolResult, error) {
		return session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	}
}

// received returns all that net/http makes of a request, by place.
func received(r *http.Request) map[string][]string {
	places := map[string][]string{"host": {r.Host}}
	for segment := range strings.SplitSeq(r.URL.EscapedPath(), "/") {
		decoded, _ := url.PathUnescape(segment)
		places["path"] = append(places["path"], decoded)
	}
	add := func(place string, values map[string][]string) {
		for name, value := range values {
			places[place+" "+name] = value
		}
	}
	add("query", r.URL.Query())
	if r.Header.Get("Content-Type") == "application/json" {
		var members map[string]string
		_ = json.NewDecoder(r.Body).Decode(&members)
		for name, value := range members {
			places["body "+name] = []string{value}
		}
	}
	_ = r.ParseMultipartForm(1 << 20)
	add("body", r.PostForm)
	if rest, _ := io.ReadAll(r.Body); len(rest) > 0 {
		places["body"] = []string{string(rest)}
	}
	add("header", r.Header)
	delete(places, "header Content-Length")
	delete(places, "header Content-Type") // It holds a random boundary.
	return places
}

func awkwardText(random *rand.Rand) string {
	pieces := []string{
		"/", `\`, ".", "..", "?", "#", "&", "=", "+", ";", ",", "|", "[", "]", "%", "%2F", "%2e", "%00", " ", "\t", "\r\n", "\n", "\x00", "\x7f",
		"@", ":", "//", "{v}", `"`, "--", "é", "\u2028", "😀", "a", "0", "x=1", "X-Added: 1",
	}
	var text strings.Builder
	for range random.IntN(5) {
		if random.IntN(8) == 0 {
			text.WriteRune(random.Int32N(0xD800))
		} else {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
	}
	return text.String()
}

// TestAValueArrivesExactlyInItsPlace compares each request with the one for a harmless value: it must differ by
// the value alone. Only values that the place cannot hold may be refused, and then nothing is sent.
func TestAValueArrivesExactlyInItsPlace(t *testing.T) {
	const harmless = "HARMLESS"
	never := func(string) bool { return false }
	scalar := func(text string) any { return text }
	places := map[string]struct {
		call    string
		wrap    func(string) any
		refuses func(string) bool
	}{
		"segment": {`method: GET, path: "/a/{v}/b"`, scalar, func(text string) bool {
			return text == "" || text == "." || slices.Contains(strings.Split(strings.ReplaceAll(text, `\`, "/"), "/"), "..")
		}},
		"query":    {`method: GET, path: /, parameters: [{in: Query, name: fixed, value: f}]`, scalar, never},
		"repeated": {`method: DELETE, path: /`, func(text string) any { return []string{"a", text, "b"} }, never},
		"commas": {
			`method: GET, path: /, parameters: [{in: Query, name: v, style: CommaDelimited}]`, func(text string) any { return []string{"a", text} },
			func(text string) bool { return text == "" || strings.Contains(text, ",") },
		},
		"key": {
			`method: GET, path: /, parameters: [{in: Query, name: v, style: DeepObject}]`, func(text string) any { return map[string]string{text: text} },
			func(text string) bool { return text == "" || strings.ContainsAny(text, "[]") },
		},
		"header": {`method: GET, path: /, parameters: [{in: Header, name: X-Value, argument: v}]`, scalar, func(text string) bool {
			return strings.Trim(text, " \t") != text || strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && r <= unicode.MaxASCII && unicode.IsControl(r) })
		}},
		"json":      {`method: POST, path: /, parameters: [{in: Body, name: fixed, value: f}]`, scalar, never},
		"form":      {`method: POST, path: /, body: {encoding: Form}`, scalar, never},
		"multipart": {`method: PUT, path: /, body: {encoding: Multipart}`, scalar, never},
		"text":      {`method: PUT, path: /, body: {encoding: Text, argument: v}`, func(text string) any { return ">" + text }, never},
	}
	calls := map[string]string{}
	for name, place := range places {
		calls[name] = place.call
	}
	requests := make(chan map[string][]string, 1)
	call := serve(t, func(_ http.ResponseWriter, r *http.Request) { requests <- received(r) }, calls)

	random := rand.New(rand.NewPCG(6, 6))
	for _, name := range slices.Sorted(maps.Keys(places)) {
		place := places[name]
		send := func(text string) map[string][]string {
			result, err := call(name, map[string]any{"v": place.wrap(text)})
			if err != nil || result.IsError != place.refuses(text) || result.IsError == (len(requests) > 0) {
				t.Fatalf("%s, %q: got %+v, %v, and %d requests", name, text, result, err, len(requests))
			}
			if result.IsError {
				return nil
			}
			return <-requests
		}
		baseline := send(harmless)
		if !strings.Contains(fmt.Sprint(baseline), harmless) || baseline["path"][1] != "base" {
			t.Fatalf("%s: got %q", name, baseline)
		}
		for range 150 {
			text, want := awkwardText(random), map[string][]string{}
			for key, values := range baseline {
				key = strings.ReplaceAll(key, harmless, text)
				for _, value := range values {
					want[key] = append(want[key], strings.ReplaceAll(value, harmless, text))
				}
			}
			if got := send(text); got != nil && !cmp.Equal(want, got) {
				t.Fatalf("%s, %q: %s", name, text, cmp.Diff(want, got))
			}
		}
	}
}

func TestResponsesThroughTheGateway(t *testing.T) {
	call := serve(t, func(w http.ResponseWriter, r *http.Request) {
		zipped := func(body string) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Encoding", "gzip")
			writer := gzip.NewWriter(w)
			_, _ = io.WriteString(writer, body)
			writer.Close()
		}
		switch strings.TrimPrefix(r.URL.Path, "/base/") {
		case "json":
			zipped(`{"items":[1]}`)
		case "bomb":
			zipped(`"` + strings.Repeat("0", 1<<20) + `"`)
		case "bytes":
			_, _ = w.Write([]byte{0, 1})
		case "empty":
			w.WriteHeader(http.StatusNoContent)
		default:
			http.Error(w, "not for "+r.Header.Get("Authorization"), http.StatusForbidden)
		}
	}, map[string]string{"get": `method: GET, path: "/{v}"`})

	for path, want := range map[string]string{
		"json":  `"content":[{"type":"text","text":"{\"items\":[1]}"}],"structuredContent":{"items":[1]}`,
		"bytes": `"mimeType":"application/octet-stream","blob":"AAE="`,
		"empty": `"content":[{"type":"text","text":"HTTP 204 No Content"}]`,
		"echo":  `"text":"HTTP 403 Forbidden: not for [redacted]"}],"isError":true`,
		"bomb":  "over the size limit",
	} {
		result, err := call("get", map[string]any{"v": path})
		got, _ := json.Marshal(result)
		if got = fmt.Append(got, err); !bytes.Contains(got, []byte(want)) || bytes.Contains(got, []byte(credential)) || len(got) > 1000 {
			t.Errorf("%s: got %.1000s, want %s", path, got, want)
		}
	}
}
