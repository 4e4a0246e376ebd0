//go:build corpus

package integration

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/importer"
	"github.com/toolcat-dev/toolcat/internal/operator/operatortest"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/internal/webhook"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

// cycledTools repeats the corpus up to count descriptors, each with its own name, description and schema.
// The objects carry the annotation that client-side apply leaves, which doubles their size.
func cycledTools(b *testing.B, namespace string, count int) (listed []json.RawMessage, objects []client.Object) {
	servers := readCorpus(b)
	var corpus []json.RawMessage
	for _, server := range slices.Sorted(maps.Keys(servers)) {
		corpus = append(corpus, servers[server]...)
	}
	for i := range count {
		tool := decodeDescriptor(b, corpus[i%len(corpus)])
		tool["name"], tool["description"] = fmt.Sprintf("t%d_%s", i, tool["name"]), fmt.Sprint(tool["description"], " ", i)
		tool["inputSchema"].(descriptor)["$comment"] = strconv.Itoa(i)
		listed = append(listed, encode(b, tool))
	}
	objects, _ = importer.Objects(importer.Lists{wire.Tools: listed}, importer.Options{Backend: "server", Namespace: namespace})
	if len(objects) != count {
		b.Fatalf("made %d objects of %d descriptors", len(objects), count)
	}
	for _, obj := range objects {
		obj.GetAnnotations()[corev1.LastAppliedConfigAnnotation] = string(encode(b, obj))
	}
	return listed, objects
}

func reportSpread(b *testing.B, name string, samples []time.Duration) {
	slices.Sort(samples)
	for _, percentile := range []int{50, 99} {
		b.ReportMetric(samples[(len(samples)-1)*percentile/100].Seconds()*1000, fmt.Sprintf("%s-p%d-ms", name, percentile))
	}
}

// BenchmarkWebhook times a review of each corpus descriptor as the API server sees it, over a kept TLS connection.
func BenchmarkWebhook(b *testing.B) {
	replica := startOperator(b)
	_, objects := cycledTools(b, "default", corpusTools)
	var reviews [][]byte
	for _, obj := range objects {
		reviews = append(reviews, encode(b, admissionv1.AdmissionReview{Request: &admissionv1.AdmissionRequest{
			Kind: metav1.GroupVersionKind{Kind: v1alpha1.KindTool}, Operation: admissionv1.Create, Object: runtime.RawExtension{Raw: encode(b, obj)},
		}}))
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(caBundle(b))
	apiServer := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	defer apiServer.CloseIdleConnections()

	var samples []time.Duration
	for b.Loop() {
		for _, review := range reviews {
			began := time.Now()
			response, err := apiServer.Post("https://"+replica.WebhookAddress+webhook.Path, wire.MediaJSON, bytes.NewReader(review))
			must(b, err)
			var verdict admissionv1.AdmissionReview
			must(b, json.NewDecoder(response.Body).Decode(&verdict))
			must(b, response.Body.Close())
			if samples = append(samples, time.Since(began)); !verdict.Response.Allowed {
				b.Fatal(verdict.Response.Result.Message)
			}
		}
	}
	reportSpread(b, "review", samples)
}

// BenchmarkTenThousandTools applies them through the webhook until all are Ready, starts a gateway over them,
// and changes one at a time. The API server, etcd and the operator run on the same machine. Use -benchtime=1x.
func BenchmarkTenThousandTools(b *testing.B) {
	const count, changes = 10000, 300
	program := filepath.Join(b.TempDir(), "toolcat")
	if out, err := exec.Command("go", "build", "-o", program, "../../cmd/toolcat").CombinedOutput(); err != nil {
		b.Fatal(err, string(out))
	}
	shared := env
	b.Cleanup(func() { env = shared })

	for b.Loop() {
		env = testenv.New(b) // Throwing a server away is much quicker than emptying it.
		replica := operatortest.Start(b, env)
		name := env.Namespace(b)
		n := tenant{b, name, []string{"-n", name}}
		listed, objects := cycledTools(b, name, count)
		n.apply(openCatalog("rateLimits: {calls: {requests: 100000}}"), object("MCPBackend", "server", "{url: '"+listingServer(b, listed)+"'}"))

		applyUntilReady(b, replica, objects)
		began := time.Now()
		g := startGatewayFrom(b, program)
		b.ReportMetric(time.Since(began).Seconds(), "gateway-ready-s")
		b.ReportMetric(processorSeconds(b, g.pid), "gateway-start-cpu-s")
		b.ReportMetric(memoryMiB(b, g.pid, "VmRSS"), "resident-at-start-MiB")
		reportSpread(b, "change", renameUntilServed(b, g.main(n), objects[:changes]))
		b.ReportMetric(memoryMiB(b, g.pid, "VmHWM"), "resident-peak-MiB")
		g.stop()
		replica.Stop()
	}
}

// listingServer is an MCP server that lists these tools, so that the operator checks each of them for drift.
func listingServer(b testing.TB, tools []json.RawMessage) string {
	const pageSize = 1000
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Cursor int `json:",string"`
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		result := map[string]any{"isError": true, "content": []any{}}
		switch from := request.Params.Cursor; request.Method {
		case wire.MethodDiscover:
			result = map[string]any{"supportedVersions": []any{wire.July2026}, "capabilities": map[string]any{"tools": struct{}{}}}
		case wire.MethodListTools:
			if result = map[string]any{"tools": tools[from:min(from+pageSize, len(tools))]}; from+pageSize < len(tools) {
				result["nextCursor"] = strconv.Itoa(from + pageSize)
			}
		}
		w.Header().Set("Content-Type", wire.MediaJSON)
		_ = json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result})
	}))
	b.Cleanup(server.Close)
	return server.URL
}

func applyUntilReady(b *testing.B, replica *operatortest.Operator, objects []client.Object) {
	const readyTools, writes = `toolcat_objects\{kind="MCPTool",ready="True",reason="Ready"\}`, `toolcat_status_writes_total\{kind="MCPTool".*\}`
	began, wanted, writesBefore := time.Now(), metric(b, replica, readyTools)+float64(len(objects)), metric(b, replica, writes)
	var applying errgroup.Group
	applying.SetLimit(8)
	for _, obj := range objects {
		applying.Go(func() error { return env.Client.Create(b.Context(), obj) })
	}
	must(b, applying.Wait())
	b.ReportMetric(time.Since(began).Seconds(), "applied-s")
	for ; metric(b, replica, readyTools) < wanted; time.Sleep(200 * time.Millisecond) {
		if time.Since(began) > 9*time.Minute {
			b.Fatal("the tools did not all become Ready")
		}
	}
	b.ReportMetric(time.Since(began).Seconds(), "all-ready-s")
	awaitIdle(b, replica)
	b.ReportMetric((metric(b, replica, writes)-writesBefore)/float64(len(objects)), "status-writes/tool")
}

// renameUntilServed times each change from the API server's answer to the first call that finds the new name.
func renameUntilServed(b *testing.B, main endpoint, objects []client.Object) (samples []time.Duration) {
	for i, obj := range objects {
		name := fmt.Sprint("renamed", i)
		rename := fmt.Appendf(nil, `{"spec": {"name": %q, "backendRef": {"tool": %q}}}`, name, obj.(*v1alpha1.MCPTool).ToolName())
		must(b, env.Client.Patch(b.Context(), obj, client.RawPatch(types.MergePatchType, rename)))
		began := time.Now()
		for got := main.call(name); got.Result == nil; got = main.call(name) {
			if time.Sleep(time.Millisecond); time.Since(began) > time.Minute {
				b.Fatalf("%s is still answered with %s", name, got)
			}
		}
		samples = append(samples, time.Since(began))
	}
	return samples
}

func memoryMiB(b *testing.B, pid int, field string) float64 {
	return procNumber(b, pid, "status", field+`:\s+(\d+) kB`) / 1024
}

// processorSeconds is user and system time, which Linux gives in hundredths as the 14th and 15th fields.
func processorSeconds(b *testing.B, pid int) float64 {
	return (procNumber(b, pid, "stat", `^(?:\S+ ){13}(\d+)`) + procNumber(b, pid, "stat", `^(?:\S+ ){14}(\d+)`)) / 100
}

func procNumber(b *testing.B, pid int, file, pattern string) float64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	must(b, err)
	number, err := strconv.ParseFloat(string(regexp.MustCompile(pattern).FindSubmatch(text)[1]), 64)
	must(b, err)
	return number
}
