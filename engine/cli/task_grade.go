package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/harbor"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

func taskGradeCommand(term *terminal) *cobra.Command {
	var name, home, cases, answer, job string
	cmd := &cobra.Command{
		Use:   "grade BUNDLE_OR_DATASET [--task NAME] (--home PATH | --cases DIR | --job DIR)",
		Short: "Score a home, a folder of cases or a Harbor job against the tasks of a built bundle or dataset",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			tasks, err := catalog.Open(args[0])
			if err != nil {
				return err
			}
			if job != "" {
				return gradeJob(cmd.Context(), term, tasks, job)
			}
			built, err := tasks.Task(name)
			if err != nil {
				return err
			}
			if cases != "" {
				gradeAll := func(seed snapshot.Home) error { return gradeCases(cmd.Context(), term, built, seed, cases) }
				if tasks.IsDataset {
					return harbor.WithSeed(built.Script, built.Env, gradeAll)
				}
				entry, err := agentenv.EntryOf(args[0], built.Name)
				if err != nil {
					return err
				}
				bundle, err := entry.Application(args[0])
				if err != nil {
					return err
				}
				// The first format of checks does not say what the application owns.
				built.Owned = bundle.Paths
				return gradeAll(bundle.Home(bundle.Seed))
			}
			grade, err := catalog.Grade(cmd.Context(), built, home, check.AsReply(answer))
			if err != nil {
				return err
			}
			return printGrade(term, grade)
		},
	}
	cmd.Flags().StringVar(&name, "task", "", "grade the task `NAME`, or ENV/NAME (default: the only one)")
	cmd.Flags().StringVar(&home, "home", "", "`PATH` is a folder that stands for the home, or the home.tar of a Harbor trial")
	cmd.Flags().StringVar(&cases, "cases", "", "each folder in `DIR` is laid over the seed; if one is named seed, each is a whole home")
	cmd.Flags().StringVar(&answer, "answer", "", "grade `TEXT` as the agent's answer, or as its whole reply")
	cmd.Flags().StringVar(&job, "job", "", "grade every trial of the Harbor job in `DIR` again, and list the rewards that changed")
	cmd.MarkFlagsMutuallyExclusive("task", "job")
	cmd.MarkFlagsMutuallyExclusive("answer", "cases", "job")
	cmd.MarkFlagsOneRequired("home", "cases", "job")
	cmd.MarkFlagsMutuallyExclusive("home", "cases", "job")
	return cmd
}

// printGrade fails the command below full marks.
func printGrade(term *terminal, grade grader.Grade) error {
	return term.verdict(grade.Score == 1, grade, func() {
		passed := 0
		for _, c := range grade.Checks {
			subject := strings.TrimPrefix(c.File+": ", ": ")
			if c.Verdict == check.Pass {
				passed++
				term.linef("%-9s  %s  %s%s", c.Verdict, c.ID, subject, c.Expected)
			} else {
				term.linef("%-9s  %s  %sexpected %s; saw %s", c.Verdict, c.ID, subject, c.Expected, c.Saw)
			}
		}
		if len(grade.Damage) > 0 {
			term.linef("damage at %d place%s, the first at %s", len(grade.Damage), text.Plural(len(grade.Damage)), grade.Damage[0])
		} else if grade.Score == 0 && grade.Progress > 0 {
			term.linef("progress %.2f", grade.Progress)
		}
		term.linef("%s scores %d: %d of %d checks pass", grade.Task, grade.Score, passed, len(grade.Checks))
	})
}

// caseGrade is one row of `task grade --cases`.
type caseGrade struct {
	Case     string `json:"case"`
	Expected *int   `json:"expected"` // Expected is null if the name does not say.
	grader.Grade
}

func (c caseGrade) isMisjudged() bool { return c.Expected != nil && *c.Expected != c.Score }

func expectedScore(name string) *int {
	switch role := task.RoleOf(name); {
	case role.MustPass() || name == "solution":
		return new(1)
	case role != "" || name == "seed":
		return new(0)
	}
	return nil
}

func gradeCases(ctx context.Context, term *terminal, built *grader.Task, seed snapshot.Home, folder string) error {
	entries, err := os.ReadDir(folder)
	if entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		info, err := os.Stat(filepath.Join(folder, entry.Name()))
		return err != nil || !info.IsDir()
	}); err != nil || len(entries) == 0 {
		return fmt.Errorf("--cases %s: it is no folder of folders; name the one that holds right-* and wrong-*", folder)
	}
	areWhole := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == "seed" })
	scratch, err := os.MkdirTemp("", "agentpack-cases-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	env := snapshot.Env{Owned: built.Owned, Seed: seed}
	var grades []caseGrade
	for _, entry := range entries {
		home := filepath.Join(folder, entry.Name())
		if !areWhole {
			home = filepath.Join(scratch, entry.Name())
			if err := task.WriteCase(ctx, built.Rubric, env, filepath.Join(folder, entry.Name()), home); err != nil {
				return err
			}
		}
		// Cases are about the home, so all in which something was done have the right answer.
		reply := built.RightReply()
		if entry.Name() == "seed" || task.RoleOf(entry.Name()) == task.Idle {
			reply = ""
		}
		grade, err := built.GradeFolder(ctx, home, reply)
		if err != nil {
			return err
		}
		grades = append(grades, caseGrade{entry.Name(), expectedScore(entry.Name()), grade})
	}
	if task.NeedsDconf(built.Rubric) {
		term.notef("note: the task sets dconf keys, so a case passes only if it holds the database %s", snapshot.DconfDatabase)
	}
	return printCases(term, grades)
}

// printCases fails the command if a case does not score what its name says.
func printCases(term *terminal, grades []caseGrade) error {
	misjudged, width := 0, len("case")
	for _, c := range grades {
		if width = max(width, len(c.Case)); c.isMisjudged() {
			misjudged++
		}
	}
	return term.verdict(misjudged == 0, map[string]any{"cases": grades, "misjudged": misjudged}, func() {
		const row = "%-*s  %-8s  %-5s  %-9s  %s"
		term.linef(row, width, "case", "expected", "score", "verdict", "reason")
		for _, c := range grades {
			expected, verdict, reason := "-", "-", ""
			if c.Expected != nil {
				expected, verdict = strconv.Itoa(*c.Expected), "ok"
			}
			if c.isMisjudged() {
				verdict = "MISJUDGED"
			}
			for _, result := range c.Checks {
				if result.Verdict != check.Pass {
					reason = cmp.Or(reason, result.ID+" saw "+result.Saw)
				}
			}
			term.linef("%s", strings.TrimSpace(fmt.Sprintf(row, width, c.Case, expected, strconv.Itoa(c.Score), verdict, reason)))
		}
		term.linef("%d of %d cases misjudged", misjudged, len(grades))
	})
}
