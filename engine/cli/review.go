package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/review/job"
	"github.com/agentpack/rules_agentpack/engine/internal/review/pages"
)

func reviewCommand(term *terminal) *cobra.Command {
	var options pages.Options
	var jobFolder string
	cmd := &cobra.Command{
		Use:   "review BUNDLE_OR_DATASET [--job DIR] --out DIR",
		Short: "Write static pages that show the tasks, and what the grader saw in a Harbor job",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if jobFolder != "" {
				if options.Trials, err = job.Read(jobFolder); err != nil {
					return err
				}
			}
			status := &progress{stop: func() {}}
			options.Artifact = args[0]
			options.Begin = func(total int) { status = startProgress(term.stderr, total) }
			options.Done = func(name string) {
				status.begin(name)
				status.finish()
			}
			summary, err := pages.Write(cmd.Context(), options)
			if status.stop(); err != nil {
				return err
			}
			if summary.Private {
				term.notef("These pages are private, so only you can read them. Do not publish them.")
			}
			return term.result(summary, func() { term.linef("%s", summary.Index) })
		},
	}
	cmd.Flags().StringVar(&jobFolder, "job", "", "add the rollouts of the Harbor job in `DIR`")
	cmd.Flags().StringVar(&options.Out, "out", "", "write the pages to `DIR`, which is new or holds an earlier review")
	_ = cmd.MarkFlagRequired("out") // The flag exists.
	return cmd
}
