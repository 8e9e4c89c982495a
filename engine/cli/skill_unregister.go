package cli

import "github.com/spf13/cobra"

func skillUnregisterCommand(term *terminal) *cobra.Command {
	var flags hostFlags
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "unregister NAME",
		Short: "Remove the link that register made",
		Args:  cobra.ExactArgs(1),
		RunE: failingWithTwo(func(cmd *cobra.Command, args []string) error {
			skills, err := flags.registry()
			if err != nil {
				return err
			}
			result, err := skills.Unregister(cmd.Context(), args[0], dryRun)
			if err != nil {
				return err
			}
			if !result.Changed {
				flags.noteOtherHost(cmd, term, args[0])
			}
			return term.printJSON(result)
		}),
	}
	flags.addTo(cmd, skillHosts)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would change, and write nothing")
	return cmd
}
