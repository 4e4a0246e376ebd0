// Package gateway runs the MCP endpoint as a process: its ports, its telemetry and its draining.
package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/mcpserve"
	"github.com/toolcat-dev/toolcat/internal/peers"
)

// Limits on slow or wasteful clients.
const (
	readHeaderTimeout = 10 * time.Second
	readTimeout       = 30 * time.Second
	// idleTimeout outlasts those of clients and load balancers, so that they close first and lose no request.
	idleTimeout    = 11 * time.Minute
	maxHeaderBytes = 64 << 10
)

// Gateway is one replica.
type Gateway struct {
	options      Options
	endpoint     *mcpserve.Server
	peers        *peers.Group
	certificates *certwatcher.CertWatcher
	stopTracing  func(context.Context) error
	// client, admin and peer are the ports; the last two may be nil.
	client, admin, peer net.Listener
	registry            *prometheus.Registry
}

// New opens the gateway's ports. It is ready once it has been given a key and a snapshot.
func New(ctx context.Context, options Options) (_ *Gateway, err error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	g := &Gateway{options: options, registry: prometheus.NewRegistry()}
	g.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if options.TLSCertFile != "" {
		if g.certificates, err = certwatcher.New(options.TLSCertFile, options.TLSKeyFile); err != nil {
			return nil, fmt.Errorf("loading the TLS certificate: %w", err)
		}
	}
	tracer, stopTracing, err := newTracer(ctx)
	if err != nil {
		return nil, fmt.Errorf("setting up traces: %w", err)
	}
	if err := g.listen(ctx); err != nil {
		return nil, err
	}

	guard := egress.NewGuard(options.Egress)
	address, _ := g.client.Addr().(*net.TCPAddr)
	g.stopTracing, g.peers = stopTracing, peers.New(g.PeerAddress())
	g.endpoint = mcpserve.New(mcpserve.Options{
		Guard:          guard,
		Authenticator:  auth.NewAuthenticator(guard, options.Cluster),
		Peers:          g.peers,
		PublicURL:      options.PublicURL,
		Loopback:       address.IP.IsLoopback(),
		TrustedProxies: options.TrustedProxies,
		Capacity:       mcpserve.Capacity{Requests: options.MaxRequests, Bytes: options.MaxBytes.Value(), Streams: options.MaxStreams},
		Audit:          options.Audit,
		Metrics:        g.registry,
		Tracer:         tracer,
	})
	return g, nil
}

func (g *Gateway) listen(ctx context.Context) (err error) {
	var opened []net.Listener
	open := func(address string) (listener net.Listener) {
		if address != "" && err == nil {
			if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err == nil {
				opened = append(opened, listener)
			}
		}
		return listener
	}
	g.client, g.admin, g.peer = open(cmp.Or(g.options.Listen, DefaultOptions().Listen)), open(g.options.AdminListen), open(g.options.PeerListen)
	if err != nil {
		for _, listener := range opened {
			_ = listener.Close()
		}
	}
	return err
}

// URL returns the scheme and the address of the MCP port.
func (g *Gateway) URL() string {
	if g.certificates != nil {
		return "https://" + g.client.Addr().String()
	}
	return "http://" + g.client.Addr().String()
}

// AdminURL returns those of the admin port, which must be open.
func (g *Gateway) AdminURL() string { return "http://" + g.admin.Addr().String() }

// PeerAddress returns where other replicas reach this one, or "".
func (g *Gateway) PeerAddress() string {
	if g.peer == nil {
		return ""
	}
	host, port, _ := net.SplitHostPort(g.peer.Addr().String())
	return net.JoinHostPort(cmp.Or(g.options.PodIP, host), port)
}

// Register adds a metric to those that the admin port serves.
func (g *Gateway) Register(metric prometheus.Collector) error { return g.registry.Register(metric) }

// Publish serves a snapshot.
func (g *Gateway) Publish(snapshot *catalog.Snapshot) { g.endpoint.Publish(snapshot) }

// SetKey sets the secret that the replicas share.
func (g *Gateway) SetKey(secret []byte) {
	if err := g.endpoint.SetKey(secret); err != nil {
		slog.Error("the replicas' key cannot be used", "error", err)
	}
}

// SetPeers names the ready replicas, which all have the same peer port.
func (g *Gateway) SetPeers(readyIPs []string) {
	_, port, err := net.SplitHostPort(g.PeerAddress())
	if err != nil {
		return // A replica without a peer port keeps all state itself.
	}
	addresses := make([]string, len(readyIPs))
	for i, ip := range readyIPs {
		addresses[i] = net.JoinHostPort(ip, port)
	}
	g.SetPeerAddresses(addresses)
}

// SetPeerAddresses names the ready replicas by their PeerAddress.
func (g *Gateway) SetPeerAddresses(addresses []string) { g.peers.SetMembers(addresses) }

// Run serves until the context ends, and then drains.
func (g *Gateway) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	serve := func(listener net.Listener, handler http.Handler, secure *tls.Config) *http.Server {
		server := &http.Server{
			Handler: handler, TLSConfig: secure, MaxHeaderBytes: maxHeaderBytes,
			ReadHeaderTimeout: readHeaderTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
			ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		}
		if listener != nil {
			group.Go(func() (err error) {
				if secure != nil {
					err = server.ServeTLS(listener, "", "")
				} else {
					err = server.Serve(listener)
				}
				if errors.Is(err, http.ErrServerClosed) {
					return nil
				}
				return err
			})
		}
		return server
	}

	var secure *tls.Config
	if g.certificates != nil {
		secure = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: g.certificates.GetCertificate}
		group.Go(func() error { return g.certificates.Start(ctx) })
	}
	client := serve(g.client, g.endpoint, secure)
	peer := serve(g.peer, http.HandlerFunc(g.endpoint.ServePeer), g.peers.TLS())
	admin := serve(g.admin, g.adminHandler(), nil)
	if g.admin != nil {
		slog.Info("gateway started", "listen", g.client.Addr().String(), "admin", g.admin.Addr().String())
	}
	group.Go(func() error {
		<-ctx.Done()
		defer admin.Close()
		return g.drain(context.WithoutCancel(ctx), client, peer)
	})
	return group.Wait()
}

// drain outlasts the removal of this replica from its Service, and then the calls in flight. The peer port
// stays open to the last, for the replies that those calls wait for.
func (g *Gateway) drain(ctx context.Context, client, peer *http.Server) error {
	g.endpoint.Drain()
	time.Sleep(g.options.DrainDelay)
	g.endpoint.EndStreams()

	calls, cancel := context.WithTimeout(ctx, g.options.DrainTimeout)
	defer cancel()
	if errors.Join(client.Shutdown(calls), g.endpoint.AwaitIdle(calls), peer.Shutdown(calls)) != nil {
		slog.Warn("requests were still in flight at the end of --drain-timeout, and were cut off")
		_, _ = client.Close(), peer.Close()
	}
	g.endpoint.Close()
	g.peers.Close()

	flushing, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if err := g.stopTracing(flushing); err != nil {
		slog.Warn("the last traces were not sent", "error", err)
	}
	return nil
}

func (g *Gateway) adminHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(g.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !g.endpoint.Ready() {
			http.Error(w, "loading or draining", http.StatusServiceUnavailable)
		}
	})
	if g.options.Profiling {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	}
	return mux
}
