// Package cluster keeps a catalog store equal to what the API server holds.
package cluster

import (
	"errors"
	"slices"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Options say where toolcat is installed. The operator and the gateway must be given the same.
type Options struct {
	SystemNamespace string
	// WatchNamespaces limits toolcat to these namespaces. Empty means all.
	WatchNamespaces []string
	// GatewayService selects the gateway's replicas. Empty means that there is only one.
	GatewayService string
	KeySecret      string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.SystemNamespace, "system-namespace", "toolcat-system", "the namespace that toolcat is installed in")
	flags.StringSliceVar(&o.WatchNamespaces, "watch-namespaces", nil, "the only namespaces to serve; defaults to all")
	flags.StringVar(&o.GatewayService, "gateway-service", "toolcat-gateway", `the Service of the gateway's replicas; "" for a single one`)
	flags.StringVar(&o.KeySecret, "key-secret", "toolcat-key", "the Secret with the key that the gateway's replicas share")
}

// Validate refuses the empty names that the API server would read as "all".
func (o *Options) Validate() error {
	if o.SystemNamespace == "" || o.KeySecret == "" || slices.Contains(o.WatchNamespaces, "") {
		return errors.New("--system-namespace, --key-secret and each name in --watch-namespaces must not be empty")
	}
	return nil
}

// Namespaces returns each watched namespace once, or the one name that stands for all of them.
func (o *Options) Namespaces() []string {
	if len(o.WatchNamespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return slices.Compact(slices.Sorted(slices.Values(o.WatchNamespaces)))
}
