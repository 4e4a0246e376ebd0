//go:build chart

package chart

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/test/harness"
)

var env *testenv.Env

func TestMain(m *testing.M) { testenv.Main(m, &env) }

func kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	output, err := env.Kubectl(stdin, args...)
	harness.Must(t, err)
	return output
}

func helm(t *testing.T, args ...string) {
	t.Helper()
	harness.Run(t, harness.Helm, append(args, "--kubeconfig", env.Kubeconfig, "--namespace", testenv.SystemNamespace)...)
}

// install leaves out the CRDs, which the API server already has.
func install(t *testing.T, flags ...string) {
	t.Helper()
	helm(t, append([]string{"upgrade", "--install", "toolcat", chart, "--set", "crds.install=false"}, flags...)...)
}

func makeTenants(t *testing.T) {
	t.Helper()
	for _, name := range []string{"shop", "billing"} {
		kubectl(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}", "apply", "-f", "-")
	}
}

func TestTheAPIServerTakesEveryPartUnderRestrictedPodSecurity(t *testing.T) {
	makeTenants(t)
	kubectl(t, "", "label", "--overwrite", "namespace", testenv.SystemNamespace, "pod-security.kubernetes.io/warn=restricted")
	var builtIn strings.Builder
	var foreign []string
	for key, object := range objects(t, render(t, everything, "--set", "crds.install=false")) {
		if _, err := env.Client.RESTMapper().RESTMapping(object.GroupVersionKind().GroupKind()); err != nil {
			foreign = append(foreign, key)
		} else {
			builtIn.WriteString(harness.JSON(object.Object))
		}
	}
	if output := kubectl(t, builtIn.String(), "create", "--dry-run=server", "--validate=strict", "-f", "-"); strings.Contains(output, "Warning") {
		t.Error(output)
	}
	slices.Sort(foreign)
	if want := []string{
		"Certificate/toolcat-webhook", "Certificate/toolcat-webhook-ca", "HTTPRoute/toolcat-gateway", "Issuer/toolcat-self-signed",
		"Issuer/toolcat-webhook-ca", "PrometheusRule/toolcat-alerts", "ServiceMonitor/toolcat-metrics",
	}; !slices.Equal(foreign, want) {
		t.Errorf("objects of other projects' kinds: got %q, want %q", foreign, want)
	}
}

func TestCABundleSurvivesAnUpgrade(t *testing.T) {
	install(t)
	defer helm(t, "uninstall", "toolcat")
	var configuration admissionv1.ValidatingWebhookConfiguration
	key, injected := client.ObjectKey{Name: "toolcat"}, []byte("the operator's CA")
	harness.Must(t, env.Client.Get(t.Context(), key, &configuration))
	configuration.Webhooks[0].ClientConfig.CABundle = injected
	harness.Must(t, env.Client.Update(t.Context(), &configuration))

	for i, serverSide := range []string{"true", "false"} {
		install(t, "--server-side="+serverSide, "--set", fmt.Sprint("webhook.timeoutSeconds=", 20+i))
		var upgraded admissionv1.ValidatingWebhookConfiguration
		harness.Must(t, env.Client.Get(t.Context(), key, &upgraded))
		if webhook := upgraded.Webhooks[0]; int(*webhook.TimeoutSeconds) != 20+i || !bytes.Equal(webhook.ClientConfig.CABundle, injected) {
			t.Errorf("after an upgrade with --server-side=%s: %s", serverSide, harness.JSON(webhook))
		}
	}
}

func TestLeastPrivilege(t *testing.T) {
	makeTenants(t)
	const system = testenv.SystemNamespace
	permissions := []struct {
		component, verb, group, resource, namespace, name string
		everywhere, onlyShop                              bool
	}{
		{"gateway", "watch", "toolcat.dev", "mcptools", "shop", "", true, true},
		{"gateway", "watch", "toolcat.dev", "mcptools", "billing", "", true, false},
		{"gateway", "update", "toolcat.dev", "mcptools", "shop", "", false, false},
		{"gateway", "list", "", "secrets", system, "", true, true},
		{"gateway", "list", "", "secrets", "shop", "", false, false},
		{"gateway", "get", "", "secrets", "shop", "", false, false},
		{"gateway", "create", "", "secrets", system, "", false, false},
		{"gateway", "watch", "", "namespaces", "", "shop", true, true},
		{"gateway", "watch", "", "namespaces", "", "", true, false},
		{"operator", "list", "", "secrets", "shop", "", true, true},
		{"operator", "list", "", "secrets", "billing", "", true, false},
		{"operator", "update", "", "secrets", "shop", "", false, false},
		{"operator", "create", "toolcat.dev", "mcptools", "shop", "", true, true},
		{"operator", "update", "toolcat.dev", "mcpcatalogs", "shop", "", false, false},
		{"operator", "update", "toolcat.dev", "mcpbackends", "shop", "", false, false},
		{"operator", "update", "admissionregistration.k8s.io", "validatingwebhookconfigurations", "", "toolcat", true, true},
		{"operator", "update", "admissionregistration.k8s.io", "validatingwebhookconfigurations", "", "another", false, false},
	}
	defer helm(t, "uninstall", "toolcat")
	for _, watched := range []string{"[]", `["shop"]`} {
		install(t, "--set-json", "watchNamespaces="+watched)
		for _, p := range permissions {
			want := p.onlyShop || p.everywhere && watched == "[]"
			testenv.Eventually(t, func() error {
				review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
					User: "system:serviceaccount:" + system + ":toolcat-" + p.component,
					ResourceAttributes: &authorizationv1.ResourceAttributes{
						Verb: p.verb, Group: p.group, Resource: p.resource, Namespace: p.namespace, Name: p.name,
					},
				}}
				if err := env.Client.Create(t.Context(), review); err != nil || review.Status.Allowed == want {
					return err
				}
				return fmt.Errorf("watching %s, %+v is allowed: %v", watched, p, !want)
			})
		}
	}
}
