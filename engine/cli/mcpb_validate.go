package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
)

func mcpbValidateCommand(term *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate MANIFEST|DIR|BUNDLE",
		Short: "Check a manifest, or everything about a packed bundle",
		Long: "Check a manifest and its icon, or everything about a packed bundle.\n" +
			"To hold a folder's files to its manifest too, use `agentpack mcpb pack --dry-run`.",
		Args: cobra.ExactArgs(1),
	}
	var allowSecrets []string
	addAllowSecrets(cmd, &allowSecrets)
	budget := addSizeBudget(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := mcpb.Validate(cmd.Context(), args[0], allowSecrets, int64(*budget), term.findings); err != nil {
			return explainBudget(err)
		}
		return term.result(map[string]any{"path": args[0], "warnings": term.findings.Warnings()}, func() {
			term.linef("%s is valid", args[0])
		})
	}
	return cmd
}
