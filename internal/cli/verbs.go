package cli

import "github.com/spf13/cobra"

func verbs() []*cobra.Command {
	return []*cobra.Command{
		newLintCommand(),
		newCheckCommand(),
		newImportCommand(),
		newDiffCommand(),
		newApproveCommand(),
		newExplainCommand(),
		newOperatorCommand(),
		newGatewayCommand(),
		newServeCommand(),
	}
}
