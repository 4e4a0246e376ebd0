//go:build corpus

package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/importer"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestTenThousandToolsRetainLittleBeyondTheirDescriptors(t *testing.T) {
	lists, _ := filepath.Glob(filepath.Join(os.Getenv("TOOLCAT_CORPUS"), "*.json"))
	if len(lists) == 0 {
		t.Fatal("TOOLCAT_CORPUS must name the directory of saved tools/list results")
	}
	var corpus []*v1alpha1.MCPTool
	for _, list := range lists {
		for descriptor := range parse(t, readFile(t, list)).Get("tools").Items() {
			tool, err := importer.Tool(descriptor.Raw())
			if err != nil {
				t.Fatal(err)
			}
			corpus = append(corpus, tool)
		}
	}
	const count = 10_000
	store := storeOf(catalog.Options{NamespaceBudget: 64 << 20},
		objectsOf(t, doc("MCPCatalog shop/main", "pageSize: 10000"), doc("MCPBackend shop/api", "url: https://example.com"))...)
	before := heapInUse()
	for i := range count {
		tool := corpus[i%len(corpus)].DeepCopy()
		tool.Namespace, tool.Name, tool.Labels = "shop", fmt.Sprintf("tool-%d", i), map[string]string{"server": "api"}
		tool.Spec.Name, tool.Spec.Description = fmt.Sprintf("%s_%d", tool.Spec.Name, i), fmt.Sprintf("%s %d", tool.Spec.Description, i)
		tool.Spec.BackendRef = &v1alpha1.ToolBackendRef{Name: "api"}
		store.Put(tool)
	}
	c := store.Build().Catalog("shop", "main")
	retained := heapInUse() - before
	runtime.KeepAlive(store)
	runtime.KeepAlive(corpus)

	all, _, _ := viewOf(c, analyst).AppendPage(nil, wire.Tools, nil, wire.July2026)
	t.Logf("%d MiB retained for %d MiB of descriptors", retained>>20, len(all)>>20)
	if served := parse(t, string(all)).Len(); served != count || retained > len(all)+count*2500 {
		t.Errorf("%d tools are served, and each retains %d bytes beyond its descriptor", served, (retained-len(all))/count)
	}
}
