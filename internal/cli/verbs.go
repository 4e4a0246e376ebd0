package cli

import "github.com/spf13/cobra"

func verbs() []*cobra.Command {
	return []*cobra.Command{
		newLintCommand(),
		newImportCommand(),
		newExplainCommand(),
		newOperatorCommand(),
		newGatewayCommand(),
		newServeCommand(),
	}
}
