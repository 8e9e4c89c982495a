package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
)

func init() { addCommand("", actionCommand) }

func actionCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:    "action @PARAMS",
		Short:  "Run one action for Bazel",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			params, err := os.ReadFile(strings.TrimPrefix(args[0], "@"))
			if err != nil {
				return err
			}
			return runAction(cmd.Context(), term, strings.Split(strings.TrimSuffix(string(params), "\n"), "\n"), "")
		},
	}
}

func runAction(ctx context.Context, term *terminal, lines []string, root string) error {
	request, err := action.Parse(lines, root)
	if err != nil {
		return err
	}
	warnings, err := action.RunInPlace(ctx, request)
	term.warn(warnings...)
	return err
}
