package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/receipt"
)

func sessionStatusCommand(term *terminal) *cobra.Command {
	var flags sessionFlags
	var marker string
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Print a conversation's receipt, or confirm the end of a delivery",
		Args:  cobra.NoArgs,
		RunE: failingWithTwo(func(cmd *cobra.Command, _ []string) error {
			conversation, err := flags.open(cmd, false)
			if err != nil {
				return err
			}
			confirming := cmd.Flags().Changed("end-marker-seen")
			var view receipt.View
			if confirming {
				view, err = conversation.Confirm(cmd.Context(), marker)
			} else {
				view, err = conversation.Status()
			}
			if err != nil {
				return err
			}
			if confirming && receipt.RunningHost() != "" && !term.json {
				// A model has no use for the history.
				return printLine(term.stdout, map[string]bool{"latest_end_confirmed": view.LatestEndConfirmed})
			}
			return term.printJSON(view)
		}),
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&marker, "end-marker-seen", "", "record that the newest delivery was read to this `MARKER`, which came with its last page")
	return cmd
}
