//go:build e2e

package drills

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/test/harness"
)

func (s stack) limitsOfClients(t *testing.T) {
	// exchange sends raw bytes, and returns all that the gateway says before it hangs up.
	exchange := func(request string) string {
		connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		harness.Must(t, err)
		defer connection.Close()
		harness.Must(t, connection.SetDeadline(time.Now().Add(time.Minute)))
		_, err = io.WriteString(connection, "POST /mcp/limits/main HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"+request)
		harness.Must(t, err)
		answer, err := io.ReadAll(connection)
		if len(answer) == 0 {
			harness.Must(t, err)
		}
		return string(answer)
	}
	// net/http allows 4 KiB more than it is told to.
	refusedPast(t, "header bytes", 63*1024, 69*1024, "431", func(size int) error {
		if answer := exchange("Padding: " + strings.Repeat("x", size) + "\r\n\r\n"); !strings.Contains(answer, "jsonrpc") {
			return fmt.Errorf("the endpoint was not reached: %s", answer)
		}
		return nil
	})
	started := time.Now()
	exchange("")
	t.Logf("a client that never ends its headers: dropped after %v", time.Since(started).Round(time.Second))
}

func (s stack) limitOfANamespacesDescriptors(t *testing.T) {
	endpoint := s.tenant(t, "hoarder")
	for i := range 6 {
		tool := harness.FixedTool("hoarder", fmt.Sprint("x-", i))
		tool.Spec.InputSchema.Raw = []byte(`{"type":"object","description":"` + strings.Repeat("x", 200*1024) + `"}`)
		harness.Must(t, s.Client.Create(t.Context(), tool))
	}
	s.tenant(t, "later") // Once its tool is served, the gateway has seen the others.
	names, err := harness.Connect(t, endpoint).ToolNames(t.Context())
	if err != nil || !slices.Equal(names, []string{"wait", "x-0", "x-1", "x-2", "x-3", "x-4"}) {
		t.Errorf("of six tools of 200 KiB, five fit a budget of 1 MiB; got %q, %v", names, err)
	}
}
