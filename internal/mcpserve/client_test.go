package mcpserve_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// patience bounds every wait, generously: nothing here is timed.
const patience = 30 * time.Second

// client sends hand-made requests, which an SDK would refuse to.
type client struct {
	t   testing.TB
	url string
	// token, capabilities and meta go into each request.
	token, capabilities, meta string
	// session is set for a client of 2025.
	session string
	ctx     context.Context //nolint:containedctx // It lets a test walk away from a request.
}

// answer is a response, read message by message.
type answer struct {
	*http.Response

	t      testing.TB
	events *wire.EventReader
}

func parse(t testing.TB, text []byte) rawjson.Value {
	t.Helper()
	value, err := rawjson.Parse(bytes.Clone(text))
	if err != nil {
		t.Fatalf("%v in %.300q", err, text)
	}
	return value
}

// post sends a body. Headers are pairs of name and value; "-" as a value removes the header, and a name that starts with "+" repeats it.
func (c client) post(body string, headers ...string) *answer {
	c.t.Helper()
	return c.do(http.MethodPost, body, headers...)
}

func (c client) do(method, body string, headers ...string) *answer {
	c.t.Helper()
	response, err := c.try(method, body, headers...)
	if err != nil {
		c.t.Fatal(err)
	}
	return response
}

func (c client) try(method, body string, headers ...string) (*answer, error) {
	if c.ctx == nil {
		c.ctx = c.t.Context()
	}
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	c.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, method, c.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", wire.MediaJSON)
	request.Header.Set("Accept", wire.MediaJSON+", "+wire.MediaSSE)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if c.session != "" {
		request.Header.Set(wire.HeaderSession, c.session)
	}
	for i := 0; i < len(headers); i += 2 {
		if name, repeat := strings.CutPrefix(headers[i], "+"); repeat {
			request.Header.Add(name, headers[i+1])
		} else if request.Header.Set(name, headers[i+1]); headers[i+1] == "-" {
			request.Header.Del(name)
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	return &answer{Response: response, t: c.t, events: wire.NewEventReader(response.Body, new(wire.Buffer), 1<<27)}, nil
}

// envelope wraps the members of params as the client's revision wants, and returns the headers that mirror them.
func (c client) envelope(method, members string) (body string, headers []string) {
	params := []byte("{" + members)
	if c.session == "" {
		meta := fmt.Sprintf(`{%s%q:"2026-07-28",%q:{%s}}`, c.meta, wire.MetaProtocolVersion, wire.MetaClientCapabilities, c.capabilities)
		params = rawjson.AppendMember(params, "_meta", []byte(meta))
		headers = []string{wire.HeaderProtocolVersion, "2026-07-28", wire.HeaderMethod, method}
		given, _ := rawjson.Parse([]byte("{" + members + "}"))
		if name := given.Get(wire.NameField(method)); name.Kind() == rawjson.String {
			headers = append(headers, wire.HeaderName, contract.EncodeHeader(name.Text()))
		}
	}
	return string(wire.AppendRequest(nil, []byte("7"), method, append(params, '}'))), headers
}

func (c client) request(method, members string, headers ...string) *answer {
	c.t.Helper()
	body, mirrored := c.envelope(method, members)
	return c.post(body, append(mirrored, headers...)...)
}

func (c client) call(tool, arguments string, headers ...string) *answer {
	c.t.Helper()
	return c.request(wire.MethodCallTool, fmt.Sprintf(`"name":%q,"arguments":%s`, tool, arguments), headers...)
}

// initialized returns the client after the handshake of a 2025 revision.
func (c client) initialized(revision wire.Revision) client {
	c.t.Helper()
	greeting := c.post(fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":{%s},"clientInfo":{"name":"test","version":"1"}}}`, revision, c.capabilities))
	if got := greeting.result().Get("protocolVersion"); !got.Is(string(revision)) {
		c.t.Fatalf("asked for %s and got %s", revision, got.Raw())
	}
	c.session = greeting.Header.Get(wire.HeaderSession)
	return c
}

func (c client) at(url string) client {
	c.url = url
	return c
}

// next returns the next message, or an absent value at the end.
func (a *answer) next() rawjson.Value {
	a.t.Helper()
	data, err := a.events.Next()
	if errors.Is(err, io.EOF) {
		return rawjson.Value{}
	} else if err != nil {
		a.t.Fatal(err)
	}
	return parse(a.t, data)
}

func (a *answer) expect(method string) rawjson.Value {
	a.t.Helper()
	message := a.next()
	if !message.Get("method").Is(method) {
		a.t.Fatalf("got %s, want %s", message.Raw(), method)
	}
	return message
}

func (a *answer) result() rawjson.Value {
	a.t.Helper()
	message := a.next()
	if a.StatusCode != http.StatusOK || !message.Get("result").Exists() {
		a.t.Fatalf("got %d %.500s, want a result", a.StatusCode, message.Raw())
	}
	return message.Get("result")
}

func firstText(result rawjson.Value) string {
	for block := range result.Get("content").Items() {
		return block.Get("text").Text()
	}
	return ""
}

// text returns the first text of a tool's success.
func (a *answer) text() string {
	a.t.Helper()
	result := a.result()
	if result.Get("isError").True() {
		a.t.Fatalf("got %s, want a success", result.Raw())
	}
	return firstText(result)
}

func (a *answer) wantToolError(part string) {
	a.t.Helper()
	if result := a.result(); !result.Get("isError").True() || !strings.Contains(firstText(result), part) {
		a.t.Errorf("got %.500s, want an isError result with %q", result.Raw(), part)
	}
}

func (a *answer) wantError(status, code int) rawjson.Value {
	a.t.Helper()
	message := a.next()
	if a.StatusCode != status || string(message.Get("error").Get("code").Raw()) != fmt.Sprint(code) {
		a.t.Errorf("got %d %.500s, want status %d and code %d", a.StatusCode, message.Raw(), status, code)
	}
	return message.Get("error")
}

func (a *answer) wantStatus(status int) {
	a.t.Helper()
	if a.StatusCode != status {
		a.t.Errorf("got %d %s, want %d", a.StatusCode, a.next().Raw(), status)
	}
}

type auditRecord struct {
	Catalog, Revision, Caller, Provider, Address, Protocol string
	Method, Name, Outcome, Gate, Reason, Detail, Backend   string
	Headers                                                []string
	DurationMicros                                         *int64
}

func auditRecords(t *testing.T, text string) (records []auditRecord) {
	t.Helper()
	for line := range strings.Lines(text) {
		var record auditRecord
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		records = append(records, record)
	}
	return records
}

func receive[T any](t *testing.T, channel <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}
