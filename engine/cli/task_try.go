package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/author/tryout"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
)

func taskTryCommand(term *terminal) *cobra.Command {
	options := tryout.Options{ScriptOutput: term.stderr, Notef: term.notef}
	options.Opened = func(prompt string, desktop *x11.Desktop) {
		term.notef("%s", prompt)
		if options.Script == "" {
			term.notef("\nClose the application's window when you are done.")
			noteHeadless(term, desktop.Display, desktop.Authority)
		}
	}
	cmd := &cobra.Command{
		Use:   "try BUNDLE [--task NAME]",
		Short: "Do a task yourself, in the installed application on a copy of the seed, and get its grade",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Limit <= 0 {
				return usagef("--max-duration must be above zero")
			}
			options.Bundle, options.Findings = args[0], term.findings
			ctx, stop := untilHangUp(cmd.Context())
			defer stop()
			grade, err := tryout.Try(ctx, options)
			if err != nil {
				return err
			}
			return printGrade(term, grade)
		},
	}
	cmd.Flags().StringVar(&options.Task, "task", "", "do the task `NAME` (default: the only one)")
	cmd.Flags().StringVar(&options.Answer, "answer", "", "grade `TEXT` as your answer (default: the script's last line that starts with ANSWER:)")
	addDesktopFlags(cmd, &options.Headless, &options.Script, &options.Limit)
	return cmd
}
