package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportOpenAPIReadsOnlyBelowTheDocument(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "api"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"outside.yaml":    "{in: query, name: planted}",
		"api/inside.yaml": "{in: query, name: near}",
		"api/api.yaml": `{openapi: 3.1.0, paths: {/a: {get: {parameters: [$ref: inside.yaml]},
  put: {parameters: [$ref: ../outside.yaml]}, post: {parameters: [$ref: link.yaml]}, delete: {}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../outside.yaml", filepath.Join(dir, "api", "link.yaml")); err != nil {
		t.Fatal(err)
	}

	var stdout, stderr strings.Builder
	root := NewCommand()
	root.SetArgs([]string{"import", "openapi", filepath.Join(dir, "api", "api.yaml"), "--service", "orders:8080", "-n", "shop", "--exclude", "delete_*"})
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"near:", "port: 8080", "namespace: shop", "left out: PUT /a", "left out: POST /a", "imported 1 tool from 3 operations"} {
		if all := stdout.String() + stderr.String(); !strings.Contains(all, want) || strings.Contains(all, "planted") {
			t.Fatalf("want %q in\n%s", want, all)
		}
	}
}
