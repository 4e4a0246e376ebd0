// Package gatewaytest runs real gateways over manifests, on loopback, for tests.
package gatewaytest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/gateway"
	"github.com/toolcat-dev/toolcat/internal/manifest"
)

// Option changes how a replica runs.
type Option func(*gateway.Options, *catalog.Options)

// Replica is a running gateway.
type Replica struct {
	Gateway *gateway.Gateway

	t       testing.TB
	catalog catalog.Options
	audit   lockedBuffer
	stop    func()
}

// Start runs one gateway until the test ends.
func Start(t testing.TB, manifests string, options ...Option) *Replica {
	t.Helper()
	return StartReplicas(t, 1, manifests, options...)[0]
}

// StartReplicas runs gateways that share a key and know each other.
func StartReplicas(t testing.TB, count int, manifests string, options ...Option) []*Replica {
	t.Helper()
	var replicas []*Replica
	var addresses []string
	for range count {
		replica := start(t, options)
		replica.Apply(manifests)
		replicas, addresses = append(replicas, replica), append(addresses, replica.Gateway.PeerAddress())
	}
	for _, replica := range replicas {
		replica.Gateway.SetPeerAddresses(addresses)
	}
	return replicas
}

func start(t testing.TB, options []Option) *Replica {
	t.Helper()
	r := &Replica{t: t, catalog: catalog.Options{Standalone: true, Egress: egress.AllowLocal()}}
	settings := gateway.DefaultOptions()
	settings.Listen, settings.AdminListen, settings.PeerListen = "127.0.0.1:0", "127.0.0.1:0", "127.0.0.1:0"
	settings.Audit, settings.DrainTimeout = &r.audit, time.Second
	for _, option := range options {
		option(&settings, &r.catalog)
	}
	settings.Egress = r.catalog.Egress

	ctx, cancel := context.WithCancel(context.Background())
	var err error
	if r.Gateway, err = gateway.New(ctx, settings); err != nil {
		t.Fatal(err)
	}
	r.Gateway.SetKey([]byte("the key of every replica in a test"))
	stopped := make(chan error, 1)
	go func() { stopped <- r.Gateway.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-stopped; err != nil {
			t.Errorf("the gateway failed: %v", err)
		}
	})
	t.Cleanup(r.stop)
	return r
}

// URL returns a catalog's endpoint.
func (r *Replica) URL(namespace, name string) string {
	return r.Gateway.URL() + "/mcp/" + namespace + "/" + name
}

// Apply replaces all that this replica serves. Manifests that the CRDs refuse fail the test.
func (r *Replica) Apply(manifests string) {
	r.t.Helper()
	documents, err := manifest.Read("manifests.yaml", strings.NewReader(manifests))
	if err != nil {
		r.t.Fatal(err)
	}
	for _, document := range documents {
		for _, finding := range document.Findings {
			if !finding.Warning {
				r.t.Fatalf("%s %s: %s", document.Kind, document.Name, finding)
			}
		}
	}
	r.Gateway.Publish(manifest.Snapshot(documents, r.catalog))
}

// Stop drains the replica, as SIGTERM does, and waits for it.
func (r *Replica) Stop() { r.stop() }

// Audit returns the audit records so far, one on each line, after giving the latest time to be written.
func (r *Replica) Audit() string {
	for seen := -1; ; time.Sleep(150 * time.Millisecond) {
		text := r.audit.String()
		if len(text) == seen {
			return text
		}
		seen = len(text)
	}
}

// Metrics returns the text of /metrics.
func (r *Replica) Metrics() string {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, r.Gateway.AdminURL()+"/metrics", nil)
	if err != nil {
		r.t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		r.t.Fatal(err)
	}
	return string(text)
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
