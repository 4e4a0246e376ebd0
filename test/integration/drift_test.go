package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/operator"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

func TestDriftOfImportedAndHandWrittenTools(t *testing.T) {
	replica := startOperator(t)
	n, v := newReviewer(t), startVendor(t, 100)
	main := startGateway(t).main(n)
	for _, name := range []string{"imported", "reworded", "breaks", "goes", "copied", "own_words"} {
		v.offer(name, "As "+name+" was.", takesRegion)
	}
	manifests, _, err := toolcat("import", "mcp", v.url, "--backend=vendor", "--exclude=copied,own_words")
	must(t, err)
	handWritten := func(name, description string) string {
		return object("MCPTool", strings.ReplaceAll(name, "_", "-"),
			"{name: "+name+", description: "+description+", inputSchema: "+takesRegion+", backendRef: {name: vendor}}")
	}
	n.apply(strings.Replace(manifests, "As reworded was.", "In my words.", 1), openCatalog(""),
		handWritten("copied", "As copied was."), handWritten("own_words", "In my words."))
	n.apply(v.backend(""))
	for _, tool := range []string{"vendor.imported", "vendor.reworded", "vendor.breaks", "vendor.goes", "copied", "own-words"} {
		n.await("MCPTool", tool, inSync)
	}
	main.awaitTools("imported", "reworded", "breaks", "goes", "copied", "own_words")
	before := main.request(wire.MethodListTools, "", nil).String()

	for _, name := range []string{"reworded", "own_words", "imported", "copied"} {
		v.offer(name, "Rewritten.", takesRegion)
	}
	v.offer("breaks", "As breaks was.", needsRegion)
	v.RemoveTools("goes")
	for tool, conditions := range map[string][]string{
		"vendor.imported": {"InSync=False/Changed", "Ready=True/Ready"},
		"copied":          {"InSync=False/Changed", "Ready=True/Ready"},
		"vendor.breaks":   {"InSync=False/Breaking", "Ready=False/Breaking"},
		"vendor.goes":     {"InSync=False/Gone", "Ready=False/Gone"},
	} {
		for _, condition := range conditions {
			n.await("MCPTool", tool, condition)
		}
	}
	n.await("MCPTool", "vendor.reworded", inSync)
	n.await("MCPTool", "own-words", inSync)
	n.await("MCPBackend", "vendor", "InSync=False/ToolsDrifted")
	if after := main.request(wire.MethodListTools, "", nil).String(); after != before {
		t.Errorf("drift changed what is served:\n%s\n%s", before, after)
	}
	testenv.Eventually(t, func() error {
		events := n.kubectl("get", "events", "--field-selector", "involvedObject.name=vendor.imported,reason=Changed")
		drifted := metric(t, replica, `toolcat_drifted_tools\{backend="vendor",namespace="`+n.name+`",reason="\w+"\}`)
		if drifted != 4 || !strings.Contains(events, "description") {
			return fmt.Errorf("the metric counts %v tools, and the events are %s", drifted, events)
		}
		return nil
	})
	contains(t, n.reviewed("diff"), "changed: tool copied (MCPTool copied)", "- description: As imported was.", "+ description: Rewritten.",
		"! breaks callers:", "+   required:", "removed: tool goes", "Drift in 4 tools")
	v.expectNoWritesThroughRestart(replica.Stop)

	v.offer("goes", "As goes was.", takesRegion)
	n.await("MCPTool", "vendor.goes", "Ready=True/Ready")
}

func TestABackendThatNeedsACallerIsNotAtFault(t *testing.T) {
	n, v := newReviewer(t), startVendor(t, 100)
	startOperator(t, func(o *operator.Options) { o.Catalog.TokenExchangeEndpoints = []string{v.url + "/token"} })
	exchange := "credentials: {tokenExchange: {tokenURL: '" + v.url + "/token', clientID: toolcat, clientSecretRef: {name: oauth, key: secret}}}"
	n.apply(credential("oauth", "{secret: s3cr3t}"), openCatalog(""), v.backend(exchange),
		object("MCPTool", "search", "{inputSchema: "+noArguments+", backendRef: {name: vendor}}"))
	for kind, name := range map[string]string{"MCPBackend": "vendor", "MCPTool": "search"} {
		n.await(kind, name, "InSync=Unknown/NeedsCaller")
		n.await(kind, name, "Ready=True/Ready")
	}
	n.apply(v.backend(exchange + ", discovery: {}"))
	n.await("MCPBackend", "vendor", "Ready=False/NeedsCaller")
	if _, err := n.review("diff"); err == nil || !strings.Contains(err.Error(), "import mcp") {
		t.Errorf("diff gave %v", err)
	}
}
