//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/test/harness"
)

func (c *cluster) noRequestFails(t *testing.T) {
	loads := map[string]*harness.Load{
		"catalog changes": harness.Repeat(t, 1, 200*time.Millisecond, harness.Churn(c.client, "tenant")),
	}
	for _, revision := range []string{harness.Modern, harness.Legacy} {
		endpoint := c.tenant()
		endpoint.Revision = revision
		client := harness.Connect(t, endpoint) // One session throughout, which outlives every replica.
		loads[revision+" fast calls"] = harness.Repeat(t, 4, 50*time.Millisecond, client.Calling("wait", harness.Wait(0)))
		loads[revision+" 3-second calls"] = harness.Repeat(t, 4, 0, client.Calling("wait", harness.Wait(3000)))
	}
	analyst := c.demo(t, "analyst")
	loads["new authenticated clients"] = harness.Repeat(t, 1, 50*time.Millisecond, func(ctx context.Context) error {
		return analyst.Call(ctx, "tag_catalog", "{}")
	})

	step := func(name string, gateways int, change func()) {
		before := podsOf(t, "gateway")
		t.Logf("%s: %s", time.Now().Format(time.TimeOnly), name)
		change()
		awaitPods(t, "gateway", gateways)
		awaitPods(t, "operator", 2)
		if slices.Equal(before, podsOf(t, "gateway")) {
			t.Errorf("%s replaced no pod", name)
		}
	}
	step("a rolling restart", 2, func() { kubectl(t, "-n", system, "rollout", "restart", "deployment") })
	step("helm upgrade", 3, func() { c.upgrade(t, "gateway.replicas=3,admission.sensitiveNames={pin}") })
	step("a scale-down", 1, func() { c.upgrade(t, "gateway.replicas=1") })
	time.Sleep(3 * time.Second)

	for name, load := range loads {
		load.RequireNoFailure(t, name)
	}
}

func (c *cluster) namedNamespaces(t *testing.T) {
	c.upgrade(t, "watchNamespaces={tenant},gateway.replicas=1,operator.replicas=1,networkPolicy.enabled=true")
	awaitPods(t, "gateway", 1)
	awaitPods(t, "operator", 1)

	harness.Must(t, c.client.Create(t.Context(), harness.FixedTool("tenant", "watched")))
	kubectl(t, "-n", "tenant", "wait", "--for", "condition=Ready", "mcptool/watched", timeout)
	testenv.Eventually(t, func() error { return c.tenant().Call(t.Context(), "watched", "{}") })
	if err := c.demo(t, "analyst").Call(t.Context(), "tag_catalog", "{}"); err == nil {
		t.Error("a namespace that is not watched is still served")
	}
	c.permissionsSuffice(t)
}

func (*cluster) uninstallKeepsObjects(t *testing.T) {
	harness.Run(t, harness.Helm, "uninstall", "toolcat", "-n", system, "--wait", timeout)
	kubectl(t, "-n", "demo", "get", "mcpcatalog/main", "mcptool/route-report")
	kubectl(t, "-n", "demo", "delete", "mcptool/route-report", timeout)
	testenv.Eventually(t, func() error {
		copies, err := harness.Try("", "kubectl", "-n", system, "get", "secrets", "-l", "toolcat.dev/copy", "-o", "name")
		if copies != "" {
			err = errors.Join(err, fmt.Errorf("copies of tenants' Secrets remain: %s", copies))
		}
		return err
	})
}

func (*cluster) kustomizeInstalls(t *testing.T) {
	kubectl(t, "apply", "--server-side", "-k", "../../config/default")
	awaitPods(t, "operator", 2)
	awaitPods(t, "gateway", 2)
	applyWhenAdmitting(t, "", "-k", "../../config/samples")
	kubectl(t, "-n", "demo", "wait", "--for", "condition=InSync", "mcptool/route-report", timeout)
}

func (c *cluster) backupRestores(t *testing.T) {
	const serverFields = `{"status": null, "metadata": {"uid": null, "resourceVersion": null, "creationTimestamp": null, "generation": null}}`
	backup, err := harness.Try(kubectl(t, "get", "toolcat", "-n", "demo", "-l", "!toolcat.dev/discovered-by", "-o", "yaml"),
		"kubectl", "patch", "--local", "-f", "-", "--type", "merge", "-p", serverFields, "-o", "yaml")
	harness.Must(t, err)
	analyst := c.demo(t, "analyst")
	kubectl(t, "delete", "toolcat", "-n", "demo", "--all", timeout)
	onEveryReplica(t, func() error { return harness.MustFail(analyst.Call(t.Context(), "tag_catalog", "{}")) })
	_, err = harness.Try(backup, "kubectl", "create", "-f", "-")
	harness.Must(t, err)
	kubectl(t, "apply", "-k", "../../config/samples") // What was restored can still be managed as before.
	c.samplesShowTheirStatus(t)
	onEveryReplica(t, func() error { return analyst.Call(t.Context(), "tag_catalog", "{}") })
}
