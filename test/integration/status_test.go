package integration

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/operator"
	"github.com/toolcat-dev/toolcat/internal/operator/operatortest"
	"github.com/toolcat-dev/toolcat/internal/testenv"
)

const (
	// Nothing dials an HTTP backend until one of its tools is called.
	httpBackend = "{protocol: HTTP, service: {name: api, port: 80}}"
	httpTool    = "{inputSchema: {type: object, additionalProperties: false}, backendRef: {name: api}, http: {method: GET, path: /}}"
	apiService  = "---\n{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {selector: {app: api}, ports: [{port: 80}]}}\n"
)

// awaitEvents waits until the namespace's events, as "name Type Reason", are exactly these.
func (n tenant) awaitEvents(want ...string) {
	n.t.Helper()
	slices.Sort(want)
	testenv.Eventually(n.t, func() error {
		var list eventsv1.EventList
		must(n.t, env.Client.List(n.t.Context(), &list, client.InNamespace(n.name)))
		var got []string
		for _, event := range list.Items {
			got = append(got, event.Regarding.Name+" "+event.Type+" "+event.Reason)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("the events are %q, want %q", got, want)
		}
		return nil
	})
}

func TestStatusFollowsReferencesAppliedInAnyOrder(t *testing.T) {
	startOperator(t, func(o *operator.Options) { o.PublicURL = "https://mcp.example.com/" })
	n := newTenant(t)
	n.apply(object("MCPTool", "report", httpTool))
	first := n.await("MCPTool", "report", "ResolvedRefs=False/BackendNotFound")
	n.apply(object("MCPBackend", "api", httpBackend))
	n.await("MCPBackend", "api", "Ready=False/ServiceNotFound")
	n.await("MCPTool", "report", "Ready=False/NoCatalog")
	n.apply(openCatalog(""))
	n.await("MCPTool", "report", "Ready=False/BackendUnavailable")
	n.apply(apiService)
	last := n.await("MCPTool", "report", "Ready=True/Ready")

	accepted := func(status v1alpha1.OfferStatus) string {
		return meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAccepted).LastTransitionTime.String()
	}
	if accepted(first) != accepted(last) {
		t.Errorf("Accepted never changed, yet its time moved from %s to %s", accepted(first), accepted(last))
	}
	if want := []v1alpha1.Placement{{Namespace: n.name, Name: "main", ServedName: "report", Reason: "Served"}}; !slices.Equal(last.Catalogs, want) {
		t.Errorf("status.catalogs is %+v, want %+v", last.Catalogs, want)
	}
	n.kubectl("wait", "--for=jsonpath={.status.tools}=1", "mcpcatalog/main", "--timeout=60s")
	contains(t, strings.Join(strings.Fields(n.kubectl("get", "toolcat")), " "),
		"mcptool.toolcat.dev/report report True Ready", "https://mcp.example.com/mcp/"+n.name+"/main 1 0 True Ready")
}

func TestEveryKindGetsStatus(t *testing.T) {
	replica := startOperator(t)
	n := newTenant(t)
	n.apply(openCatalog(""), tool("older", "name: same"), tool("younger", "name: same"),
		object("MCPPrompt", "review", "{arguments: [{name: stage}], messages: [{text: 'Review {{stage}}.'}]}"),
		object("MCPResource", "incident", "{uri: 'evidence://7', text: Cold.}"),
		object("CompletionPolicy", "stages", "{ref: {prompt: review}, argument: stage, rules: [{valuesFrom: {name: stages, key: all}}]}"))
	n.await("MCPTool", "younger", "Ready=False/NameConflict")
	n.await("MCPPrompt", "review", "Ready=True/Ready")
	n.await("MCPResource", "incident", "Ready=True/Ready")
	n.kubectl("create", "configmap", "stages", "--from-literal=all=staging")
	n.await("CompletionPolicy", "stages", "Ready=False/ConfigMapNotFound")
	n.kubectl("label", "configmap", "stages", v1alpha1.LabelCompletion+"=true")
	n.await("CompletionPolicy", "stages", "Ready=True/Ready")

	testenv.Eventually(t, func() error {
		var served v1alpha1.MCPCatalog
		must(t, n.get("main", &served))
		s, rejected := served.Status, []v1alpha1.RejectedObject{{Kind: "MCPTool", Namespace: n.name, Name: "younger", Reason: "NameConflict"}}
		if s.Tools != 1 || s.Prompts != 1 || s.Resources != 1 || s.Rejected != 1 || s.Revision == "" || !slices.Equal(s.RejectedObjects, rejected) {
			return fmt.Errorf("the catalog's status is %+v", s)
		}
		return nil
	})
	clashes := func() float64 {
		return metric(t, replica, `toolcat_objects\{kind="MCPTool",ready="False",reason="NameConflict"\}`)
	}
	before := clashes()
	n.kubectl("delete", "mcptool", "older")
	n.await("MCPTool", "younger", "Ready=True/Ready")
	if after := clashes(); after != before-1 {
		t.Errorf("toolcat_objects went from %v clashes to %v, want one fewer", before, after)
	}
}

func TestEventsTellOfTroubleAndRecovery(t *testing.T) {
	startOperator(t)
	n := newTenant(t)
	n.kubectl("label", "namespace", n.name, warnLabel)
	n.apply(openCatalog(""))
	n.await("MCPCatalog", "main", "Ready=True/Ready")

	// The faults of this one are far longer than a condition or an event may be.
	var properties []string
	for i := range 300 {
		properties = append(properties, fmt.Sprintf("%s%d: {type: object, x-mcp-header: ''}", strings.Repeat("é", 100), i))
	}
	n.apply(tool("well", ""), tool("resting", "suspend: true"), toolWithInput("long", "{type: object, properties: {"+strings.Join(properties, ", ")+"}}", ""))
	n.awaitEvents("resting Normal Suspended", "long Warning HeaderNameInvalid")
	n.apply(tool("long", ""))
	n.awaitEvents("resting Normal Suspended", "long Warning HeaderNameInvalid", "long Normal Ready")
}

func TestAnIdleOrRestartedOperatorWritesNoStatus(t *testing.T) {
	n := newTenant(t)
	n.apply(apiService, credential("keys", "{ana: "+anasKey+"}"), keyedCatalog, object("MCPBackend", "api", httpBackend), object("MCPTool", "report", httpTool),
		toolWithInput("bad", mirrorsToken, ""), tool("older", "name: same"), tool("younger", "name: same"))
	replica := startOperator(t)
	// settle returns the writes so far. A prompt's status shows that the operator has been through its queue.
	settle := func() float64 {
		awaitIdle(t, replica)
		elsewhere := newTenant(t)
		elsewhere.apply(object("MCPPrompt", "marker", "{messages: [{text: hi}]}"))
		elsewhere.await("MCPPrompt", "marker", "Ready=False/NoCatalog")
		awaitIdle(t, replica)
		return metric(t, replica, `toolcat_status_writes_total\{kind="MCP(?:Tool|Backend|Catalog)".*\}`)
	}
	versions := func() string {
		return n.kubectl("get", "toolcat", "-o", "jsonpath={.items[*].metadata.resourceVersion}") +
			n.kubectl("get", "events", "-o", "jsonpath={.items[*].metadata.resourceVersion}")
	}
	n.await("MCPTool", "report", "Ready=True/Ready")
	n.awaitEvents("bad Warning HeaderSensitive", "younger Warning NameConflict")
	writes, stored := settle(), versions()

	replica.Stop()
	replica = startOperator(t)
	if more := settle() - writes; more != 0 {
		t.Errorf("the restarted operator made %v writes, want none", more)
	}
	if after := versions(); after != stored {
		t.Errorf("resource versions went from %s to %s", stored, after)
	}

	n.kubectl("patch", "mcptool", "report", "--subresource=status", "--type=merge", "-p", `{"status": {"conditions": []}}`)
	n.await("MCPTool", "report", "Ready=True/Ready")
}

func awaitIdle(t testing.TB, replica *operatortest.Operator) {
	testenv.Eventually(t, func() error {
		if metric(t, replica, "toolcat_status_queue_length") != 0 {
			return errors.New("the operator is still writing status")
		}
		return nil
	})
}

// metric sums the series that match a pattern. Operators in one process share their metrics.
func metric(t testing.TB, replica *operatortest.Operator, series string) (sum float64) {
	t.Helper()
	exposed, err := replica.Get("/metrics")
	must(t, err)
	for _, match := range regexp.MustCompile(`(?m)^`+series+` (\S+)$`).FindAllStringSubmatch(exposed, -1) {
		value, err := strconv.ParseFloat(match[1], 64)
		must(t, err)
		sum += value
	}
	return sum
}
