package cli

import "github.com/spf13/cobra"

func verbs() []*cobra.Command {
	return []*cobra.Command{
		newLintCommand(),
		newExplainCommand(),
		newOperatorCommand(),
		newGatewayCommand(),
		newServeCommand(),
	}
}
