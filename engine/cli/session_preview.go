package cli

import "github.com/spf13/cobra"

func sessionPreviewCommand(term *terminal) *cobra.Command {
	var flags selectionFlags
	cmd := &cobra.Command{
		Use:   "preview",
		Short: "Say what use would deliver, and write nothing",
		Args:  cobra.NoArgs,
		RunE: failingWithTwo(func(cmd *cobra.Command, _ []string) error {
			conversation, request, err := flags.openWithRequest(cmd, true)
			if err != nil {
				return err
			}
			preview, err := conversation.Preview(request)
			if err != nil {
				return err
			}
			return term.printJSON(preview)
		}),
	}
	flags.addTo(cmd)
	return cmd
}
