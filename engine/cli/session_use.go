package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/receipt"
)

func sessionUseCommand(term *terminal) *cobra.Command {
	var flags selectionFlags
	var expected string
	cmd := &cobra.Command{
		Use:   "use",
		Short: "Print the selected instructions, and keep a receipt",
		Args:  cobra.NoArgs,
		RunE: failingWithTwo(func(cmd *cobra.Command, _ []string) error {
			conversation, request, err := flags.openWithRequest(cmd)
			if err != nil {
				return err
			}
			var expectedRef *string
			if cmd.Flags().Changed("expected-content-ref") {
				expectedRef = &expected
			}
			outcome, err := conversation.Use(cmd.Context(), request, expectedRef)
			if err != nil {
				return err
			}
			return printOutcome(term, *outcome)
		}),
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&expected, "expected-content-ref", "", "fail unless the text has this `REF`, which preview gives")
	return cmd
}

// printOutcome gives a model the bare text, and the other fields on stderr.
func printOutcome(term *terminal, outcome receipt.Outcome) error {
	if term.json || outcome.InstructionText == "" {
		return term.printJSON(outcome)
	}
	if _, err := io.WriteString(term.stdout, outcome.InstructionText); err != nil {
		return err
	}
	outcome.InstructionText = ""
	return (&terminal{stdout: term.stderr}).printJSON(outcome)
}
