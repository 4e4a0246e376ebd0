//go:build corpus

package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/toolcat-dev/toolcat/internal/importer"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const corpusTools = 520

// descriptor is a tool as its server listed it.
type descriptor = map[string]any

// readCorpus returns the tools of each server in $TOOLCAT_CORPUS, without `execution`, since toolcat offers no tasks.
func readCorpus(t testing.TB) map[string][]json.RawMessage {
	files, err := filepath.Glob(filepath.Join(os.Getenv("TOOLCAT_CORPUS"), "*.json"))
	if must(t, err); len(files) == 0 {
		t.Fatal("TOOLCAT_CORPUS must name a directory of tools/list results")
	}
	servers := map[string][]json.RawMessage{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		server := strings.TrimSuffix(filepath.Base(file), ".json")
		for _, listed := range toolsOf(t, text) {
			tool := decodeDescriptor(t, listed)
			delete(tool, "execution")
			servers[server] = append(servers[server], encode(t, tool))
		}
	}
	return servers
}

func toolsOf(t testing.TB, result []byte) []json.RawMessage {
	var page struct{ Tools []json.RawMessage }
	must(t, json.Unmarshal(result, &page))
	return page.Tools
}

func encode(t testing.TB, value any) []byte {
	text, err := json.Marshal(value)
	must(t, err)
	return text
}

func decodeDescriptor(t testing.TB, text []byte) (decoded descriptor) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	must(t, decoder.Decode(&decoded))
	return decoded
}

func TestTheCorpusIsAdmittedAndServedEqualByValue(t *testing.T) {
	startOperator(t)
	g := startGateway(t)
	sameNumber := cmp.Comparer(func(a, b json.Number) bool {
		x, _ := new(big.Rat).SetString(a.String())
		y, _ := new(big.Rat).SetString(b.String())
		return x.Cmp(y) == 0
	})
	compared := 0
	for server, listed := range readCorpus(t) {
		n := newTenant(t)
		// The Service does not exist, so nothing is dialled. Tools stay listed whatever ails their backend.
		n.apply(openCatalog(""), object("MCPBackend", "server", "{service: {name: absent, port: 80}}"))
		objects, leftOut := importer.Objects(importer.Lists{wire.Tools: listed}, importer.Options{Backend: "server", Namespace: n.name})
		if len(leftOut) > 0 {
			t.Fatalf("%s: left out %+v", server, leftOut)
		}
		for _, obj := range objects {
			must(t, env.Client.Create(t.Context(), obj))
		}

		served := map[any]descriptor{}
		testenv.Eventually(t, func() error {
			got := g.main(n).request(wire.MethodListTools, "", nil)
			if got.Result != nil {
				for _, text := range toolsOf(t, got.Result) {
					tool := decodeDescriptor(t, text)
					served[tool["name"]] = tool
				}
			}
			if len(served) != len(listed) {
				return fmt.Errorf("%s: %d of %d tools are served", server, len(served), len(listed))
			}
			return nil
		})
		for _, text := range listed {
			want := decodeDescriptor(t, text)
			maps.DeleteFunc(want, func(_ string, value any) bool { return value == nil })
			if diff := cmp.Diff(want, served[want["name"]], sameNumber); diff != "" {
				t.Errorf("%s %s (-listed +served):\n%s", server, want["name"], diff)
			}
			compared++
		}
	}
	if compared != corpusTools {
		t.Errorf("compared %d tools, want %d", compared, corpusTools)
	}
}
