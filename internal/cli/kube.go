package cli

import (
	"fmt"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeFlags are kubectl's flags for choosing a cluster and a namespace.
type kubeFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

func (k *kubeFlags) addClusterFlags(flags *pflag.FlagSet) {
	flags.StringVar(&k.kubeconfig, "kubeconfig", "", "path to the kubeconfig file")
	flags.StringVar(&k.overrides.CurrentContext, "context", "", "the kubeconfig context to use")
}

func (k *kubeFlags) addFlags(flags *pflag.FlagSet) {
	k.addClusterFlags(flags)
	flags.StringVarP(&k.overrides.Context.Namespace, "namespace", "n", "", "the namespace; defaults to the context's")
}

// load finds the cluster and the namespace as kubectl does, inside a pod too.
func (k *kubeFlags) load() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = k.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &k.overrides)
	if config, err = loader.ClientConfig(); err != nil {
		return nil, "", fmt.Errorf("finding the cluster: %w", err)
	}
	config.QPS = -1 // The API server's priority and fairness does the limiting.
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}
