//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/toolcat-dev/toolcat/internal/gateway/gatewaytest"
)

// expectedWarnings are the checks that may warn, and why. One that stops warning fails the test too.
var expectedWarnings = map[string]string{
	"sep-2575-server-sends-tools-list-changed-on-subscription":   changesTheBackend,
	"sep-2575-server-sends-prompts-list-changed-on-subscription": changesTheBackend,
}

const changesTheBackend = "the check changes the backend's list, and a catalog's list changes only with its manifests"

// check is one entry of a scenario's checks.json.
type check struct {
	ID           string          `json:"id"`
	Status       string          `json:"status"`
	ErrorMessage string          `json:"errorMessage"`
	Details      json.RawMessage `json:"details"`
}

func TestConformance(t *testing.T) {
	program := filepath.Join(t.TempDir(), "everything-server")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, suite := range []struct {
		revision  string
		stateless bool
		required  int
		// unscored are scenarios that the suite runs and its exit code ignores.
		unscored []string
	}{
		{"2026-07-28", true, 37, []string{"http-header-validation", "http-custom-header-server-validation", "json-schema-2020-12"}},
		{"2025-11-25", false, 30, []string{"json-schema-2020-12", "server-session-lifecycle"}},
	} {
		t.Run(suite.revision, func(t *testing.T) {
			server := startServer(t, func(port string) *exec.Cmd {
				return exec.CommandContext(t.Context(), program, "-http=127.0.0.1:"+port, fmt.Sprint("-stateless=", suite.stateless))
			})
			gateway := gatewaytest.Start(t, imported(t, server)+object("MCPCatalog", "main", "{authentication: {anonymous: true}}"))

			results := t.TempDir()
			output, err := exec.CommandContext(t.Context(), "node", npmPackage("conformance", "dist", "index.js"), "server",
				"--url", gateway.URL("default", "main"), "--requirements", suite.revision, "-o", results).CombinedOutput()
			if err != nil {
				t.Errorf("the suite failed: %v\n%s", err, output[max(0, len(output)-1000):])
			}
			required := requiredScenarios(t, suite.revision)
			if len(required) != suite.required {
				t.Errorf("the suite requires %d scenarios, want %d", len(required), suite.required)
			}
			t.Logf("passed %d of %d required scenarios, and %d of %d unscored ones",
				judge(t, results, required), len(required), judge(t, results, suite.unscored), len(suite.unscored))
		})
	}
}

func requiredScenarios(t *testing.T, revision string) []string {
	t.Helper()
	var requirements struct {
		Server []string `json:"server"`
	}
	readInto(t, npmPackage("conformance", "requirements", revision+".yaml"), &requirements)
	return requirements.Server
}

// judge reads every check of the scenarios, and returns how many scenarios passed.
func judge(t *testing.T, results string, scenarios []string) (passed int) {
	t.Helper()
	for _, scenario := range scenarios {
		if t.Run(scenario, func(t *testing.T) { judgeScenario(t, results, scenario) }) {
			passed++
		}
	}
	return passed
}

func judgeScenario(t *testing.T, results, scenario string) {
	// The directory's name ends in the time of the run.
	files, err := filepath.Glob(filepath.Join(results, "server-"+scenario+"-2???-??-??T*", "checks.json"))
	if err != nil || len(files) != 1 {
		t.Fatalf("want one result, found %q (%v)", files, err)
	}
	var checks []check
	readInto(t, files[0], &checks)
	successes := 0
	for _, c := range checks {
		reason, expected := expectedWarnings[c.ID]
		switch {
		case expected && c.Status == "WARNING":
			t.Logf("%s warns: %s", c.ID, reason)
		case expected:
			t.Errorf("%s: %s, but it is listed as an expected warning", c.ID, c.Status)
		case c.Status == "SUCCESS":
			successes++
		case c.Status != "INFO":
			t.Errorf("%s: %s: %s\n%.1500s", c.ID, c.Status, c.ErrorMessage, c.Details)
		}
	}
	if successes == 0 {
		t.Error("no check succeeded")
	}
}

func readInto[T any](t *testing.T, path string, value *T) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(text, value)
	}
	if err != nil {
		t.Fatal(err)
	}
}
