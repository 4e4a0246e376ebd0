package cli

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolcat-dev/toolcat/internal/catalog"
	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/gateway"
	"github.com/toolcat-dev/toolcat/internal/manifest"
)

func newServeCommand() *cobra.Command {
	var paths []string
	options, rules := gateway.DefaultOptions(), catalog.Options{Standalone: true, Egress: egress.AllowLocal()}
	options.DrainTimeout = 10 * time.Second
	cmd := &cobra.Command{
		Use:   "serve -f PATH",
		Short: "Serve manifest files, with no cluster",
		Long: `Serve the catalogs in manifest files, with the same checks as in a cluster, and reload them when they change.
Backends may be local. Secrets come from the same files. Audit records go to standard output.`,
		Example: `  # Serve a folder; a catalog "main" without a namespace is at http://127.0.0.1:8080/mcp/default/main
  toolcat serve -f manifests/`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Egress = rules.Egress
			return runGateway(cmd, options, func(ctx context.Context, served *gateway.Gateway) error {
				served.SetKey([]byte(rand.Text()))
				announced := map[string]bool{}
				return manifest.Watch(ctx, paths, rules, slog.Default(), func(snapshot *catalog.Snapshot) {
					served.Publish(snapshot)
					announced = announce(served.URL(), snapshot, announced)
				})
			})
		},
	}
	cmd.Flags().StringArrayVarP(&paths, "filename", "f", nil, "a manifest file, or a folder of them; may be repeated")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	options.AddFlags(cmd.Flags())
	rules.AddFlags(cmd.Flags())
	return cmd
}

// announce logs the URL of each catalog that was not served before, and returns those that are now.
func announce(base string, snapshot *catalog.Snapshot, before map[string]bool) map[string]bool {
	now := map[string]bool{}
	for served := range snapshot.Catalogs() {
		url := base + "/mcp/" + served.Namespace + "/" + served.Name
		if now[url] = true; !before[url] {
			slog.Info("serving", "url", url)
		}
	}
	if len(now) == 0 {
		slog.Warn("nothing is served: the manifests hold no accepted MCPCatalog")
	}
	return now
}
