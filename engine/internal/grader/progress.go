package grader

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// MaxDifferences is the most differences that a check's verdict lists, and the most places of damage.
const MaxDifferences = 1000

// ByProgress is the Task's Reward that gives partial credit.
const ByProgress = "progress"

// Total sets the score, the progress and the damage from the verdicts of the checks.
// Each check that fails on the seed counts equally. Any other guards something, so that its failure is damage.
func (r Rubric) Total(grade *Grade) {
	grade.Score, grade.Progress, grade.Damage = 1, 0, []match.Difference{}
	counted := 0
	for _, c := range grade.Checks {
		isGuard := slices.Contains(r.Guards, c.ID)
		if c.Verdict != check.Pass {
			grade.Score = 0
		}
		grade.Damage = append(grade.Damage, c.damage...)
		if isGuard && c.Verdict != check.Pass && c.damage == nil {
			grade.Damage = append(grade.Damage, match.Difference{File: c.File, Expected: c.Expected, Saw: c.Saw})
		}
		if isGuard {
			continue
		}
		if counted++; c.Verdict == check.Pass {
			grade.Progress++
		} else {
			grade.Progress += c.progress
		}
	}
	grade.Damage = grade.Damage[:min(len(grade.Damage), MaxDifferences)]
	if grade.Progress /= float64(max(counted, 1)); len(grade.Damage) > 0 {
		grade.Progress = 0
	}
}

// finish completes a grade whose checks are decided.
func (t *Task) finish(grade Grade) Grade {
	t.Total(&grade)
	if t.Version < Format {
		// Earlier formats do not say which checks only guard.
		grade.Progress = float64(grade.Score)
	}
	if grade.Reward = float64(grade.Score); t.Reward == ByProgress {
		grade.Reward = grade.Progress
	}
	return grade
}
