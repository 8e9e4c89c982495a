package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
)

func skillStatusCommand(term *terminal) *cobra.Command {
	var flags hostFlags
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Check one registration, or list those of every host",
		Args:  cobra.MaximumNArgs(1),
		RunE: failingWithTwo(func(cmd *cobra.Command, args []string) error {
			dir, hosts, err := flags.resolve()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				if !cmd.Flags().Changed("host") {
					hosts = register.Hosts
				}
				statuses, err := register.List(dir, hosts)
				if err != nil {
					return err
				}
				return printSkills(term, statuses, true)
			}
			registries, err := flags.registries()
			if err != nil {
				return err
			}
			statuses := make([]register.Status, len(registries))
			for i, skills := range registries {
				if statuses[i], err = skills.Status(args[0]); err != nil {
					return err
				}
			}
			if !statuses[0].Registered {
				flags.noteOtherHost(cmd, term, args[0])
			}
			return printSkills(term, statuses, false)
		}),
	}
	flags.addTo(cmd, skillHosts)
	return cmd
}
