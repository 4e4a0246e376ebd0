package catalog_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type report struct {
	// Objects has, for each, the conditions that say something, its placements and its summary.
	Objects  map[string][]string            `yaml:"objects"`
	Backends map[string]string              `yaml:"backends,omitempty"`
	Secrets  map[string][]string            `yaml:"secrets,omitempty"`
	Seen     map[string]map[string][]string `yaml:"seen"`
}

func reportOn(t *testing.T, snapshot *catalog.Snapshot) report {
	r := report{map[string][]string{}, map[string]string{}, map[string][]string{}, map[string]map[string][]string{}}
	for verdict := range snapshot.Verdicts() {
		var lines []string
		said := map[string]bool{"": true}
		for _, c := range verdict.Conditions() {
			line := fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason)
			if !said[c.Message] && c.Status != "Unknown" {
				said[c.Message], lines = true, append(lines, line+" - "+c.Message)
			} else if c.Type == v1alpha1.ConditionReady || c.Type == v1alpha1.ConditionStalled {
				lines = append(lines, line)
			}
		}
		for _, p := range verdict.Placements {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("in %s/%s %s %s", p.Namespace, p.Name, p.Reason, p.ServedName)))
		}
		if s := verdict.Summary; s != nil {
			lines = append(lines, fmt.Sprintf("%d tools, %d prompts, %d resources, %d rejected", s.Tools, s.Prompts, s.Resources, s.Rejected))
			for _, rejected := range s.RejectedObjects {
				lines = append(lines, fmt.Sprintf("without %s %s/%s %s", rejected.Kind, rejected.Namespace, rejected.Name, rejected.Reason))
			}
		}
		r.Objects[verdict.Key.String()] = lines
	}
	for b := range snapshot.Backends() {
		r.Backends[b.Namespace+"/"+b.Name] = strings.Join(strings.Fields(b.URL+" "+b.DialAddress+" "+b.Trouble), " ")
	}
	for key, names := range snapshot.Secrets() {
		r.Secrets[key.String()] = names
	}
	for c := range snapshot.Catalogs() {
		seen := map[string][]string{}
		for name, caller := range map[string]*auth.Caller{"analyst": analyst, "operator": operator} {
			for _, list := range wire.Lists {
				seen[name] = append(seen[name], listed(t, viewOf(c, caller), list)...)
			}
		}
		r.Seen[c.Namespace+"/"+c.Name] = seen
	}
	return r
}

func TestGolden(t *testing.T) {
	inputs, _ := filepath.Glob("testdata/golden/*.in.yaml")
	if len(inputs) == 0 {
		t.Fatal("no golden files")
	}
	for _, input := range inputs {
		t.Run(filepath.Base(input), func(t *testing.T) {
			var got strings.Builder
			encoder := yaml.NewEncoder(&got)
			encoder.SetIndent(2)
			if err := encoder.Encode(reportOn(t, storeOf(catalog.Options{}, objectsOf(t, readFile(t, input))...).Build())); err != nil {
				t.Fatal(err)
			}
			output := strings.Replace(input, ".in.", ".out.", 1)
			if *update {
				if err := os.WriteFile(output, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(readFile(t, output), got.String()); diff != "" {
				t.Errorf("-want +got; -update rewrites the file:\n%s", diff)
			}
		})
	}
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
