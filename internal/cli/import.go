package cli

import "github.com/spf13/cobra"

func newImportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import",
		Short: "Write manifests for an MCP server or an HTTP API",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	command.AddCommand(newImportMCPCommand(), newImportOpenAPICommand())
	return command
}
