package manifest_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/manifest"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

var openCatalog = object("MCPCatalog", "main", "authentication: {anonymous: true}")

// served names the tools that an anonymous caller sees, each with its title, and "secret" if they may read that resource.
func served(snapshot *catalog.Snapshot) string {
	c := snapshot.Catalog("default", "main")
	if c == nil {
		return "no catalog"
	}
	view := c.For(&auth.Caller{Provider: auth.ProviderAnonymous})
	page, _, _ := view.AppendPage(nil, wire.Tools, nil, wire.July2026)
	tools, _ := rawjson.Parse(page)
	var names []string
	for tool := range tools.Items() {
		names = append(names, tool.Get("name").Text()+tool.Get("title").Text())
	}
	if resource, _ := view.Resource("doc://secret"); resource != nil {
		names = append(names, "secret")
	}
	return strings.Join(names, " ")
}

// watched records all that a Watch publishes and logs.
type watched struct {
	t      *testing.T
	mutex  sync.Mutex
	states []string
	log    strings.Builder
}

func watch(t *testing.T, paths ...string) *watched {
	w := &watched{t: t}
	done := make(chan error)
	go func() {
		done <- manifest.Watch(t.Context(), paths, catalog.Options{Standalone: true}, slog.New(slog.NewTextHandler(w, nil)), func(s *catalog.Snapshot) {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			w.states = append(w.states, served(s))
		})
	}()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return w
}

func (w *watched) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.log.Write(line)
}

// expect waits until the log has the text, and these states and no others have been published since the last call.
func (w *watched) expect(logged string, states ...string) {
	w.t.Helper()
	testenv.Eventually(w.t, func() error {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		if !slices.Equal(w.states, states) || !strings.Contains(w.log.String(), logged) {
			return fmt.Errorf("published %q, want %q; want %q in the log:\n%s", w.states, states, logged, &w.log)
		}
		w.states = nil
		w.log.Reset()
		return nil
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replaceFile saves a file as editors do.
func replaceFile(t *testing.T, path, text string) {
	t.Helper()
	writeFile(t, path+".tmp", text)
	must(t, os.Rename(path+".tmp", path))
}

func TestWatchFollowsADirectory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second := filepath.Join(dir, "1.yaml"), filepath.Join(dir, "new", "2.yaml")
	writeFile(t, first, stream(openCatalog, tool("a", ""), tool("b", "")))
	w := watch(t, dir)
	w.expect("objects=3", "a b")

	replaceFile(t, first, stream(openCatalog, tool("b", ""), tool("a", "title: '+'")))
	w.expect("objects=3 changed=1", "a+ b")
	replaceFile(t, second, stream(tool("c", ""), tool("b", "title: '+'")))
	w.expect("reason=DuplicateObject", "a+ b+ c")
	must(t, os.Remove(second))
	w.expect("objects=3 changed=0", "a+ b")
}

func TestWatchFollowsAConfigMapVolume(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	project := func(version, text string) {
		writeFile(t, filepath.Join(dir, version, "tools.yaml"), stream(openCatalog, text))
		must(t, os.Chtimes(filepath.Join(dir, version, "tools.yaml"), time.Time{}, time.Unix(1, 0)))
		symlink(t, version, filepath.Join(dir, "..data_tmp"))
		must(t, os.Rename(filepath.Join(dir, "..data_tmp"), filepath.Join(dir, "..data")))
	}
	project("..1", tool("a", ""))
	symlink(t, "..data/tools.yaml", filepath.Join(dir, "tools.yaml"))
	w := watch(t, dir)
	w.expect("files=1", "a")
	project("..2", tool("b", ""))
	w.expect("files=1", "b")
}

func TestWatchKeepsTheLastGoodFiles(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "tools.yaml")
	writeFile(t, file, stream(openCatalog, tool("a", "")))
	w := watch(t, file)
	w.expect("loaded", "a")

	replaceFile(t, file, stream(openCatalog, tool("b", ""), "spec: {\n"))
	w.expect("tools.yaml:11: not valid YAML")
	must(t, os.Remove(file))
	w.expect("no such file")
	replaceFile(t, file, stream(openCatalog, tool("a", ""), tool("c", "")))
	w.expect("changed=1", "a c")
}

func TestWatchFailsClosed(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "tools.yaml")
	with := func(owner, resource string) string {
		return stream(openCatalog, tool("a", "name: x, "+owner), tool("b", "name: x, title: heir"),
			object("MCPResource", "all", "uriTemplate: 'doc://{name}', text: t"), object("MCPResource", "one", "text: t, "+resource))
	}
	const hidden = "uri: 'doc://secret', access: {groups: [admins]}"
	writeFile(t, file, with("", hidden))
	w := watch(t, file)
	w.expect("reason=NameConflict", "x")

	replaceFile(t, file, with("suspend: maybe", "uri: 'doc://secret', acess: {groups: [admins]}"))
	w.expect("line=24 kind=MCPResource namespace=default name=one reason=UnknownField", "")
	replaceFile(t, file, with("", "url: 'doc://secret', access: {groups: [admins]}"))
	w.expect("keeping the last good manifests")
	replaceFile(t, file, strings.Replace(with("", hidden), "MCPTool", "MCPTol", 1))
	w.expect("keeping the last good manifests")
	replaceFile(t, file, strings.Replace(with("", hidden), "name: x", "Name: x", 1))
	w.expect("keeping the last good manifests")
	replaceFile(t, file, with("", "uri: 'doc://secret'"))
	w.expect("loaded", "x secret")
}

func TestWatchWaitsForASlowWriter(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "tools.yaml")
	writeFile(t, path, stream(openCatalog, tool("a", "")))
	w := watch(t, path)
	w.expect("loaded", "a")

	file, err := os.Create(path)
	must(t, err)
	_, err = file.WriteString(stream(openCatalog, tool("b", ""), "apiVersion: toolcat.dev/v1alpha1\nkind: MCPTool\nmetadata: {name: guarded}\n"+
		"spec:\n  inputSchema: {type: object}\n  result: {content: []}\n"))
	must(t, err)
	if runtime.GOOS == "linux" { // Elsewhere nothing tells that a file is open.
		time.Sleep(time.Second)
	}
	_, err = file.WriteString("  access: {groups: [admins]}\n")
	must(t, errors.Join(err, file.Close()))
	w.expect("loaded", "b")
}

func TestWatchFailsOnlyAtFirst(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tools.yaml")
	start := func() error {
		return manifest.Watch(context.WithoutCancel(t.Context()), []string{file}, catalog.Options{}, slog.New(slog.DiscardHandler), nil)
	}
	if err := start(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	writeFile(t, file, "[")
	if err := start(); err == nil || !strings.Contains(err.Error(), "tools.yaml:1") {
		t.Errorf("got %v", err)
	}
}

func TestSnapshotAppliesInOrder(t *testing.T) {
	docs := read(t, stream(openCatalog, tool("a", "title: '1'"), tool("b", "acess: {}"), tool("a", "title: '2'")))
	if got := served(manifest.Snapshot(docs, catalog.Options{Standalone: true})); got != "a2" {
		t.Errorf("got %q", got)
	}
}
