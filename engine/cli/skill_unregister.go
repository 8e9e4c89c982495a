package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/register"
)

func skillUnregisterCommand(term *terminal) *cobra.Command {
	var flags hostFlags
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "unregister NAME...",
		Short: "Remove the links that register made",
		Args:  cobra.MinimumNArgs(1),
		RunE: failingWithTwo(func(cmd *cobra.Command, args []string) error {
			registries, err := flags.registries()
			if err != nil {
				return err
			}
			// A dry run comes first, so that a refusal leaves every link in place.
			results, err := unregisterAll(cmd, registries, args, true)
			if err == nil && !dryRun {
				results, err = unregisterAll(cmd, registries, args, false)
			}
			if err != nil {
				return err
			}
			for _, result := range results {
				if !result.Changed {
					flags.noteOtherHost(cmd, term, result.Name)
				}
			}
			return printSkills(term, results, false)
		}),
	}
	flags.addTo(cmd, skillHosts)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would change, and write nothing")
	return cmd
}

func unregisterAll(cmd *cobra.Command, registries []*register.Registry, names []string, dryRun bool) ([]*register.Removal, error) {
	var results []*register.Removal
	for _, skills := range registries {
		for _, name := range names {
			result, err := skills.Unregister(cmd.Context(), name, dryRun)
			if err != nil {
				return nil, err
			}
			results = append(results, result)
		}
	}
	return results, nil
}
