package catalog_test

import (
	"slices"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func pagedSnapshot(t testing.TB) *catalog.Snapshot {
	return storeOf(catalog.Options{}, objectsOf(t,
		doc("MCPCatalog shop/main", "pageSize: 1"), doc("MCPCatalog shop/side", "pageSize: 1"),
		doc("MCPTool shop/a", fixedTool), doc("MCPTool shop/b", fixedTool), doc("MCPTool shop/c", fixedTool+", "+operatorsOnly))...).Build()
}

func TestCursors(t *testing.T) {
	view := viewOf(pagedSnapshot(t).Catalog("shop", "main"), analyst)
	_, cursor := page(t, view, wire.Tools, nil)
	replica := pagedSnapshot(t)
	if entries, next := page(t, viewOf(replica.Catalog("shop", "main"), analyst), wire.Tools, cursor); len(entries) != 1 || !entries[0].Get("name").Is("b") || next != nil {
		t.Errorf("another replica gave %d entries and the cursor %v; only a hidden tool follows b", len(entries), next)
	}
	refused := func(view *catalog.View, list wire.List, cursor string) {
		t.Helper()
		if _, _, err := view.AppendPage(nil, list, &cursor, wire.July2026); err == nil {
			t.Errorf("%q was taken", cursor)
		}
	}
	refused(viewOf(replica.Catalog("shop", "side"), analyst), wire.Tools, *cursor)
	refused(view, wire.Prompts, *cursor)
	for _, suffix := range []string{"\n", "=", "A"} {
		refused(view, wire.Tools, *cursor+suffix)
	}
	for i := range len(*cursor) {
		damaged := []byte(*cursor)
		damaged[i] ^= 1
		refused(view, wire.Tools, string(damaged))
		refused(view, wire.Tools, (*cursor)[:i])
	}
}

func FuzzCursor(f *testing.F) {
	c := pagedSnapshot(f).Catalog("shop", "main")
	_, first := page(f, viewOf(c, operator), wire.Tools, nil)
	_, second := page(f, viewOf(c, operator), wire.Tools, first)
	f.Add(*first)
	f.Add("")
	f.Fuzz(func(t *testing.T, cursor string) {
		_, _, err := viewOf(c, analyst).AppendPage(nil, wire.Tools, &cursor, wire.July2026)
		if issued := cursor == *first || cursor == *second; issued != (err == nil) {
			t.Errorf("%q: %v", cursor, err)
		}
	})
}

func TestDigestFollowsOnlyWhatTheCallerSees(t *testing.T) {
	before := mainOf(t, doc("MCPCatalog shop/main", ""), doc("MCPTool shop/a", fixedTool), doc("MCPTool shop/b", fixedTool+", "+operatorsOnly))
	after := mainOf(t, doc("MCPCatalog shop/main", ""), doc("MCPTool shop/a", fixedTool+", confirm: {}, access: {users: [ana, otto]}"),
		doc("MCPTool shop/b", fixedTool+", title: New, "+operatorsOnly))
	if viewOf(before, analyst).Digest(wire.Tools) != viewOf(after, analyst).Digest(wire.Tools) {
		t.Error("the analyst's list is the same, and its digest is not")
	}
	if viewOf(before, operator).Digest(wire.Tools) == viewOf(after, operator).Digest(wire.Tools) || before.Revision == after.Revision {
		t.Error("the operator's digest or the revision missed a change")
	}
}

func TestPublic(t *testing.T) {
	const open = "authentication: {anonymous: true}"
	for _, test := range []struct {
		catalog, tool string
		want          bool
	}{
		{open, "", true},
		{"", "", false},
		{open + `, access: {when: "true"}`, "", false},
		{open, operatorsOnly, false},
		{open, operatorsOnly + ", suspend: true", true},
		{open + `, toolRules: [{match: "true", ` + operatorsOnly + "}]", "", false},
	} {
		c := mainOf(t, doc("MCPCatalog shop/main", test.catalog), doc("MCPTool shop/a", fixedTool+", "+test.tool))
		if got := viewOf(c, operator).Public(wire.Tools); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestOutsiderSeesNothing(t *testing.T) {
	view := viewOf(mainOf(t, doc("MCPCatalog shop/main", "access: {scopes: [read, write]}"),
		doc("MCPTool shop/a", fixedTool), doc("MCPResource shop/a", `uri: "doc://a", text: A`)), analyst)
	if ok, missing := view.Admitted(); ok || !slices.Equal(missing, []string{"write"}) {
		t.Errorf("admitted: %v, missing %q", ok, missing)
	}
	tool, _ := view.Tool("a")
	resource, _ := view.Resource("doc://a")
	if names := listed(t, view, wire.Tools); names != nil || tool != nil || resource != nil {
		t.Errorf("got %q, %v and %v", names, tool, resource)
	}
}
