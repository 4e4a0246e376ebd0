//go:build corpus

package contract

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// sharedFiles reads the files that match a pattern in the directory that a variable names.
func sharedFiles(t testing.TB, variable, pattern string) map[string]rawjson.Value {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(os.Getenv(variable), pattern))
	if os.Getenv(variable) == "" || len(names) == 0 {
		t.Fatalf("$%s must name a directory with %s", variable, pattern)
	}
	files := map[string]rawjson.Value{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = parsed(t, string(data))
	}
	return files
}

// corpusTools returns each tool with the entry that must be served for it.
func corpusTools(t testing.TB) map[*v1alpha1.MCPTool]string {
	t.Helper()
	tools := map[*v1alpha1.MCPTool]string{}
	for _, file := range sharedFiles(t, "TOOLCAT_CORPUS", "*.json") {
		for listed := range file.Get("tools").Items() {
			spec, served := []byte("{"), []byte("{")
			for key, value := range listed.Members() {
				if value.Given() && !key.Is("execution") {
					spec = rawjson.AppendMember(spec, strings.TrimPrefix(key.Text(), "_"), value.Raw())
					served = rawjson.AppendMember(served, key.Text(), value.Raw())
				}
			}
			tools[toolOf(t, string(spec[1:]))] = string(served) + "}"
		}
	}
	return tools
}

func TestCorpusIsAdmittedAndServedEqual(t *testing.T) {
	tools := corpusTools(t)
	if len(tools) != 520 {
		t.Errorf("read %d tools", len(tools))
	}
	for object, want := range tools {
		tool, findings := AdmitTool(object, Options{})
		if tool == nil {
			t.Errorf("%s: %v", object.Spec.Name, findings)
			continue
		}
		wantJSON(t, tool.Append(nil, "", wire.July2026), want)
		if err := tool.CheckArguments(rawjson.Value{}); err != nil && !strings.Contains(err.Error(), "required") {
			t.Errorf("%s: %v", object.Spec.Name, err)
		}
		if changes := BreakingChanges(&object.Spec, &object.Spec); len(changes) > 0 {
			t.Errorf("%s breaks itself: %v", object.Spec.Name, changes)
		}
	}
}

// TestVectors takes each schema of the JSON Schema Test Suite as an outputSchema, and each case as a result.
func TestVectors(t *testing.T) {
	var judged, refused int
	for name, file := range sharedFiles(t, "TOOLCAT_VECTORS", "draft*/*.json") {
		for group := range file.Items() {
			if group.Get("schema").Kind() != rawjson.Object {
				continue
			}
			source := []byte("{")
			if filepath.Base(filepath.Dir(name)) == "draft7" && !group.Get("schema").Get("$schema").Exists() {
				source = append(source, draft7...)
			}
			source = append(rawjson.AppendMembers(source, group.Get("schema")), '}')
			tool, findings := AdmitTool(toolOf(t, noParameters+`,"outputSchema":`+string(rawjson.AppendString(nil, source))), Options{})
			if tool == nil {
				if refused++; !needsOutsideSchema(string(source), findings) {
					t.Errorf("%s, %s: %v", filepath.Base(name), group.Get("description").Text(), findings)
				}
				continue
			}
			for c := range group.Get("tests").Items() {
				_, _, err := tool.AppendResult(nil, parsed(t, `{"structuredContent":`+string(c.Get("data").Raw())+`}`), modern)
				if judged++; (err == nil) != c.Get("valid").True() || err != nil && strings.Contains(err.Message, "too much work") {
					t.Errorf("%s, %s, %s: %v", name, group.Get("description").Text(), c.Get("description").Text(), err)
				}
			}
		}
	}
	t.Logf("%d cases judged; %d schemas refused for needing another", judged, refused)
}

func needsOutsideSchema(source string, findings []Finding) bool {
	for _, f := range findings {
		if f.Reason != v1alpha1.ReasonUnresolvedRef && f.Reason != v1alpha1.ReasonUnsupportedDialect {
			return false
		}
	}
	return strings.Contains(source, "localhost:1234") || strings.Contains(findings[0].Message, "json-schema.org")
}

func BenchmarkAdmitCorpus(b *testing.B) {
	tools := corpusTools(b)
	for b.Loop() {
		for object := range tools {
			AdmitTool(object, Options{})
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(tools)), "µs/tool")
}
