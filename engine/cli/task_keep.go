package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/harbor"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/review/job"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

func taskKeepCommand(term *terminal) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "keep DATASET TRIAL --out DIR",
		Short: "Keep what an agent left in a Harbor trial as a right or wrong case of its task",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if task.RoleOf(filepath.Base(out)) == "" {
				return usagef("--out %s does not say what the case is; name the folder right-*, wrong-*, alternative-* or repeat-*", out)
			}
			tasks, err := catalog.Open(args[0])
			if err != nil {
				return err
			}
			trials, err := job.Read(args[1])
			if err != nil {
				return err
			} else if len(trials) > 1 || !tasks.IsDataset {
				return usagef("name a dataset, and the folder of one of its trials, such as %s", trials[0].Folder)
			}
			graded, err := tasks.Task(trials[0].Task)
			if err != nil {
				return err
			}
			return harbor.WithSolution(graded, func(seed, _ *match.Home) error {
				return trials[0].WithHome(func(home *match.Home) error {
					files, left, err := job.CaseOf(graded, seed, home)
					if err != nil {
						return err
					} else if left != nil {
						return fmt.Errorf("the agent left %s, which is no file or folder, and a case cannot hold that", text.List(left))
					} else if files.Len() == 0 {
						return errors.New("the agent changed nothing that is graded, and the build tries the seed already")
					}
					if _, err := disk.Publish(cmd.Context(), tree.Artifact{Folder: files}, out, disk.Options{}); err != nil {
						return err
					}
					return term.result(map[string]any{"case": out, "files": files.Paths()}, func() { term.linef("%s holds %s", out, text.List(files.Paths())) })
				})
			})
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the case to the new folder `DIR`, such as cases/wrong-typo")
	_ = cmd.MarkFlagRequired("out") // The flag exists.
	return cmd
}
