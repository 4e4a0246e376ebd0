package backend

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

type script func(w http.ResponseWriter, r *http.Request, message rawjson.Value)

func answer(w io.Writer, message rawjson.Value, result string) {
	_, _ = w.Write(wire.AppendResult(nil, message.Get("id").Raw(), []byte(result)))
}

// oldServer speaks 2025-06-18, turns server/discover away by one script, and answers lists by another.
func oldServer(t *testing.T, discover, list script) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		message, _ := rawjson.Parse(body)
		switch message.Get("method").Text() {
		case wire.MethodDiscover:
			discover(w, r, message)
		case wire.MethodInitialize:
			w.Header().Set(wire.HeaderSession, "one")
			answer(w, message, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}`)
		case wire.NotifyInitialized:
			w.WriteHeader(http.StatusAccepted)
		default:
			if r.Header.Get(wire.HeaderSession) != "one" || r.Header.Get(wire.HeaderProtocolVersion) != "2025-06-18" {
				t.Errorf("%s came outside the session: %v", body, r.Header)
			}
			if r.Method != http.MethodDelete {
				list(w, r, message)
			}
		}
	}))
	client := New(&Config{URL: server.URL, Timeout: 30 * time.Second}, egress.NewGuard(egress.AllowLocal()))
	t.Cleanup(func() {
		client.Close()
		server.Close()
	})
	return client
}

func withStatus(status int, body string) script {
	return func(w http.ResponseWriter, _ *http.Request, message rawjson.Value) {
		w.WriteHeader(status)
		fmt.Fprint(w, strings.ReplaceAll(body, "ID", string(message.Get("id").Raw())))
	}
}

func TestEachWayOfNotKnowingDiscoverMeans2025(t *testing.T) {
	for name, discover := range map[string]script{
		"400 and any body":  withStatus(400, "<html>"),
		"400 and an error":  withStatus(400, `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"no session"}}`),
		"404":               withStatus(404, ""),
		"-32601":            withStatus(200, `{"jsonrpc":"2.0","id":ID,"error":{"code":-32601,"message":"unknown"}}`),
		"only old versions": withStatus(200, `{"jsonrpc":"2.0","id":ID,"result":{"supportedVersions":["2025-11-25"]}}`),
	} {
		talk, err := oldServer(t, discover, nil).Open(t.Context())
		if err != nil || talk.Revision != wire.June2025 {
			t.Errorf("%s: got %+v, %v", name, talk, err)
		}
	}
}

func TestTroubleSaysNothingOfTheRevision(t *testing.T) {
	for _, discover := range []script{
		withStatus(503, ""), withStatus(401, ""), withStatus(200, ""),
		withStatus(500, `{"jsonrpc":"2.0","id":ID,"error":{"code":-32603,"message":"their words"}}`),
	} {
		client := oldServer(t, discover, nil)
		if _, err := client.Open(t.Context()); err == nil || client.revision.Load() != nil || strings.Contains(err.Error(), "their words") {
			t.Errorf("got %v, and remembered %v", err, client.revision.Load())
		}
	}
}

func readTools(t *testing.T, list script) (names string, listing *Listing, err error) {
	t.Helper()
	talk, err := oldServer(t, withStatus(400, ""), list).Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer talk.Close()
	if listing, err = talk.List(t.Context(), wire.Tools); err != nil {
		return "", listing, err
	}
	for _, item := range listing.Items {
		tool, _ := rawjson.Parse(item)
		names += tool.Get("name").Text()
	}
	return names, listing, nil
}

// pages answers by the JSON of the cursor; "" stands for none.
func pages(byCursor map[string]string) script {
	return func(w http.ResponseWriter, _ *http.Request, message rawjson.Value) {
		if page, ok := byCursor[string(message.Get("params").Get("cursor").Raw())]; ok {
			answer(w, message, page)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}
}

func TestOnlyAMissingOrNullCursorEndsAList(t *testing.T) {
	names, listing, err := readTools(t, pages(map[string]string{
		"":    `{"tools":[{"name":"a"}],"nextCursor":""}`,
		`""`:  `{"tools":[],"nextCursor":"x"}`,
		`"x"`: `{"tools":[{"name":"b"}],"nextCursor":null}`,
	}))
	if err != nil || names != "ab" || len(listing.Pages) != 3 || len(listing.Warnings) != 0 {
		t.Errorf("got %q, %+v, %v", names, listing, err)
	}
}

func TestACursorSeenBeforeEndsAListWithAWarning(t *testing.T) {
	const page = `{"tools":[{"name":"a"},{"name":"b"}],"nextCursor":""}`
	names, listing, err := readTools(t, pages(map[string]string{"": page, `""`: page}))
	if err != nil || names != "ab" || len(listing.Warnings) != 1 {
		t.Errorf("got %q, %+v, %v", names, listing, err)
	}
}

func TestAFailedListIsNeverAnEmptyOne(t *testing.T) {
	for name, list := range map[string]script{
		"half-way": pages(map[string]string{"": `{"tools":[{"name":"a"}],"nextCursor":"x"}`}),
		"no tools": pages(map[string]string{"": `{}`}),
		"no body":  withStatus(202, ""),
		"no answer": func(w http.ResponseWriter, _ *http.Request, _ rawjson.Value) {
			w.Header().Set("Content-Type", wire.MediaSSE)
		},
	} {
		if _, listing, err := readTools(t, list); err == nil || listing != nil {
			t.Errorf("%s: got %+v, %v", name, listing, err)
		}
	}
}

func TestAStreamThatEndsEarlyIsResumedAndNotRepeated(t *testing.T) {
	var request atomic.Pointer[rawjson.Value]
	names, _, err := readTools(t, func(w http.ResponseWriter, r *http.Request, message rawjson.Value) {
		w.Header().Set("Content-Type", wire.MediaSSE)
		switch {
		case r.Method == http.MethodPost && request.CompareAndSwap(nil, &message):
			fmt.Fprint(w, "id: 1\nretry: 10\ndata:\n\n")
		case r.Method == http.MethodGet && r.Header.Get("Last-Event-ID") == "1":
			fmt.Fprint(w, "id: 2\ndata: ")
			answer(w, *request.Load(), `{"tools":[{"name":"a"}]}`)
			fmt.Fprint(w, "\n\n")
		default:
			t.Errorf("unexpected %s %s", r.Method, message.Raw())
		}
	})
	if err != nil || names != "a" {
		t.Errorf("got %q, %v", names, err)
	}
}

func TestEveryConnectionPassesTheGuard(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") }))
	defer server.Close()
	_, err := New(&Config{URL: server.URL}, egress.NewGuard(egress.Policy{})).Open(t.Context())
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.Reason != ReasonUnreachable || !strings.Contains(err.Error(), "--allow-egress") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyALostSessionIsAReasonToSendARequestAgain(t *testing.T) {
	const failure = `{"jsonrpc":"2.0","id":ID,"error":{"code":%d,"message":"no"}}`
	for name, want := range map[string]struct {
		refuse script
		sent   int64
	}{
		"404":                        {withStatus(404, ""), 2},
		"404 with an error":          {withStatus(404, fmt.Sprintf(failure, -32603)), 2},
		"400 about the session":      {withStatus(400, fmt.Sprintf(failure, -32000)), 2},
		"400 about the request":      {withStatus(400, fmt.Sprintf(failure, -32602)), 1},
		"422":                        {withStatus(422, ""), 1},
		"a server's own use of code": {withStatus(200, fmt.Sprintf(failure, -32022)), 1},
	} {
		var sent atomic.Int64
		client := oldServer(t, withStatus(400, ""), func(w http.ResponseWriter, r *http.Request, message rawjson.Value) {
			sent.Add(1)
			want.refuse(w, r, message)
		})
		_, err := client.Do(t.Context(), &Call{Method: wire.MethodCallTool, Answer: new(wire.Buffer), MaxBytes: 1024, MaxDepth: 8})
		if err == nil || sent.Load() != want.sent {
			t.Errorf("%s: sent %d times, want %d; %v", name, sent.Load(), want.sent, err)
		}
	}
}

func TestASubscriptionIsNotRenewedUnderSettingsThatWereWithdrawn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") }))
	defer server.Close()
	config := &Config{URL: server.URL}
	pool := NewPool(egress.NewGuard(egress.AllowLocal())).Next(slices.Values([]*Config{config}))
	pool.Next(slices.Values([]*Config{{URL: server.URL, Trouble: "its Secret is gone"}}))
	if err := pool.Client(config).Subscribe(t.Context(), &Call{}, &Watch{}); err == nil || !strings.Contains(err.Error(), "Secret is gone") {
		t.Errorf("got %v", err)
	}
}
