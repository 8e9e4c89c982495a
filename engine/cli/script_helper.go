package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
)

func scriptHelperCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:                x11.HelperCommand + " COMMAND [ARGUMENT]...",
		Short:              "Run a command of a --script",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return x11.Helper(cmd.Context(), args[0], args[1:], term.stdout, term.stderr)
		},
	}
}
