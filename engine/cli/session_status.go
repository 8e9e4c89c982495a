package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func sessionStatusCommand(term *terminal) *cobra.Command {
	var flags sessionFlags
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Print a conversation's receipt",
		Args:  cobra.NoArgs,
		RunE: failingWithTwo(func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("end-marker-seen") {
				return errors.New("only Claude Desktop's deliveries have an end marker; report it to the bundle's status tool")
			}
			conversation, err := flags.open(cmd, false)
			if err != nil {
				return err
			}
			view, err := conversation.Status()
			if err != nil {
				return err
			}
			return term.printJSON(view)
		}),
	}
	flags.addTo(cmd)
	cmd.Flags().String("end-marker-seen", "", "refused, with a pointer to the bundle's tool")
	_ = cmd.Flags().MarkHidden("end-marker-seen")
	return cmd
}
