package catalog_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/contract"
)

func TestResourceMatching(t *testing.T) {
	const offered = ", text: x, catalogRefs: [{namespace: shop, name: main}]"
	c := mainOf(t,
		doc("MCPCatalog shop/main", `allowedNamespaces: [{name: early, uriPrefixes: ["t://"]}, {name: late, uriPrefixes: ["t://", "t://late/"]}]`),
		doc("MCPResource shop/any", `uriTemplate: "doc://{+path}", text: x`),
		doc("MCPResource shop/incidents", `uriTemplate: "doc://incidents/{id}", text: x`),
		doc("MCPResource shop/six", `uri: "doc://incidents/6", text: x`),
		doc("MCPResource shop/seven", `uri: "doc://incidents/7", text: x, `+operatorsOnly),
		doc("MCPResource shop/paused", `uri: "doc://incidents/8", text: x, suspend: true`),
		doc("MCPResource shop/drafts", `uriTemplate: "doc://drafts/{id}", text: x, suspend: true`),
		doc("MCPResource shop/staff", `uriTemplate: "doc://staff/{name}", text: x, `+operatorsOnly),
		doc("MCPResource shop/bo", `uri: "doc://staff/bo", text: x`),
		doc("MCPResource shop/twin-a", `uri: "doc://twin", text: x`),
		doc("MCPResource shop/twin-b", `uri: "doc://twin", text: x, `+operatorsOnly),
		doc("MCPResource early/own", `uriTemplate: "t://early/{id}"`+offered),
		doc("MCPResource early/mask", `uriTemplate: "t://l{+rest}", `+operatorsOnly+offered),
		doc("MCPResource late/own", `uri: "t://late/1"`+offered),
		doc("MCPResource late/mask", `uriTemplate: "t://e{+rest}", suspend: true, `+operatorsOnly+offered),
		doc("MCPResource late/take", `uri: "t://early/1"`+offered),
		doc("MCPResource late/outside", `uriTemplate: "{+all}", `+operatorsOnly+offered),
	)
	const denied = catalog.ReasonAccessDenied
	for uri, want := range map[string]string{
		"doc://incidents/6":       "shop/six",
		"doc://incidents/70":      "shop/incidents",
		"doc://other/thing":       "shop/any",
		"doc://staff/bo/photo":    "shop/any",
		"doc://incidents/8":       "Suspended",
		"doc://drafts/1":          "Suspended",
		"other://thing":           catalog.ReasonNotFound,
		"doc://incidents/7":       denied,
		"doc://staff/bo":          denied,
		"doc://twin":              denied,
		"doc://incidents/%37":     denied,
		"doc://incidents%2F7":     denied,
		"doc://INCIDENTS/7":       denied,
		"doc://incidents//7":      denied,
		"doc://incidents/7/":      denied,
		"doc://incidents/7?x=1":   denied,
		"doc://incidents/7#x":     denied,
		"doc://staff/bo@corp":     denied,
		"doc://st%61ff/bo?a=/b":   denied,
		"doc://x/../incidents/7":  catalog.ReasonNotFound,
		"doc://x/%2e%2E/staff/bo": catalog.ReasonNotFound,
		"t://early/1":             "early/own",
		"t://late/1":              "late/own",
		"t://late/2":              catalog.ReasonNotFound,
		"t://lost":                denied,

		"doc://" + strings.Repeat("a", 9000): catalog.ReasonNotFound,
	} {
		view := viewOf(c, analyst)
		resource, got := view.Resource(uri)
		if resource != nil {
			got = resource.Key.Namespace + "/" + resource.Key.Name
		}
		if hidden := view.HiddenURIs()(uri); got != want || hidden != (want == denied) {
			t.Errorf("%.40s: got %s, hidden %v; want %s", uri, got, hidden, want)
		}
	}
	if resource, reason := viewOf(c, operator).Resource("doc://staff/bo"); resource == nil || resource.Key.Name != "bo" {
		t.Errorf("the operator got %v, %s", resource, reason)
	}
	if viewOf(c, operator).HiddenURIs() != nil {
		t.Error("nothing is hidden from the operator, who should pay nothing")
	}
	if got := viewOf(c, analyst).ResourceName("doc://staff/cy"); got != "doc://staff/{name}" {
		t.Errorf("the audit record would name %q", got)
	}
}

func TestBreakingATemplateUncoversNothing(t *testing.T) {
	c := mainOf(t, doc("MCPCatalog shop/main", `allowedNamespaces: [{name: billing, uriPrefixes: ["doc://billing/"]}]`),
		doc("MCPResource shop/broken", `uriTemplate: "doc://{name", text: x`),
		doc("MCPResource billing/secret", `uri: "doc://billing/secret", text: x, catalogRefs: [{namespace: shop, name: main}], `+operatorsOnly))
	if !viewOf(c, analyst).HiddenURIs()("doc://billing/secret") {
		t.Error("the tenant's URI shows")
	}
}

func TestCostlyMatchingStaysWithItsTenant(t *testing.T) {
	const offered = ", text: x, catalogRefs: [{namespace: shop, name: main}]"
	long := "greedy://" + strings.Repeat("a", 2000)
	objects := objectsOf(t, doc("MCPResource greedy/model", `uri: "greedy://"`+offered), doc("MCPResource modest/one", `uri: "modest://1"`+offered),
		doc("MCPResource modest/all", `uriTemplate: "modest://{id}"`+offered),
		doc("MCPCatalog shop/main", `allowedNamespaces: [{selector: {}, uriPrefixes: ["{namespace}://"]}]`))
	store, model := storeOf(catalog.Options{Standalone: true}, objects[1:]...), objects[0].(*v1alpha1.MCPResource)
	for i := range 60 {
		model.Name, model.Spec.URI, model.Spec.URITemplate = fmt.Sprintf("uri-%d", i), fmt.Sprintf("%s%d", long, i), ""
		store.Put(model)
		model.Name, model.Spec.URI, model.Spec.URITemplate = fmt.Sprintf("template-%d", i), "", fmt.Sprintf("greedy://{/a}/%01000d", i)
		store.Put(model)
	}
	snapshot := store.Build()
	last := snapshot.Verdict(catalog.Key{Kind: v1alpha1.KindResource, Namespace: "greedy", Name: "uri-9"})
	if resource, reason := viewOf(snapshot.Catalog("shop", "main"), analyst).Resource("modest://1"); resource == nil || last.Placements[0].Reason != v1alpha1.ReasonTooManyTemplates {
		t.Errorf("the modest tenant got %q, and the greedy one %v", reason, last.Placements[0].Reason)
	}
}

func TestInvalidResourceHidesFromEveryone(t *testing.T) {
	objects := objectsOf(t, doc("MCPCatalog shop/main", ""), doc("MCPResource shop/a", `uri: "doc://a", text: x`))
	store := storeOf(catalog.Options{}, objects...)
	store.PutInvalid(objects[1], []contract.Finding{{Reason: "UnknownField", Field: "spec.acess"}})
	if hidden := viewOf(store.Build().Catalog("shop", "main"), operator).HiddenURIs(); hidden == nil || !hidden("doc://a") {
		t.Error("the URI shows, though the misspelt field may be its access")
	}
	store.Put(objects[1])
	if resource, reason := viewOf(store.Build().Catalog("shop", "main"), operator).Resource("doc://a"); resource == nil {
		t.Errorf("the mended resource is %s", reason)
	}
}

func TestFaultyResources(t *testing.T) {
	for spec, want := range map[string]string{
		`uri: guide, text: x`:                                           "spec.uri",
		`uri: "d://a\nb", text: x`:                                      "spec.uri",
		`uri: "d://{a}", text: x`:                                       "spec.uri",
		`uri: "d://a", blob: "AAE"`:                                     "spec.blob",
		`uriTemplate: "d://{a", text: x`:                                "spec.uriTemplate",
		`text: x, uriTemplate: "d://` + strings.Repeat("{a}", 33) + `"`: "spec.uriTemplate",
	} {
		if findings := catalog.Admit(objectsOf(t, doc("MCPResource shop/a", spec))[0], nil, catalog.Options{}); len(findings) != 1 || findings[0].Field != want {
			t.Errorf("%s: got %v", spec, findings)
		}
	}
}

func TestInlineResources(t *testing.T) {
	for _, test := range []struct{ spec, uri, want string }{
		{`uri: "d://a", text: "<{{a}}>", mimeType: text/plain`, "d://a", `"mimeType":"text/plain","text":"<{{a}}>"`},
		{`uri: "d://a", blob: AAEC`, "d://a", `"blob":"AAEC"`},
		{`uri: "d://a", blob: "AAEC\r\nAA==\n"`, "d://a", `"blob":"AAECAA=="`},
		{`uri: "d://a", text: ""`, "d://a", `"text":""`},
		{`uriTemplate: "d://{a}/{+b}", text: "{{a}}|{{ b }}"`, "d://caf%C3%A9%22/x/%7B%7Ba%7D%7D", `"text":"café\"|x/{{a}}"`},
		{`uriTemplate: "d://x{/a,b}{?c,d}", text: "{{a}}|{{b}}|{{c}}|{{d}}"`, "d://x/1?d=4&a=9", `"text":"1|||4"`},
	} {
		resource, reason := viewOf(mainOf(t, doc("MCPCatalog shop/main", ""), doc("MCPResource shop/a", test.spec)), analyst).Resource(test.uri)
		if resource == nil {
			t.Fatalf("%s: %s", test.spec, reason)
		}
		got, err := resource.Read(test.uri, 1000)
		if want := `{"contents":[{"uri":"` + test.uri + `",` + test.want + `}]}`; string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", test.spec, got, err, want)
		}
		if _, err := resource.Read(test.uri, len(got)-1); err == nil {
			t.Errorf("%s: a result over the limit passed", test.spec)
		}
	}
}

func TestInlinePrompts(t *testing.T) {
	prompt, _ := viewOf(mainOf(t, doc("MCPCatalog shop/main", ""), doc("MCPPrompt shop/p",
		`description: D, arguments: [{name: a, required: true}, {name: b}], messages: [{text: "{{a}}+{{b}}+{{c d}}"}, {role: assistant, text: "{{a}}"}]`)), analyst).Prompt("p")
	for arguments, want := range map[string]string{
		`{"a":""}`:         "",
		`{"b":"x"}`:        `argument "a" is required`,
		`{"a":1}`:          `argument "a" must be a string`,
		`{"a":"x","A":""}`: `unknown argument "A"; the prompt takes a, b`,
		`[]`:               "arguments must be an object",
	} {
		if err := prompt.CheckArguments(parse(t, arguments)); (err == nil) != (want == "") || err != nil && err.Error() != want {
			t.Errorf("%s: got %v, want %s", arguments, err, cmp.Or(want, "no error"))
		}
	}
	got, _ := prompt.Render(parse(t, `{"a":"\"{{b}}"}`), 1000)
	const want = `{"description":"D","messages":[{"role":"user","content":{"type":"text","text":"\"{{b}}++{{c d}}"}},` +
		`{"role":"assistant","content":{"type":"text","text":"\"{{b}}"}}]}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
	if _, err := prompt.Render(parse(t, `{"a":"`+strings.Repeat("x", 500)+`"}`), 1000); err == nil {
		t.Error("a result over the limit passed")
	}
}
