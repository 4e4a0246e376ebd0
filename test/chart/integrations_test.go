//go:build chart

package chart

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/toolcat-dev/toolcat/test/harness"
)

// The drills check the names in these queries against what the processes export.
func TestPrometheusTakesTheAlertsAndTheDashboard(t *testing.T) {
	rules := "groups:\n- name: queries\n  rules:\n"
	for i, query := range harness.Queries(t) {
		rules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", i, strings.ReplaceAll(query, "$__rate_interval", "5m"))
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"queries.yaml":   rules,
		"alerts.yaml":    harness.JSON(objects(t, render(t, everything))["PrometheusRule/toolcat-alerts"].Object["spec"]),
		"prometheus.yml": "rule_files: [queries.yaml, alerts.yaml]",
	} {
		harness.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	prometheus := exec.CommandContext(ctx, cmp.Or(os.Getenv("PROMETHEUS"), "prometheus"), "--web.listen-address=127.0.0.1:0")
	prometheus.Dir = dir
	stderr, err := prometheus.StderrPipe()
	harness.Must(t, err)
	harness.Must(t, prometheus.Start())
	var log strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		log.WriteString(lines.Text() + "\n")
		if strings.Contains(lines.Text(), "Server is ready") { // A rule that does not parse ends it before this.
			stop()
		}
	}
	if err := prometheus.Wait(); !errors.Is(ctx.Err(), context.Canceled) {
		t.Fatalf("%v:\n%s", err, &log)
	}
}

// Argo CD runs health checks in this interpreter, by default without Lua's standard libraries.
func TestArgoCDHealth(t *testing.T) {
	content, err := os.ReadFile("../../config/argocd/health.yaml")
	harness.Must(t, err)
	var patch corev1.ConfigMap
	harness.Must(t, yaml.UnmarshalStrict(content, &patch))
	var customizations map[string]map[string]string
	harness.Must(t, yaml.Unmarshal([]byte(patch.Data["resource.customizations"]), &customizations))

	const (
		ready    = `{type = "Ready", status = "True", reason = "Served", message = "Fine."}`
		notReady = `{type = "Ready", status = "False", reason = "Why", message = "Because."}`
		stalled  = `{type = "Stalled", status = "True"}`
	)
	for fields, want := range map[string]string{
		``:                                   "Progressing, Waiting for the operator",
		`status = {observedGeneration = -1}`: "Progressing, Waiting for the operator",
		`status = {observedGeneration = 1, conditions = {` + ready + `}}`:                             "Progressing, Waiting for the operator",
		`status = {observedGeneration = 2, conditions = {` + ready + `}}`:                             "Healthy, Served: Fine.",
		`status = {observedGeneration = 2, conditions = {` + notReady + `}}`:                          "Progressing, Why: Because.",
		`status = {observedGeneration = 2, conditions = {` + notReady + `, ` + stalled + `}}`:         "Degraded, Why: Because.",
		`spec = {suspend = true}, status = {observedGeneration = 2, conditions = {` + notReady + `}}`: "Suspended, Why: Because.",
	} {
		state := lua.NewState(lua.Options{SkipOpenLibs: true})
		lua.OpenBase(state)
		harness.Must(t, state.DoString("obj = {metadata = {generation = 2}, "+fields+"}\n"+customizations["toolcat.dev/*"]["health.lua"]))
		health := state.Get(-1)
		if got := state.GetField(health, "status").String() + ", " + state.GetField(health, "message").String(); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
		state.Close()
	}
}
