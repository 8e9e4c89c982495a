package task

import (
	"errors"
	"io/fs"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// Rubric is all that grading needs of a task.
type Rubric struct {
	Checks       []check.Check                 `json:"checks"`
	Expectations map[string]*match.Expectation `json:"expectations,omitempty"` // by the id of a matches_solution
	Scripts      map[string]string             `json:"scripts,omitempty"`      // by the label of a Python check
}

// Grade is the outcome of a task on one home.
type Grade struct {
	Task   string       `json:"task"`
	Score  int          `json:"score"` // 1 if every check passes, else 0
	Checks []CheckGrade `json:"checks"`
}

// CheckGrade is the outcome of one check.
type CheckGrade struct {
	ID       string        `json:"id"`
	File     string        `json:"file"`
	Verdict  check.Verdict `json:"verdict"`
	Expected string        `json:"expected"`
	Saw      string        `json:"saw"`
}

// Grade decides the checks on a home, as the shipped verifier does. A Python check stays undecided.
func (r Rubric) Grade(home *match.Home) Grade {
	grade, s := Grade{Score: 1}, &state{Home: home}
	for _, c := range r.Checks {
		if grade.Checks = append(grade.Checks, r.decide(c, s)); grade.Checks[len(grade.Checks)-1].Verdict != check.Pass {
			grade.Score = 0
		}
	}
	return grade
}

func (r Rubric) decide(c check.Check, s *state) CheckGrade {
	grade := CheckGrade{ID: c.ID, File: c.File, Expected: c.Expected(), Verdict: check.Undecided, Saw: "a check that only the verifier can decide"}
	if c.IsListed() {
		result := c.Decide(s.entry(c))
		grade.Verdict, grade.Saw = result.Verdict, result.Saw()
	} else if expectation := r.Expectations[c.ID]; expectation != nil {
		found, err := expectation.Compare(s.Home, match.MaxShown+1)
		if pathError := new(fs.PathError); errors.As(err, &pathError) {
			err = pathError.Err
		}
		switch grade.Saw = match.Summary(found); {
		case err != nil:
			grade.Saw = "a file that cannot be read (" + err.Error() + ")"
		case len(found) > 0:
			grade.Verdict = check.Fail
		default:
			grade.Verdict = check.Pass
		}
	}
	return grade
}
