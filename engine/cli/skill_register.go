package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
)

func skillRegisterCommand(term *terminal) *cobra.Command {
	var flags hostFlags
	var options register.Options
	cmd := &cobra.Command{
		Use:   "register PATH",
		Short: "Install a skill folder for this user, or update it",
		Args:  cobra.ExactArgs(1),
		RunE: failingWithTwo(func(cmd *cobra.Command, args []string) error {
			skills, err := flags.registry()
			if err != nil {
				return err
			}
			if options.Engine, err = os.Executable(); err != nil {
				return err
			}
			options.Findings = term.findings
			result, err := skills.Register(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			for _, problem := range result.NeedsAction {
				term.findings.Add(finding.SkillNeedsAction, "%s", problem)
			}
			if options.Refresh && !result.Registered {
				flags.noteOtherHost(cmd, term, result.Name)
			}
			return term.printJSON(result)
		}),
	}
	flags.addTo(cmd, skillHosts)
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would change, and write nothing")
	cmd.Flags().BoolVar(&options.Refresh, "refresh", false, "update an existing registration, and never create one")
	return cmd
}
