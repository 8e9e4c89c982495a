package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

func skillCollectCommand(term *terminal) *cobra.Command {
	var stateDir string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Remove the copies of skills and engines that no registration uses",
		Args:  cobra.NoArgs,
		RunE: failingWithTwo(func(cmd *cobra.Command, _ []string) error {
			dir, err := statedir.Find(stateDir)
			if err != nil {
				return err
			}
			result, err := register.Collect(cmd.Context(), dir, dryRun)
			if err != nil {
				return err
			}
			for _, problem := range result.NeedsAction {
				term.findings.Add(finding.SkillNeedsAction, "%s", problem)
			}
			return term.printJSON(result)
		}),
	}
	addStateDir(cmd, &stateDir)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be removed, and remove nothing")
	return cmd
}
