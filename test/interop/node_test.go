//go:build interop

package interop

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/wire"
)

func init() {
	matrixClients = append(matrixClients,
		nodeClient("client", wire.July2026), nodeClient("client", wire.November2025), nodeClient("sdk", wire.November2025))
	matrixBackends = append(matrixBackends, matrixBackend{"server-everything", startEverything, everythingSteps})
}

// nodeClient is the client of the npm package @modelcontextprotocol/<library>.
func nodeClient(library string, revision wire.Revision) matrixClient {
	return matrixClient{"typescript " + library + " " + string(revision), revision, func(t *testing.T, url, key string, steps []step) report {
		input, err := json.Marshal(steps)
		if err != nil {
			t.Fatal(err)
		}
		var complaints bytes.Buffer
		ctx, cancel := context.WithTimeout(t.Context(), 2*stepTimeout)
		defer cancel()
		client := exec.CommandContext(ctx, "node", "client.js", library, string(revision), url, key, person)
		client.Stdin, client.Stderr = bytes.NewReader(input), &complaints
		output, err := client.Output()
		var got report
		if err == nil {
			err = json.Unmarshal(output, &got)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, &complaints)
		}
		return got
	}}
}

func startEverything(t *testing.T) string {
	url := startServer(t, func(port string) *exec.Cmd {
		server := exec.CommandContext(t.Context(), "node", "--import", "./loopback.js", npmPackage("server-everything", "dist", "index.js"), "streamableHttp")
		server.Env = []string{"PORT=" + port} // One of its tools returns the environment.
		return server
	})
	// The server lists this tool only to a client that can be asked.
	return imported(t, url) +
		object("MCPTool", "ask", "{inputSchema: {type: object}, backendRef: {name: server, tool: trigger-elicitation-request}}")
}

func everythingSteps(client wire.Revision) []step {
	steps := []step{
		call("get-tiny-image", `{}`, `"image/png"`),
		call("get-resource-links", `{"count":2}`, "demo://resource/dynamic/"),
		// The second answer shows that both calls reached one session.
		call("toggle-subscriber-updates", `{}`, "Started"),
		call("toggle-subscriber-updates", `{}`, "Stopped"),
	}
	if client == wire.March2025 || !client.Legacy() {
		return append(steps, call("ask", `{}`).failing())
	}
	return append(steps, call("ask", `{}`, person).asking())
}
