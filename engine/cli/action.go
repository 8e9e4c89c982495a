package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/worker"
)

func actionCommand(term *terminal) *cobra.Command {
	var persistent bool
	cmd := &cobra.Command{
		Use:    "action @PARAMS",
		Short:  "Run actions for Bazel",
		Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if persistent {
				return worker.Serve(cmd.Context(), term.stdin, term.stdout, runWorkRequest)
			}
			if len(args) != 1 {
				return usagef("action takes one param file")
			}
			params, err := os.ReadFile(strings.TrimPrefix(args[0], "@"))
			if err != nil {
				return err
			}
			lines := strings.FieldsFunc(string(params), func(r rune) bool { return r == '\n' || r == '\r' })
			return runAction(cmd.Context(), term, lines, "")
		},
	}
	cmd.Flags().BoolVar(&persistent, "persistent_worker", false, "serve work requests on standard input")
	return cmd
}

func runWorkRequest(ctx context.Context, arguments []string, dir string) (string, bool) {
	var output strings.Builder
	term := &terminal{stdout: &output, stderr: &output}
	err := runAction(ctx, term, arguments, dir)
	if err != nil {
		term.fail(err)
	}
	return output.String(), err == nil
}

func runAction(ctx context.Context, term *terminal, lines []string, root string) error {
	request, err := action.Parse(lines, root)
	if err != nil {
		return err
	}
	// Bazel removes the outputs of a failed action itself, so they are written in place.
	_, err = builders.Run(ctx, request, request.Outputs)
	term.warnAbout(request.Label, request.Findings.Warnings())
	return err
}
