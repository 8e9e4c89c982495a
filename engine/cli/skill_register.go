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
		Short: "Install a skill or a set of skills for this user, or update it",
		Args:  cobra.ExactArgs(1),
		RunE: failingWithTwo(func(cmd *cobra.Command, args []string) error {
			registries, err := flags.registries()
			if err != nil {
				return err
			}
			if options.Engine, err = os.Executable(); err != nil {
				return err
			}
			options.Findings = term.findings
			source, err := register.Load(cmd.Context(), args[0], term.findings)
			if err != nil {
				return err
			}
			results, err := register.Register(cmd.Context(), registries, source, options)
			if err != nil {
				return err
			}
			for _, result := range results {
				for _, problem := range result.NeedsAction {
					term.findings.Add(finding.SkillNeedsAction, "%s", problem)
				}
				if options.Refresh && !result.Registered {
					flags.noteOtherHost(cmd, term, result.Name)
				}
			}
			return printSkills(term, results, source.IsSet)
		}),
	}
	flags.addTo(cmd, skillHosts)
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would change, and write nothing")
	cmd.Flags().BoolVar(&options.Refresh, "refresh", false, "update an existing registration, and never create one")
	return cmd
}
