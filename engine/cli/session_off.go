package cli

import "github.com/spf13/cobra"

func sessionOffCommand(term *terminal) *cobra.Command {
	var flags sessionFlags
	cmd := &cobra.Command{
		Use:   "off",
		Short: "Note that the instructions no longer apply",
		Args:  cobra.NoArgs,
		RunE: failingWithTwo(func(cmd *cobra.Command, _ []string) error {
			conversation, err := flags.open(cmd, false)
			if err != nil {
				return err
			}
			view, err := conversation.Off(cmd.Context())
			if err != nil {
				return err
			}
			return term.printJSON(view)
		}),
	}
	flags.addTo(cmd)
	return cmd
}
