package catalog

import (
	"errors"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

const defaultNamespaceBudget = 64 << 20

// Options are the administrator's settings. Every process that judges objects must have the same.
type Options struct {
	Contract               contract.Options
	Egress                 egress.Policy
	TokenExchangeEndpoints []string
	// NamespaceBudget is the bytes of spec that one namespace may have; 0 is no limit.
	NamespaceBudget int64
	// Standalone is for files with no cluster behind them: Services and Namespaces need not be among them.
	Standalone bool
}

// AddFlags binds the options to flags, and gives them their defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.NamespaceBudget = defaultNamespaceBudget
	flags.Var(&o.Egress, "allow-egress",
		`loopback, link-local or private addresses and CIDRs that a url may reach; "issuer=" before one opens it for OIDC issuers alone`)
	flags.StringSliceVar(&o.TokenExchangeEndpoints, "token-exchange-endpoints", nil,
		"the token endpoints that may be handed a caller's token")
	o.Contract.AddFlags(flags)
	flags.Var((*byteCount)(&o.NamespaceBudget), "namespace-budget", "the bytes of spec that each namespace may have; 0 for no limit")
}

// byteCount is a flag that takes a Kubernetes quantity, such as 64Mi.
type byteCount int64

func (b byteCount) String() string { return resource.NewQuantity(int64(b), resource.BinarySI).String() }

func (byteCount) Type() string { return "quantity" }

func (b *byteCount) Set(text string) error {
	quantity, err := resource.ParseQuantity(text)
	if err != nil || quantity.Sign() < 0 {
		return errors.New("write a number of bytes, such as 64Mi")
	}
	*b = byteCount(quantity.Value())
	return nil
}
