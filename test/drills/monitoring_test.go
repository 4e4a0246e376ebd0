//go:build e2e

package drills

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/demo"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/test/harness"
)

var (
	metricName = regexp.MustCompile(`\b(?:toolcat|process|go|leader)_\w+`)
	grouping   = regexp.MustCompile(`by \(([^)]*)\)`)
	matcher    = regexp.MustCompile(`(\w+)(?:=|!=|=~)"`)
	word       = regexp.MustCompile(`\w+`)
)

// checkQuery reports the metrics and labels of a query that no scrape has.
func checkQuery(query string, scrapes ...metrics) (faults error) {
	exported := map[string]bool{"job": true, "instance": true, "le": true} // Prometheus and histograms add these.
	for _, name := range metricName.FindAllString(query, -1) {
		found := false
		for _, scraped := range scrapes {
			for _, series := range scraped[strings.TrimSuffix(name, "_bucket")].GetMetric() {
				found = true
				for _, label := range series.GetLabel() {
					exported[label.GetName()] = true
				}
			}
		}
		if !found {
			faults = errors.Join(faults, fmt.Errorf("nothing exports %s", name))
		}
	}
	for _, match := range append(grouping.FindAllStringSubmatch(query, -1), matcher.FindAllStringSubmatch(query, -1)...) {
		for _, label := range word.FindAllString(match[1], -1) {
			if !exported[label] {
				faults = errors.Join(faults, fmt.Errorf("no metric of %s has the label %s", query, label))
			}
		}
	}
	return faults
}

func TestAlertsAndDashboardUseRealMetrics(t *testing.T) {
	s := start(t)
	// A series appears with its first event: a call, drift (the tool has no description), a refusal, a held list, a lost watch.
	endpoint := s.tenant(t, "watched")
	harness.Must(t, harness.MustFail(endpoint.Call(t.Context(), "unknown", "{}")))
	s.apply(t, fmt.Sprintf(`{apiVersion: toolcat.dev/v1alpha1, kind: MCPBackend, metadata: {name: held, namespace: watched},
 spec: {url: %q, discovery: {}}}`, serve(t, demo.Handler())))
	var operator metrics
	testenv.Eventually(t, func() error {
		operator = scrape(t, s.Operator)
		return checkQuery("toolcat_drifted_tools toolcat_discovery_pending_changes toolcat_objects toolcat_status_writes_total", operator)
	})
	harness.Must(t, s.StopAPIServer())
	testenv.Eventually(t, func() (faults error) {
		gateway := scrape(t, s.Gateway)
		for _, query := range harness.Queries(t) {
			faults = errors.Join(faults, checkQuery(query, gateway, operator))
		}
		return faults
	})
}
