package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/toolcat-dev/toolcat/internal/auth"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

// Options configure a Gateway.
type Options struct {
	// AdminListen and PeerListen may be empty, for no such port.
	Listen, AdminListen, PeerListen string
	// PodIP is where other replicas reach this one. It defaults to the host of PeerListen.
	PodIP                    string
	PublicURL                string
	TLSCertFile, TLSKeyFile  string
	TrustedProxies           []netip.Prefix
	DrainDelay, DrainTimeout time.Duration
	MaxRequests, MaxStreams  int64
	MaxBytes                 resource.QuantityValue
	Profiling                bool

	Egress egress.Policy
	// Cluster is nil where there is none to check ServiceAccount tokens.
	Cluster *auth.Cluster
	Audit   io.Writer
}

// DefaultOptions are those of a gateway that only this machine can reach.
func DefaultOptions() Options {
	return Options{
		Listen:       "127.0.0.1:8080",
		DrainTimeout: 65 * time.Second,
		MaxRequests:  4096,
		MaxStreams:   20000,
		MaxBytes:     resource.QuantityValue{Quantity: resource.MustParse("256Mi")},
	}
}

// AddFlags adds the flags that serve and gateway share, with the current values as their defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Listen, "listen", o.Listen, "the address of the MCP endpoint")
	flags.StringVar(&o.AdminListen, "admin-listen", o.AdminListen, "the address of /healthz, /readyz and /metrics")
	flags.BoolVar(&o.Profiling, "profiling", false, "serve Go's profiles at /debug/pprof/ on --admin-listen")
	flags.StringVar(&o.PublicURL, "public-url", "", "the scheme and host at which clients reach the gateway, for OAuth metadata (default: each request's own)")
	flags.StringVar(&o.TLSCertFile, "tls-cert-file", "", "serve HTTPS with this certificate, reloaded when it changes")
	flags.StringVar(&o.TLSKeyFile, "tls-key-file", "", "the key of --tls-cert-file")
	flags.Func("trusted-proxies", "`CIDRs`, separated by commas, whose X-Forwarded-For header tells a client's address", o.addTrustedProxies)
	flags.DurationVar(&o.DrainDelay, "drain-delay", o.DrainDelay, "how long to go on taking requests after SIGTERM, while the endpoint is removed")
	flags.DurationVar(&o.DrainTimeout, "drain-timeout", o.DrainTimeout, "how long to wait after that for calls in flight")
	flags.Int64Var(&o.MaxRequests, "max-concurrent-requests", o.MaxRequests, "requests in flight; a namespace can hold half of what is free")
	flags.Int64Var(&o.MaxStreams, "max-streams", o.MaxStreams, "open subscriptions; a namespace can hold half of what is free")
	flags.Var(&o.MaxBytes, "max-bytes-in-flight", "bytes of requests and results being handled; a namespace can hold half of what is free")
}

func (o *Options) addTrustedProxies(list string) error {
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		prefix, err := netip.ParsePrefix(entry)
		if err != nil {
			return err
		}
		o.TrustedProxies = append(o.TrustedProxies, prefix)
	}
	return nil
}

func (o *Options) validate() error {
	if (o.TLSCertFile == "") != (o.TLSKeyFile == "") {
		return errors.New("--tls-cert-file and --tls-key-file go together")
	}
	if o.Profiling && o.AdminListen == "" {
		return errors.New("--profiling needs --admin-listen")
	}
	if min(o.MaxRequests, o.MaxStreams, o.MaxBytes.Value()) < 2 {
		return errors.New("--max-concurrent-requests, --max-streams and --max-bytes-in-flight must be at least 2")
	}
	public, err := url.Parse(o.PublicURL)
	if o.PublicURL != "" && (err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" || public.RawQuery != "" || public.Fragment != "") {
		return fmt.Errorf("--public-url %q must be a URL such as https://mcp.example.com", o.PublicURL)
	}
	return nil
}
