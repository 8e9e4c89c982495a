package cli

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/receipt"
)

func sessionUseCommand(term *terminal) *cobra.Command {
	var flags selectionFlags
	var expected string
	var options receipt.UseOptions
	cmd := &cobra.Command{
		Use:   "use",
		Short: "Print the selected instructions, and keep a receipt",
		Args:  cobra.NoArgs,
		RunE: failingWithTwo(func(cmd *cobra.Command, _ []string) error {
			askedForPage := options.Page != ""
			// A host would cut a long text, so a model gets pages even if it did not ask for them.
			if !askedForPage && !term.json && receipt.RunningHost() != "" {
				options.Page = receipt.FirstPage
			}
			conversation, request, err := flags.openWithRequest(cmd, options.Page == "" || options.Page == receipt.FirstPage)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("expected-content-ref") {
				options.ExpectedRef = &expected
			}
			outcome, err := conversation.Use(cmd.Context(), request, options)
			if err != nil {
				return err
			}
			switch {
			case term.json || outcome.InstructionText == "":
				return term.printJSON(outcome)
			case askedForPage || outcome.Pages > 1:
				return printPage(term.stdout, outcome)
			}
			return printWhole(term, *outcome, options.Page != "")
		}),
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&expected, "expected-content-ref", "", "fail unless the text has this `REF`, which preview gives")
	cmd.Flags().StringVar(&options.Page, "page", "", "print one `PAGE`: 1, or the next_page of the one before (default: 1 inside a host, else the whole text)")
	return cmd
}

// printPage writes a page and its brief to one stream. Codex reads a command's two streams
// apart, and would at times put a line of stderr in the middle of the text.
func printPage(out io.Writer, outcome *receipt.Outcome) error {
	if _, err := io.WriteString(out, strings.TrimSuffix(outcome.InstructionText, "\n")+"\n"); err != nil {
		return err
	}
	return printLine(out, outcome.Brief())
}

// printWhole keeps stdout for the bare text, and gives the other fields on stderr.
func printWhole(term *terminal, outcome receipt.Outcome, brief bool) error {
	if _, err := io.WriteString(term.stdout, outcome.InstructionText); err != nil {
		return err
	}
	if brief {
		return printLine(term.stderr, outcome.Brief())
	}
	outcome.InstructionText = ""
	return (&terminal{stdout: term.stderr}).printJSON(outcome)
}

// printLine prints JSON on one line, which takes the least of a model's context.
func printLine(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
