package catalog_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/manifest"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

var (
	anonymous = &auth.Caller{Provider: auth.ProviderAnonymous}
	analyst   = &auth.Caller{
		Provider: "oidc:corp", User: "ana", Groups: []string{"analysts"}, Scopes: []string{"read"},
		Claims: map[string]any{"regions": []any{"eu"}},
	}
	operator = &auth.Caller{Provider: auth.ProviderAPIKey, User: "otto", Groups: []string{"operators"}}
)

const (
	fixedTool     = `inputSchema: {type: object, additionalProperties: false}, result: {content: []}`
	operatorsOnly = `access: {groups: [operators]}`
)

// doc writes the manifest of "Kind namespace/name" with a spec in YAML's flow style.
func doc(id, spec string, metadata ...string) string {
	kind, name, _ := strings.Cut(id, " ")
	namespace, name, _ := strings.Cut(name, "/")
	return fmt.Sprintf("---\napiVersion: toolcat.dev/v1alpha1\nkind: %s\nmetadata: {namespace: %s, name: %s, %s}\nspec: {%s}\n",
		kind, namespace, name, strings.Join(metadata, ", "), spec)
}

func objectsOf(t testing.TB, manifests ...string) (objects []runtime.Object) {
	t.Helper()
	documents, err := manifest.Read("test.yaml", strings.NewReader(strings.Join(manifests, "")))
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range documents {
		if document.Object == nil || len(document.Findings) > 0 {
			t.Fatalf("%s %s: %v", document.Kind, document.Name, document.Findings)
		}
		objects = append(objects, document.Object)
	}
	return objects
}

func storeOf(options catalog.Options, objects ...runtime.Object) *catalog.Store {
	store := catalog.NewStore(options)
	for _, object := range objects {
		store.Put(object)
	}
	return store
}

// mainOf builds the catalog shop/main.
func mainOf(t testing.TB, manifests ...string) *catalog.Catalog {
	t.Helper()
	snapshot := storeOf(catalog.Options{Standalone: true}, objectsOf(t, manifests...)...).Build()
	c := snapshot.Catalog("shop", "main")
	if c == nil {
		t.Fatalf("no catalog: %+v", snapshot.Verdict(catalog.Key{Kind: v1alpha1.KindCatalog, Namespace: "shop", Name: "main"}))
	}
	return c
}

func viewOf(c *catalog.Catalog, caller *auth.Caller) *catalog.View { return new(c.For(caller)) }

func parse(t testing.TB, text string) rawjson.Value {
	t.Helper()
	value, err := rawjson.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// page returns the entries of one page, and the cursor of the next, or nil.
func page(t testing.TB, view *catalog.View, list wire.List, cursor *string) ([]rawjson.Value, *string) {
	t.Helper()
	out, next, err := view.AppendPage(nil, list, cursor, wire.July2026)
	if err != nil {
		t.Fatal(err)
	}
	entries := slices.Collect(parse(t, string(out)).Items())
	if next == "" {
		return entries, nil
	}
	return entries, &next
}

func listed(t testing.TB, view *catalog.View, list wire.List) (names []string) {
	t.Helper()
	for entries, next := page(t, view, list, nil); ; entries, next = page(t, view, list, next) {
		for _, entry := range entries {
			names = append(names, entry.Get(list.Key()).Text())
		}
		if next == nil {
			return names
		}
	}
}

// behaviour writes down all that a snapshot does, but for its revisions, which follow any change of a spec.
func behaviour(t testing.TB, snapshot *catalog.Snapshot) string {
	t.Helper()
	var out strings.Builder
	note := func(values ...any) {
		encoded, err := json.Marshal(values)
		if err != nil {
			t.Fatal(err)
		}
		out.Write(append(encoded, '\n'))
	}
	note(fmt.Sprint(snapshot.Secrets()), slices.Collect(snapshot.Backends()))
	for verdict := range snapshot.Verdicts() {
		note(verdict.Key, verdict.Conditions(), verdict.Placements)
		if summary := verdict.Summary; summary != nil {
			note(summary.Tools, summary.Prompts, summary.Resources, summary.Rejected, summary.RejectedObjects)
		}
	}
	for c := range snapshot.Catalogs() {
		note(c.Namespace, c.Name, c.Instructions, c.Auth, c.Limits, c.AllowedOrigins, c.MinRevision, c.CacheTTL, c.CallRate, c.CompletionRate)
		for _, caller := range []*auth.Caller{anonymous, analyst, operator} {
			view := viewOf(c, caller)
			note(view.Admitted())
			for _, list := range wire.Lists {
				first, next, _ := view.AppendPage(nil, list, nil, wire.July2026)
				note(string(first), next, view.Digest(list), view.Public(list))
				for _, name := range listed(t, view, list) {
					noteUse(t, note, view, caller, list, name)
				}
			}
		}
	}
	return out.String()
}

func noteUse(t testing.TB, note func(...any), view *catalog.View, caller *auth.Caller, list wire.List, name string) {
	t.Helper()
	arguments, ref := parse(t, `{"region":"us"}`), v1alpha1.CompletionRef{Resource: name}
	switch list {
	case wire.Tools:
		tool, reason := view.Tool(name)
		if tool == nil {
			t.Errorf("%s is listed, and %s", name, reason)
			return
		}
		failure, refusal := tool.Contract.AppendFailure(nil, wire.CodeInternal, "failed", contract.Reader{Limits: contract.LimitsOf(nil), Revision: wire.July2026})
		note(tool.Key, tool.Backend, tool.BackendName, tool.Timeout, tool.Rate, tool.HTTP != nil, tool.Contract.FixedResult().Raw(), failure, refusal)
		note(tool.Judge(caller, arguments), tool.Judge(caller, parse(t, `{"region":"eu"}`)))
		return
	case wire.Prompts:
		prompt, _ := view.Prompt(name)
		rendered, _ := prompt.Render(arguments, 1<<20)
		note(prompt.Key, prompt.Backend, prompt.BackendName, rendered, fmt.Sprint(prompt.CheckArguments(rawjson.Value{})))
		ref = v1alpha1.CompletionRef{Prompt: name}
	default:
		uri := strings.ReplaceAll(name, "{region}", "us")
		if resource, reason := view.Resource(uri); resource == nil {
			note(reason)
		} else {
			content, _ := resource.Read(uri, 1<<20)
			note(resource.Key, resource.Backend, resource.Public, content)
		}
	}
	if completion, _ := view.Completion(ref, "region"); completion != nil {
		values, total := completion.Suggest("", nil, []string{"from-backend"})
		note(completion.Backend, completion.BackendRef, completion.Rates, values, total)
	}
}
