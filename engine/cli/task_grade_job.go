package cli

import (
	"context"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/review/diff"
	"github.com/agentpack/rules_agentpack/engine/internal/review/job"
)

// gradeJob grades every trial of a Harbor job again. It fails the command if a reward changed or a trial has none.
func gradeJob(ctx context.Context, term *terminal, tasks *catalog.Catalog, folder string) error {
	trials, err := job.Read(folder)
	if err != nil {
		return err
	}
	status := startProgress(term.stderr, len(trials))
	err = job.Regrade(ctx, tasks, trials, func(trial *job.Trial, _ *grader.Task, _ *match.Home) error {
		status.begin(trial.Name)
		status.finish()
		return nil
	})
	if status.stop(); err != nil {
		return err
	}
	changed, errored := 0, 0
	for _, trial := range trials {
		if trial.IsChanged() {
			changed++
		} else if trial.Grade == nil || trial.Recorded == nil {
			errored++
		}
	}
	return term.verdict(changed+errored == 0, map[string]any{"trials": trials, "changed": changed, "errors": errored}, func() {
		for _, trial := range trials {
			printTrial(term, trial)
		}
		term.linef("%d trials: %d changed, %d with an error", len(trials), changed, errored)
	})
}

// printTrial is silent on one that keeps its reward.
func printTrial(term *terminal, trial *job.Trial) {
	name, exception := diff.Printable(trial.Name), ""
	if trial.Exception != "" {
		exception = " (" + diff.Printable(trial.Exception) + ")"
	}
	switch {
	case trial.Grade == nil:
		term.linef("error    %s: %s%s", name, diff.Printable(trial.Error), exception)
	case trial.Recorded == nil:
		term.linef("error    %s: the job gave it no reward%s, and its home earns %g", name, exception, trial.Grade.Reward)
	case trial.IsChanged():
		term.linef("changed  %s: %g -> %g", name, *trial.Recorded, trial.Grade.Reward)
		for _, c := range trial.Grade.Checks {
			if c.Verdict != check.Pass {
				term.linef("         %s", diff.Printable(c.Sentence()))
			}
		}
	}
}
