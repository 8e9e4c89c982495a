package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/command"
)

func graderCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:                "grader COMMAND [ARGUMENT]...",
		Short:              "Grade for a verify.py or the Python package",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if status, err := command.Run(cmd.Context(), args, term.stdin, term.stdout); status != 0 {
				return &exitError{status: status, err: err}
			}
			return nil
		},
	}
}
