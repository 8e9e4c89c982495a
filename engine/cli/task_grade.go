package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/task"
)

func taskGradeCommand(term *terminal) *cobra.Command {
	var name, home string
	cmd := &cobra.Command{
		Use:   "grade BUNDLE --task NAME --home DIR",
		Short: "Score a home folder against a task of a built bundle",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			built, err := agentenv.OpenTask(args[0], name)
			if err != nil {
				return err
			}
			bundle, err := app.LoadBundle(args[0])
			if err != nil {
				return err
			}
			files, err := built.Files(home, bundle.Paths)
			if err != nil {
				return err
			}
			return printGrade(term, built.Grade(files))
		},
	}
	cmd.Flags().StringVar(&name, "task", "", "grade the task `NAME` (default: the bundle's only one)")
	cmd.Flags().StringVar(&home, "home", "", "the folder `DIR` stands for the home")
	_ = cmd.MarkFlagRequired("home")
	return cmd
}

// printGrade fails the command below full marks.
func printGrade(term *terminal, grade task.Grade) error {
	err := term.result(grade, func() {
		passed := 0
		for _, c := range grade.Checks {
			if c.Verdict == check.Pass {
				passed++
				term.linef("%-9s  %s  %s: %s", c.Verdict, c.ID, c.File, c.Expected)
			} else {
				term.linef("%-9s  %s  %s: expected %s; saw %s", c.Verdict, c.ID, c.File, c.Expected, c.Saw)
			}
		}
		term.linef("%s scores %d: %d of %d checks pass", grade.Task, grade.Score, passed, len(grade.Checks))
	})
	if err == nil && grade.Score < 1 {
		return errReported
	}
	return err
}
