package mcpserve_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

func TestATraceInMetaIsContinuedAndPassedOn(t *testing.T) {
	exports := make(chan []byte, 8)
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exports <- body
	}))
	defer sink.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", sink.URL)
	server := newScripted(t, answeringWith(done))
	replica, c := start(t, mainCatalog("")+backendAt(server.URL)+tool("run", ""))
	const traceID, clientSpan = "0af7651916cd43dd8448eb211c80319c", "00f067aa0ba902b7"
	c.meta = `"traceparent":"00-` + traceID + `-` + clientSpan + `-01","baggage":"k=v",`
	c.call("run", `{"a":"planted"}`).text()
	replica.Stop()

	export := receive(t, exports)
	var request collector.ExportTraceServiceRequest
	if err := proto.Unmarshal(export, &request); err != nil {
		t.Fatal(err)
	}
	spans := request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()
	if len(spans) != 2 || strings.Contains(string(export), "planted") {
		t.Fatalf("exported %v", spans)
	}
	outgoing, incoming := spans[0], spans[1]
	if incoming.GetName() != "tools/call run" || hex.EncodeToString(incoming.GetParentSpanId()) != clientSpan || string(outgoing.GetParentSpanId()) != string(incoming.GetSpanId()) {
		t.Errorf("spans: %v", spans)
	}
	meta := server.received()[0].params().Get("_meta")
	if want := "00-" + traceID + "-" + hex.EncodeToString(outgoing.GetSpanId()) + "-01"; !meta.Get("traceparent").Is(want) || !meta.Get("baggage").Is("k=v") {
		t.Errorf("the backend got %s, want %s", meta.Raw(), want)
	}
}

func TestMetricsHaveBoundedLabelsAndGoWithTheirObjects(t *testing.T) {
	replica, c := start(t, mainCatalog("")+backendAt(newScripted(t, answeringWith(done)).URL)+tool("run", ""))
	c.call("run", "{}").text()
	c.request("made-up", "").wantStatus(404)
	c.at(c.url+"-made-up").call("run", "{}").wantStatus(404)
	replica.Audit()
	metrics := replica.Metrics()
	for _, line := range []string{
		`toolcat_requests_total{catalog="main",method="tools/call",namespace="default",outcome="ok"} 1`,
		`toolcat_refusals_total{catalog="main",gate="envelope",namespace="default",reason="UnknownMethod"} 1`,
		`toolcat_backend_requests_total{backend="server",namespace="default",outcome="ok"} 1`,
		`toolcat_budget_used{resource="bytes"} 0`,
	} {
		if !strings.Contains(metrics, line) {
			t.Errorf("missing %s", line)
		}
	}
	replica.Apply("")
	if strings.Contains(metrics, "made-up") || strings.Contains(replica.Metrics(), `namespace="default"`) {
		t.Errorf("labels that are a client's, or outlive their objects:\n%s", replica.Metrics())
	}
}
