package integration

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/internal/operator"
	"github.com/toolcat-dev/toolcat/internal/operator/operatortest"
	"github.com/toolcat-dev/toolcat/internal/testenv"
)

func caBundle(t testing.TB) []byte {
	var configuration admissionv1.ValidatingWebhookConfiguration
	must(t, env.Client.Get(t.Context(), client.ObjectKey{Name: testenv.WebhookConfiguration}, &configuration))
	return configuration.Webhooks[0].ClientConfig.CABundle
}

// handshake opens a new connection to a replica, as an API server with this bundle would.
func handshake(replica *operatortest.Operator, bundle []byte) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	connection, err := tls.Dial("tcp", replica.WebhookAddress, &tls.Config{RootCAs: roots})
	if err != nil {
		return err
	}
	return connection.Close()
}

func (n tenant) admits() error {
	return env.Client.Create(n.t.Context(), parse(n.t, n.name, tool("probe", "")), client.DryRunAll)
}

func TestNoAdmissionFailsThroughACARotation(t *testing.T) {
	quickly := func(o *operator.Options) { o.Rotation.Settle, o.Rotation.Overlap = 2*time.Second, 5*time.Second }
	first := startOperator(t, quickly)
	second := operatortest.StartReplica(t, env, quickly)
	n := newTenant(t)
	before := caBundle(t)

	ctx, stop := context.WithCancel(t.Context())
	var (
		load     sync.WaitGroup
		admitted int
	)
	defer load.Wait()
	defer stop()
	load.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			// The API server reuses its connections, so new ones are tried beside it.
			if err := errors.Join(n.admits(), handshake(first, caBundle(t)), handshake(second, caBundle(t))); err != nil {
				t.Error(err)
				return
			}
			admitted++
		}
	})
	must(t, env.Client.Delete(t.Context(), systemSecret("toolcat-ca")))
	testenv.Eventually(t, func() error {
		if bundle := caBundle(t); bytes.Count(bundle, []byte("BEGIN")) != 1 || bytes.Equal(bundle, before) {
			return errors.New("the old CA is still trusted")
		}
		return nil
	})
	stop()
	load.Wait()
	must(t, errors.Join(n.admits(), handshake(first, caBundle(t)), handshake(second, caBundle(t))))
	t.Logf("%d admissions through the rotation", admitted)
}

func TestAWipedCABundleHeals(t *testing.T) {
	startOperator(t)
	n := newTenant(t)
	before := caBundle(t)
	n.kubectl("patch", "validatingwebhookconfiguration", testenv.WebhookConfiguration, "--type=json", "-p", `[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)
	testenv.Eventually(t, func() error {
		if !bytes.Equal(caBundle(t), before) {
			return errors.New("the caBundle is not back")
		}
		return n.admits()
	})
}

func TestTheWebhookCanUseAnothersCertificate(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(t, err)
	dir := t.TempDir()
	must(t, errors.Join(os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600), os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600)))
	must(t, handshake(operatortest.StartReplica(t, env, func(o *operator.Options) { o.WebhookCertDir = dir }), certificate))
}

func TestTheLeaderDrainsAndAnotherTakesOver(t *testing.T) {
	elected := func(o *operator.Options) { o.LeaderElect = true }
	leader := startOperator(t, elected, func(o *operator.Options) { o.DrainDelay = 4 * time.Second })
	n := newTenant(t)
	n.apply(openCatalog(""), tool("report", ""))
	n.await("MCPTool", "report", "Ready=True/Ready")
	operatortest.StartReplica(t, env, elected)
	holder := func() string {
		var lease coordinationv1.Lease
		must(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: testenv.SystemNamespace, Name: "toolcat-operator"}, &lease))
		return *lease.Spec.HolderIdentity
	}
	before := holder()

	go leader.Stop()
	testenv.Eventually(t, func() error {
		if body, _ := leader.Get("/readyz"); !strings.Contains(body, "draining") {
			return fmt.Errorf("/readyz says %q, want draining", body)
		}
		return nil
	})
	must(t, n.admits())
	leader.Stop()

	n.kubectl("delete", "mcpcatalog", "main")
	n.await("MCPTool", "report", "Ready=False/NoCatalog")
	if after := holder(); after == before || after == "" {
		t.Errorf("the lease went from %q to %q", before, after)
	}
}

func TestWithTheOperatorDown(t *testing.T) {
	replica := startOperator(t)
	n := newTenant(t)
	n.apply(credential("keys", "{ana: "+anasKey+"}"), keyedCatalog, tool("stays", ""), tool("goes", ""), tool("held, finalizers: [example.com/hold]", ""))
	main := startGateway(t).main(n).with(anasKey)
	main.awaitTools("stays", "goes", "held")
	replica.Stop()

	n.denied(tool("new", ""), "failed calling webhook")
	n.kubectl("delete", "mcptool", "goes", "held", "--wait=false")
	n.kubectl("patch", "mcptool", "held", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	main.awaitTools("stays")
	startGateway(t).main(n).with(anasKey).awaitCall("stays", "done")

	// With the webhook out of the way, the gateway still serves nothing that it would have denied.
	n.kubectl("delete", "validatingwebhookconfiguration", testenv.WebhookConfiguration)
	testenv.Eventually(t, n.admits)
	n.apply(toolWithInput("bad", mirrorsToken, ""), tool("new", ""))
	main.awaitTools("stays", "new")

	n.kubectl("delete", "secret", "keys")
	main.awaitCall("stays", "done")
	startOperator(t)
	main.awaitStatus(http.StatusUnauthorized)
}

func TestWithTheAPIServerDown(t *testing.T) {
	startOperator(t)
	n := newTenant(t)
	n.apply(credential("keys", "{ana: "+anasKey+"}"), tool("stays", ""), tool("goes", ""),
		strings.Replace(keyedCatalog, "apiKeys:", "serviceAccounts: {}, apiKeys:", 1))
	n.kubectl("create", "serviceaccount", "agent")
	token := strings.TrimSpace(n.kubectl("create", "token", "agent", "--audience=toolcat/"+n.name+"/main"))
	main := startGateway(t).main(n)
	main.with(anasKey).awaitTools("stays", "goes")

	must(t, env.StopAPIServer())
	restart := sync.OnceFunc(func() { must(t, env.StartAPIServer()) })
	defer restart()
	contains(t, main.with(anasKey).call("goes").String(), "done")
	if got := main.with(token).call("goes"); got.Status != http.StatusServiceUnavailable {
		t.Errorf("a token that cannot be checked gave %s, want 503", got)
	}

	restart()
	testenv.Eventually(t, n.admits)
	n.kubectl("delete", "mcptool", "goes")
	n.apply(tool("new", ""))
	main.with(token).awaitTools("stays", "new")
	n.await("MCPTool", "new", "Ready=True/Ready")
}
