//go:build corpus

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/testenv"
)

func (n tenant) awaitAllInSync(count int) {
	n.t.Helper()
	testenv.Eventually(n.t, func() error {
		tools := n.tools()
		for _, tool := range tools {
			if c := tool.Status.Conditions; !meta.IsStatusConditionTrue(c, v1alpha1.ConditionInSync) || !meta.IsStatusConditionTrue(c, v1alpha1.ConditionReady) {
				return fmt.Errorf("%s has %+v", tool.Name, c)
			}
		}
		if len(tools) != count {
			return fmt.Errorf("there are %d tools, want %d", len(tools), count)
		}
		return nil
	})
}

func TestEveryCorpusServerIsImportedWhole(t *testing.T) {
	startOperator(t)
	g := startGateway(t)
	imported, needTasks := 0, 0
	for server := range readCorpus(t) {
		text, err := os.ReadFile(filepath.Join(os.Getenv("TOOLCAT_CORPUS"), server+".json"))
		must(t, err)
		listed := toolsOf(t, text)
		servable := slices.DeleteFunc(slices.Clone(listed), func(descriptor json.RawMessage) bool {
			tool, _ := rawjson.Parse(descriptor)
			return tool.Get("execution").Get("taskSupport").Is("required")
		})
		n, url := newTenant(t), listingServer(t, listed)
		manifests, report, err := toolcat("import", "mcp", url, "--backend", server)
		must(t, err)
		imported, needTasks = imported+len(servable), needTasks+strings.Count(report, v1alpha1.ReasonRequiresTasks)
		n.apply(manifests, openCatalog(""))
		g.main(n).awaitListed(servable)
		n.awaitAllInSync(len(servable))

		again, _, err := toolcat("import", "mcp", url, "--backend", server)
		if must(t, err); again != manifests {
			t.Errorf("%s: a second import differs", server)
		}
		if applied := n.apply(again); strings.Count(applied, " unchanged\n") != len(servable)+1 {
			t.Errorf("%s: applying it again did this:\n%s", server, applied)
		}
		file := filepath.Join(t.TempDir(), "manifests.yaml")
		must(t, os.WriteFile(file, []byte(manifests), 0o600))
		_, _, err = toolcat("import", "mcp", "--update", filepath.Dir(file))
		must(t, err)
		if updated, err := os.ReadFile(file); err != nil || string(updated) != manifests {
			t.Errorf("%s: an update changed the file (%v)", server, err)
		}
	}
	if imported+needTasks != corpusTools {
		t.Errorf("%d tools were imported and %d reported as needing tasks, of %d", imported, needTasks, corpusTools)
	}
	t.Logf("%d tools imported; %d need tasks", imported, needTasks)
}

// BenchmarkFollowThousandTools measures from applying the backend until it and all of its tools are Ready.
func BenchmarkFollowThousandTools(b *testing.B) {
	const count = 1000
	replica := startOperator(b)
	listed, _ := cycledTools(b, "", count)
	url := listingServer(b, listed)
	for b.Loop() {
		n := newTenant(b)
		n.apply(openCatalog(""))
		start := time.Now()
		n.apply(object("MCPBackend", "server", "{url: '"+url+"', syncInterval: 1s, discovery: {updates: Follow}}"))
		n.await("MCPBackend", "server", "Ready=True/Ready")
		b.ReportMetric(time.Since(start).Seconds(), "s-backend-ready")
		awaitIdle(b, replica)
		n.awaitAllInSync(count)
		b.ReportMetric(time.Since(start).Seconds(), "s-all-ready")

		awaitSyncs := func(more float64) {
			series := `toolcat_backend_syncs_total\{backend="server",namespace="` + n.name + `",result="ok"\}`
			for want := metric(b, replica, series) + more; metric(b, replica, series) < want; {
				time.Sleep(200 * time.Millisecond)
			}
		}
		awaitSyncs(2)
		before := apiWrites(b)
		awaitSyncs(3)
		b.ReportMetric(apiWrites(b)-before, "idle-writes")
	}
}
