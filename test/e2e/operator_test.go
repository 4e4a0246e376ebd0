//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/test/harness"
)

func (*cluster) webhookDeniesABadTool(t *testing.T) {
	sample, err := os.ReadFile("../../config/samples/rejected.yaml")
	harness.Must(t, err)
	_, err = harness.Try(strings.ReplaceAll(string(sample), "namespace: demo", "namespace: tenant"), "kubectl", "apply", "-f", "-")
	if !harness.Mentions(err, "HeaderSensitive") || !harness.Mentions(err, "/properties/accessToken") {
		t.Errorf("want a denial that names the reason and the place, got %v", err)
	}
}

func (c *cluster) discoveryHoldsUntilApproved(t *testing.T) {
	apply(t, `
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata: {name: found, namespace: tenant}
spec:
  service: {name: demo-backend, port: 8080}
  discovery: {prefix: found_, include: [tag_catalog]}`)
	const revision = "jsonpath={.status.discovery.revision}"
	kubectl(t, "-n", "tenant", "wait", "mcpbackend/found", "--for", revision, timeout)
	if err := c.tenant().Call(t.Context(), "found_tag_catalog", "{}"); err == nil {
		t.Error("a tool is served before its approval")
	}
	approval := fmt.Sprintf(`{"spec": {"discovery": {"approvedRevision": %q}}}`, kubectl(t, "-n", "tenant", "get", "mcpbackend/found", "-o", revision))
	kubectl(t, "-n", "tenant", "patch", "mcpbackend/found", "--type", "merge", "-p", approval)
	testenv.Eventually(t, func() error { return c.tenant().Call(t.Context(), "found_tag_catalog", "{}") })

	kubectl(t, "-n", "tenant", "delete", "mcpbackend/found", "--cascade=foreground", timeout)
	if left := kubectl(t, "-n", "tenant", "get", "mcptools", "-l", "toolcat.dev/discovered-by", "-o", "name"); left != "" {
		t.Errorf("the backend left %s behind", left)
	}
}

// permissionsSuffice finds a missing permission even where the programs carry on without it.
func (*cluster) permissionsSuffice(t *testing.T) {
	for line := range strings.Lines(kubectl(t, "-n", system, "logs", "-l", "app.kubernetes.io/name=toolcat", "--tail", "-1")) {
		if strings.Contains(line, "forbidden: User") {
			t.Error(line)
		}
	}
	if restarts := kubectl(t, "-n", system, "get", "pods", "-o", "jsonpath={..restartCount}"); strings.Trim(restarts, "0 ") != "" {
		t.Errorf("containers restarted: %s", restarts)
	}
}

const keyedCatalog = `
apiVersion: toolcat.dev/v1alpha1
kind: MCPCatalog
metadata: {name: keyed, namespace: tenant}
spec:
  authentication:
    apiKeys: [{user: robot, secretRef: {name: keys, key: robot}}]`

func setKey(t *testing.T, key string) {
	t.Helper()
	apply(t, `
apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: tenant, labels: {toolcat.dev/credential: "true"}}
stringData: {robot: `+key+`}`)
}

// onEveryReplica waits until check passes on so many new connections in a row that it has met each replica.
func onEveryReplica(t *testing.T, check func() error) {
	t.Helper()
	testenv.Eventually(t, func() error {
		for range 20 {
			if err := check(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *cluster) operatorDown(t *testing.T) {
	const oldKey, newKey = "the-first-key-of-the-robot", "the-second-key-of-the-robot"
	callWith := func(key string) error {
		return harness.Endpoint{URL: c.gateway + "/mcp/tenant/keyed", Token: key}.Call(t.Context(), "wait", harness.Wait(0))
	}
	setKey(t, oldKey)
	apply(t, keyedCatalog)
	harness.Must(t, c.client.Create(t.Context(), harness.FixedTool("tenant", "doomed")))
	onEveryReplica(t, func() error { return errors.Join(callWith(oldKey), c.tenant().Call(t.Context(), "doomed", "{}")) })

	kubectl(t, "-n", system, "scale", "deployment/toolcat-operator", "--replicas", "0")
	awaitPods(t, "operator", 0)
	setKey(t, newKey)
	if err := c.client.Create(t.Context(), harness.FixedTool("tenant", "unreviewed")); !harness.Mentions(err, "failed calling webhook") {
		t.Errorf("want the webhook to fail closed, got %v", err)
	}
	kubectl(t, "-n", "tenant", "delete", "mcptool/doomed", "--cascade=foreground", timeout)
	onEveryReplica(t, func() error {
		client, err := c.tenant().Connect(t.Context())
		harness.Must(t, err)
		defer client.Close()
		if names, err := client.ToolNames(t.Context()); err != nil || !slices.Equal(names, []string{"wait"}) {
			return errors.Join(err, fmt.Errorf("after a delete, the tools are %q", names))
		}
		return nil
	})

	// New replicas need no operator either.
	kubectl(t, "-n", system, "rollout", "restart", "deployment/toolcat-gateway")
	awaitPods(t, "gateway", 2)
	harness.Must(t, c.demo(t, "analyst").Call(t.Context(), "tag_catalog", "{}"))
	harness.Must(t, callWith(oldKey))
	if callWith(newKey) == nil {
		t.Error("the gateway read a tenant's Secret by itself")
	}

	kubectl(t, "-n", system, "scale", "deployment/toolcat-operator", "--replicas", "2")
	awaitPods(t, "operator", 2)
	onEveryReplica(t, func() error { return errors.Join(harness.MustFail(callWith(oldKey)), callWith(newKey)) })
	applyWhenAdmitting(t, keyedCatalog+"\n  instructions: The operator is back.", "-f", "-")
}
