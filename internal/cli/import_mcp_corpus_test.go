//go:build corpus

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// savedCorpus is a saved list of count tools, cycled from $TOOLCAT_CORPUS. Every hundredth has the given title.
func savedCorpus(b *testing.B, count int, title string) string {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("TOOLCAT_CORPUS"), "*.json"))
	if len(files) == 0 {
		b.Fatal("TOOLCAT_CORPUS must name a directory of tools/list results")
	}
	var tools []map[string]any
	for i := 0; len(tools) < count; i++ {
		var page struct{ Tools []map[string]any }
		if text, err := os.ReadFile(files[i%len(files)]); err != nil || json.Unmarshal(text, &page) != nil {
			b.Fatalf("%s cannot be read", files[i%len(files)])
		}
		tools = append(tools, page.Tools...)
	}
	for i, tool := range tools {
		if tool["name"] = fmt.Sprintf("t%d_%s", i, tool["name"]); i%100 == 0 {
			tool["title"] = title
		}
	}
	saved, _ := json.Marshal(tools[:count])
	return string(saved)
}

func BenchmarkImportMCP(b *testing.B) {
	for _, count := range []int{10, 1000, 10_000} {
		before, after := savedCorpus(b, count, "Before"), savedCorpus(b, count, "After")
		var manifests string
		b.Run(fmt.Sprint("import-", count), func(b *testing.B) {
			for b.Loop() {
				manifests, _ = importSaved(b, before)
			}
		})
		b.Run(fmt.Sprint("update-", count), func(b *testing.B) {
			for b.Loop() {
				importSaved(b, after, "--update", writeManifests(b, manifests))
			}
		})
	}
}
