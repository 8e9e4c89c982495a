package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/author/tryout"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/testrun"
)

// This file cannot be called task_test.go, which Go would take for a test.

func taskTestCommand(term *terminal) *cobra.Command {
	options := tryout.TestOptions{ScriptOutput: term.stderr}
	cmd := &cobra.Command{
		Use:   "test BUNDLE [TASK SCRIPT]...",
		Short: "Test a bundle in the installed application, as a desktop_test does",
		Long: `Run a bundle's application on a virtual display. It must become ready on the seed,
and score 0 when left idle. Each script must score 1 for its task, and do so
again after a reset.`,
		Example: "  agentpack task test agentpack-bin/envs/mousepad add-milk envs/mousepad/scripts/add-milk.sh",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args)%2 == 0 {
				return usagef("%q has no partner; after the bundle, give each task's name and then its script", args[len(args)-1])
			}
			for pair := range slices.Chunk(args[1:], 2) {
				options.Scripts = append(options.Scripts, tryout.TaskScript{Task: pair[0], File: pair[1]})
			}
			options.Screenshots = cmp.Or(options.Screenshots, os.Getenv(testrun.OutputsVariable))
			passed := []string{}
			options.Bundle, options.Findings = args[0], term.findings
			options.Passed = func(step string) {
				if passed = append(passed, step); !term.json {
					term.linef("ok  %s", step)
				}
			}
			ctx, stop := untilHangUp(cmd.Context())
			defer stop()
			err := tryout.Test(ctx, options)
			if err != nil && ctx.Err() != nil {
				// Main says only "interrupted", and the screenshot's place would be lost.
				term.fail(err)
			}
			return cmp.Or(err, term.result(map[string]any{"passed": err == nil && !term.findings.Failed(), "steps": passed}, func() {}))
		},
	}
	cmd.Flags().StringVar(&options.Screenshots, "screenshots", "", "keep screenshots of failures in `DIR` (default: the test's outputs, else a temporary folder)")
	return cmd
}
