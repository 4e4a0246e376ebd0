//go:build e2e

package drills

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/demo"
	"github.com/toolcat-dev/toolcat/test/harness"
)

// The binary is built with -trimpath, so it cannot find its way back to the checkout.
func TestTheBinaryLintsAndServesOutsideTheCheckout(t *testing.T) {
	dir := t.TempDir()
	harness.Must(t, os.CopyFS(filepath.Join(dir, "samples"), os.DirFS("../../config/samples")))
	t.Chdir(dir)
	if _, err := harness.Try("", program, "lint", "samples"); !harness.Mentions(err, "HeaderSensitive") {
		t.Errorf("want the rejected sample to fail, got %v", err)
	}
	harness.Must(t, os.Remove("samples/rejected.yaml"))
	harness.Run(t, program, "lint", "samples")

	manifests := harness.Tenant("local", "{url: '"+serve(t, demo.Handler())+"'}")
	harness.Must(t, os.WriteFile("tenant.yaml", []byte(manifests), 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	harness.Must(t, free.Close())
	server := exec.CommandContext(t.Context(), program, "serve", "-f", "tenant.yaml", "--listen", free.Addr().String())
	harness.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test kills it.
	awaitTool(t, harness.Endpoint{URL: "http://" + free.Addr().String() + "/mcp/local/main"}, "wait", harness.Wait(0))
}
