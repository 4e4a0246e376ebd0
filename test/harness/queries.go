package harness

import (
	"os"
	"testing"

	"sigs.k8s.io/yaml"
)

// Queries returns the PromQL of the chart's alerts and dashboard, for a test that runs two levels below the repository's root.
func Queries(t testing.TB) (queries []string) {
	t.Helper()
	type query struct{ Expr string }
	var found struct {
		Groups []struct{ Rules []query }
		Panels []struct{ Targets []query }
	}
	for _, name := range []string{"alerts.yaml", "dashboard.json"} {
		content, err := os.ReadFile("../../charts/toolcat/files/" + name)
		Must(t, err)
		Must(t, yaml.Unmarshal(content, &found))
	}
	if len(found.Groups) == 0 || len(found.Panels) == 0 {
		t.Fatal("found no alerts or no panels")
	}
	for _, group := range found.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, rule.Expr)
		}
	}
	for _, panel := range found.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	return queries
}
