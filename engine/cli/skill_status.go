package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
)

func skillStatusCommand(term *terminal) *cobra.Command {
	var flags hostFlags
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Check one registration, or list those of every host",
		Args:  cobra.MaximumNArgs(1),
		RunE: failingWithTwo(func(cmd *cobra.Command, args []string) error {
			dir, chosen, err := flags.resolve()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				hosts := register.Hosts
				if cmd.Flags().Changed("host") {
					hosts = []agent.Host{chosen}
				}
				statuses, err := register.List(dir, hosts)
				if err != nil {
					return err
				}
				return term.printJSON(map[string]any{"skills": statuses})
			}
			skills, err := register.Open(dir, chosen)
			if err != nil {
				return err
			}
			status, err := skills.Status(args[0])
			if err != nil {
				return err
			}
			if !status.Registered {
				flags.noteOtherHost(cmd, term, args[0])
			}
			return term.printJSON(status)
		}),
	}
	flags.addTo(cmd, skillHosts)
	return cmd
}
