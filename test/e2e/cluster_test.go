//go:build e2e

// Package e2e installs the packaged chart on a real cluster and uses it as people do. Run it with `make test-e2e`.
package e2e

import (
	"flag"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/test/harness"
)

const (
	system   = "toolcat-system"
	nodePort = "30880"
	timeout  = "--timeout=5m"
)

var (
	useCurrentCluster = flag.Bool("use-current-cluster", false, "agree to install toolcat in, and then remove it from, the cluster in KUBECONFIG")
	nodeAddress       = flag.String("node-address", "", "where node ports are reached; defaults to the first node's internal address")
)

// cluster is a cluster with the chart and the samples installed.
type cluster struct {
	client  client.Client
	chart   string
	gateway string
}

// TestCluster's steps share one installation, and the last three change it for good.
func TestCluster(t *testing.T) {
	c := install(t)
	t.Run("SamplesShowTheirStatus", c.samplesShowTheirStatus)
	t.Run("OfficialClientUsesTheSamples", c.officialClientUsesTheSamples)
	t.Run("StrangersAreRefused", c.strangersAreRefused)
	t.Run("WebhookDeniesABadTool", c.webhookDeniesABadTool)
	t.Run("DiscoveryHoldsUntilApproved", c.discoveryHoldsUntilApproved)
	t.Run("PermissionsSuffice", c.permissionsSuffice)
	t.Run("BackupRestores", c.backupRestores)
	t.Run("OperatorDown", c.operatorDown)
	t.Run("NoRequestFails", c.noRequestFails)
	t.Run("NamedNamespaces", c.namedNamespaces)
	t.Run("UninstallKeepsObjects", c.uninstallKeepsObjects)
	t.Run("KustomizeInstalls", c.kustomizeInstalls)
}

func install(t *testing.T) *cluster {
	if !*useCurrentCluster {
		t.Fatal("this suite changes a cluster; run it with `make test-e2e`")
	}
	charts, err := filepath.Glob("../../dist/toolcat-*.tgz")
	if err != nil || len(charts) != 1 {
		t.Fatalf("want one chart from `make chart`, found %q", charts)
	}
	// Cleaning up deletes all of these, so none may be somebody's.
	owned := [][]string{{"namespace", "demo", "tenant"}, {"-k", "../../config/default"}}
	for _, objects := range owned {
		if found := kubectl(t, append([]string{"get", "--ignore-not-found", "-o", "name"}, objects...)...); found != "" {
			t.Fatalf("the suite needs a cluster without these:\n%s", found)
		}
	}
	t.Cleanup(func() {
		if t.Failed() {
			describe(t)
		}
		harness.Run(t, harness.Helm, "uninstall", "toolcat", "-n", system, "--ignore-not-found")
		for _, objects := range owned {
			kubectl(t, append([]string{"delete", "--ignore-not-found", timeout}, objects...)...)
		}
	})

	if *nodeAddress == "" {
		*nodeAddress = kubectl(t, "get", "nodes", "-o", `jsonpath={.items[0].status.addresses[?(@.type=="InternalIP")].address}`)
	}
	c := &cluster{chart: charts[0], gateway: "http://" + net.JoinHostPort(strings.Fields(*nodeAddress)[0], nodePort)}
	scheme := runtime.NewScheme()
	harness.Must(t, v1alpha1.AddToScheme(scheme))
	restConfig, err := config.GetConfig()
	harness.Must(t, err)
	c.client, err = client.New(restConfig, client.Options{Scheme: scheme})
	harness.Must(t, err)

	kubectl(t, "apply", "-f", "../../config/default/namespace.yaml") // Enforces restricted Pod Security.
	harness.Run(t, harness.Helm, "install", "toolcat", c.chart, "-n", system, "--wait", timeout,
		"--set", "gateway.service.type=NodePort,gateway.service.nodePort="+nodePort)
	applyWhenAdmitting(t, "", "-k", "../../config/samples")

	// A second namespace, whose admission is strict, with a backend of its own.
	apply(t, harness.Tenant("tenant", "{service: {name: demo-backend, port: 8080}}"))
	backend := kubectl(t, "create", "--dry-run=client", "-o", "json", "-f", "../../config/samples/backend.yaml")
	apply(t, strings.ReplaceAll(backend, `"namespace": "demo"`, `"namespace": "tenant"`))
	for _, namespace := range []string{"demo", "tenant"} {
		kubectl(t, "-n", namespace, "rollout", "status", "deployment/demo-backend", timeout)
	}
	testenv.Eventually(t, func() error { return c.tenant().Call(t.Context(), "wait", harness.Wait(0)) })
	testenv.Eventually(t, func() error { return c.demo(t, "analyst").Call(t.Context(), "tag_catalog", "{}") })
	return c
}

func (c *cluster) tenant() harness.Endpoint {
	return harness.Endpoint{URL: c.gateway + "/mcp/tenant/main"}
}

func (c *cluster) demo(t *testing.T, account string) harness.Endpoint {
	token := kubectl(t, "-n", "demo", "create", "token", account, "--audience", "toolcat/demo/main")
	return harness.Endpoint{URL: c.gateway + "/mcp/demo/main", Token: token}
}

func (c *cluster) upgrade(t *testing.T, values string) {
	t.Helper()
	harness.Run(t, harness.Helm, "upgrade", "toolcat", c.chart, "-n", system, "--reuse-values", "--wait", timeout, "--set", values)
}

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return strings.TrimSpace(harness.Run(t, "kubectl", args...))
}

func apply(t *testing.T, manifests string) {
	t.Helper()
	_, err := harness.Try(manifests, "kubectl", "apply", "-f", "-")
	harness.Must(t, err)
}

// applyWhenAdmitting waits out the moment in which a Service with ready pods still refuses connections.
func applyWhenAdmitting(t *testing.T, stdin string, source ...string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		_, err := harness.Try(stdin, "kubectl", append([]string{"apply"}, source...)...)
		return err
	})
}

// awaitPods returns once a component has just so many pods, all ready, and none that is draining.
func awaitPods(t *testing.T, component string, count int) {
	t.Helper()
	kubectl(t, "-n", system, "rollout", "status", "deployment/toolcat-"+component, timeout)
	testenv.Eventually(t, func() error {
		if pods := podsOf(t, component); len(pods) != count {
			return fmt.Errorf("want %d pods, have %q", count, pods)
		}
		return nil
	})
}

func podsOf(t *testing.T, component string) []string {
	t.Helper()
	return strings.Fields(kubectl(t, "-n", system, "get", "pods", "-l", "app.kubernetes.io/component="+component, "-o", "name"))
}

func describe(t *testing.T) {
	for _, args := range [][]string{
		{"get", "pods,toolcat", "--all-namespaces"},
		{"get", "events", "-n", system, "--field-selector", "type=Warning,reason!=Unhealthy"},
		{"logs", "-n", system, "-l", "app.kubernetes.io/name=toolcat", "--prefix", "--tail", "15"},
	} {
		output, err := harness.Try("", "kubectl", args...)
		t.Log(output, err)
	}
}
