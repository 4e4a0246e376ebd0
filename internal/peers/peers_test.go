package peers

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"testing"
)

func TestReplicasAgreeOnOwnersAndOnlyALeaversKeysMove(t *testing.T) {
	owner := func(self, key string, members ...string) string {
		group := New(self)
		group.SetMembers(members)
		return append(group.Ahead(key), self)[0]
	}
	owned := map[string]int{}
	for i := range 300 {
		key := strconv.Itoa(i)
		before := owner("a", key, "a", "b", "c")
		owned[before]++
		if other := owner("b", key, "c", "b", "a"); other != before {
			t.Fatalf("key %s: a says %s, b says %s", key, before, other)
		}
		if after := owner("c", key, "a", "b"); after == "c" || before != "c" && after != before {
			t.Fatalf("key %s moved from %s to %s when c left", key, before, after)
		}
	}
	if min(owned["a"], owned["b"], owned["c"]) < 60 {
		t.Errorf("keys are spread unevenly: %v", owned)
	}
}

func TestAHopNeedsTheSharedKeyAtBothEnds(t *testing.T) {
	withKey := func(secret string) *Group {
		group := New("")
		if err := group.SetKey([]byte(secret)); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(group.Close)
		return group
	}
	client := netip.MustParseAddr("192.0.2.7")
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if got := ClientOf(r); got != client {
			t.Errorf("a request from %v was let in", got)
		}
		if r.Header.Get("Idempotency-Key") != "" {
			t.Error("the hop is one that net/http may repeat")
		}
	}))
	server.Listener = tls.NewListener(server.Listener, withKey("shared").TLS())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Start()
	defer server.Close()
	send := func(group *Group, from netip.Addr) error {
		original := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp/a/b", nil)
		original.Header.Set("Idempotency-Key", "1")
		response, err := group.Send(t.Context(), server.Listener.Addr().String(), original, nil, from)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}

	if err := send(withKey("shared"), client); err != nil {
		t.Errorf("with the key: %v", err)
	}
	stranger := withKey("other")
	if err := send(stranger, netip.Addr{}); !errors.Is(err, ErrUnreachable) {
		t.Errorf("a server with another key was trusted: %v", err)
	}
	careless := stranger.TLS()
	careless.VerifyConnection = nil
	stranger.transport = &http.Transport{TLSClientConfig: careless}
	if err := send(stranger, netip.Addr{}); err == nil {
		t.Error("a client with another key was served")
	}
}
