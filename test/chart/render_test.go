//go:build chart

// Package chart checks the Helm chart and config/ without running pods.
package chart

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/toolcat-dev/toolcat/internal/cli"
	"github.com/toolcat-dev/toolcat/internal/testenv"
	"github.com/toolcat-dev/toolcat/test/harness"
)

const (
	chart      = "../../charts/toolcat"
	everything = "--values=testdata/everything.yaml"
	defaults   = "--values=" + chart + "/values.yaml"
)

func templateArgs(flags ...string) []string {
	return append([]string{"template", "toolcat", chart, "--namespace", testenv.SystemNamespace}, flags...)
}

func render(t *testing.T, flags ...string) string {
	t.Helper()
	return harness.Run(t, harness.Helm, templateArgs(flags...)...)
}

// objects indexes manifests by "Kind/name", with the namespace between them where it is a tenant's.
func objects(t *testing.T, manifests string) map[string]*unstructured.Unstructured {
	t.Helper()
	found := map[string]*unstructured.Unstructured{}
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(manifests), 4096); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return found
		}
		harness.Must(t, err)
		if object.Object == nil {
			continue
		}
		key := filepath.Join(object.GetKind(), strings.TrimPrefix(object.GetNamespace(), testenv.SystemNamespace), object.GetName())
		if found[key] != nil {
			t.Fatalf("%s is there twice", key)
		}
		found[key] = object
	}
}

func deployment(t *testing.T, manifests, component string) (d appsv1.Deployment) {
	t.Helper()
	harness.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects(t, manifests)["Deployment/toolcat-"+component].Object, &d))
	return d
}

func TestLintAndSameOutputOnEveryRender(t *testing.T) {
	for _, values := range []string{defaults, everything} {
		harness.Run(t, harness.Helm, "lint", "--strict", chart, values)
		if diff := cmp.Diff(render(t, values), render(t, values)); diff != "" {
			t.Errorf("two renders with %s differ:\n%s", values, diff)
		}
	}
}

func TestConfigInstallsWhatTheChartDoes(t *testing.T) {
	kubectl := filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl")
	kustomized := objects(t, harness.Run(t, kubectl, "kustomize", "../../config/default"))
	delete(kustomized, "Namespace/"+testenv.SystemNamespace)
	if diff := cmp.Diff(objects(t, render(t)), kustomized); diff != "" {
		t.Errorf("run `make generate` (-chart +config):\n%s", diff)
	}
}

func TestValuesReachFlagsThatTheProgramTakes(t *testing.T) {
	shared := []string{
		"--watch-namespaces=shop,billing", "--allow-nested-headers=true", "--sensitive-names=pin code",
		"--exempt-names=page token,next token", "--namespace-budget=100000000", "--allow-egress=10.1.0.0/16,issuer=10.2.0.5",
		"--token-exchange-endpoints=https://login.example.com/token", "--public-url=https://mcp.example.com",
	}
	own := map[string][]string{
		"gateway": {
			"--trusted-proxies=10.3.0.0/24", "--max-concurrent-requests=2000000", "--max-bytes-in-flight=128Mi",
			"--max-streams=100", "--max-streams=200", "--drain-timeout=300s", "--tls-key-file=/tls/tls.key",
		},
		"operator": {"--webhook-cert-dir=/tls"},
	}
	for _, values := range []string{defaults, everything} {
		manifests := render(t, values)
		for component, wanted := range own {
			args := deployment(t, manifests, component).Spec.Template.Spec.Containers[0].Args
			for _, flag := range slices.Concat(shared, wanted) {
				if values == everything && !slices.Contains(args, flag) {
					t.Errorf("the %s lacks %s: %q", component, flag, args)
				}
			}
			if i := slices.Index(args, "--pod-ip=$(POD_IP)"); i >= 0 {
				args[i] = "--pod-ip=127.0.0.1"
			}
			command, flags, err := cli.NewCommand().Find(args)
			harness.Must(t, err)
			harness.Must(t, command.ParseFlags(flags))
		}
	}
}

func TestAvailability(t *testing.T) {
	manifests := render(t)
	for _, component := range []string{"gateway", "operator"} {
		spec := deployment(t, manifests, component).Spec
		if *spec.Replicas != 2 || spec.Strategy.RollingUpdate.MaxUnavailable.IntValue() != 0 ||
			len(spec.Template.Spec.TopologySpreadConstraints) != 2 || objects(t, manifests)["PodDisruptionBudget/toolcat-"+component] == nil {
			t.Errorf("the %s is not two spread replicas with a budget: %+v", component, spec)
		}
	}
	gateway := deployment(t, render(t, everything), "gateway").Spec
	if gateway.Replicas != nil {
		t.Error("an upgrade would override the autoscaler's replicas")
	}
	if grace := *gateway.Template.Spec.TerminationGracePeriodSeconds; grace <= 305 {
		t.Errorf("a grace period of %d s cuts short a drain of 305 s", grace)
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for setting, cause := range map[string]string{
		"gateway.replica=3":                       "replica",
		"operator.replicas=two":                   "/operator/replicas",
		"operator.maxStreams=1":                   "maxStreams",
		"gateway.maxBytesInFlight=1GB":            "/gateway/maxBytesInFlight",
		"publicURL=mcp.example.com":               "/publicURL",
		"watchNamespaces={Shop}":                  "/watchNamespaces/0",
		"egress.allow={internal.example.com}":     "/egress/allow/0",
		"ingress.enabled=true":                    "/ingress/host",
		"httpRoute.enabled=true":                  "/httpRoute/parentRefs",
		"ingress.enabled=true,ingress.host=*.com": "set publicURL",
	} {
		if _, err := harness.Try("", harness.Helm, templateArgs("--set", setting)...); err == nil ||
			!strings.Contains(strings.Replace(err.Error(), setting, "", 1), cause) {
			t.Errorf("%s: want an error about %s, got %v", setting, cause, err)
		}
	}
}
