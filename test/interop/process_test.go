//go:build interop

package interop

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/testenv"
)

// startServer runs the program that command returns for a free port, and returns its MCP endpoint.
func startServer(t *testing.T, command func(port string) *exec.Cmd) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	server := command(strconv.Itoa(address.Port))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has ended it.
	testenv.Eventually(t, func() error {
		conn, err := net.Dial("tcp", address.String())
		if err != nil {
			return fmt.Errorf("%s does not listen; has `npm ci` run in test/interop? %w", server, err)
		}
		return conn.Close()
	})
	return "http://" + address.String() + "/mcp"
}

func npmPackage(name string, path ...string) string {
	return filepath.Join("node_modules", "@modelcontextprotocol", name, filepath.Join(path...))
}
