package grader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Attempt is what an agent left behind.
type Attempt struct {
	Home *match.Home
	// Folder is where the home is on this machine. It is empty for an archive or another computer's home.
	Folder string
	// Reply is the agent's last message, or empty.
	Reply string
}

// Grade is the outcome of a task on one attempt.
type Grade struct {
	Task  string `json:"task"`
	Score int    `json:"score"` // 1 if every check passes, else 0
	// Reward is the score, or the progress if the task gives partial credit.
	Reward float64 `json:"reward"`
	// Progress is the share of the solution's changes that were made. It is 0 if there is any Damage.
	Progress float64 `json:"progress"`
	// Damage lists the places that the task does not change, and that the agent has harmed.
	Damage []match.Difference `json:"damage"`
	// Grader is the digest of the code that decided: the grader's source, or a verify.py that grades by itself.
	Grader string       `json:"grader"`
	Checks []CheckGrade `json:"checks"`
}

// CheckGrade is the outcome of one check.
type CheckGrade struct {
	ID       string        `json:"id"`
	File     string        `json:"file"`
	Verdict  check.Verdict `json:"verdict"`
	Expected string        `json:"expected"`
	Saw      string        `json:"saw"`
	// Differences lists up to MaxDifferences places at which the home is not as the solution leaves it.
	Differences []match.Difference `json:"differences,omitempty"`

	progress float64
	damage   []match.Difference
}

// Sentence says what the check expected and saw.
func (c CheckGrade) Sentence() string {
	return strings.TrimPrefix(c.File+": ", ": ") + "expected " + c.Expected + "; saw " + c.Saw
}

// Grade decides every check. Each door grades through this function.
func (t *Task) Grade(ctx context.Context, attempt Attempt) (Grade, error) {
	if t.Version == selfGradingFormat {
		grade, err := t.gradeByOwnScript(ctx, attempt)
		return t.finish(grade), err
	}
	grade := Grade{Task: t.Name, Grader: match.Source}
	views := viewCache{home: attempt.Home}
	for _, c := range t.Checks {
		result, err := t.decide(ctx, c, &views, attempt.Reply)
		if err != nil {
			return Grade{}, fmt.Errorf("check %q: %w", c.ID, err)
		}
		grade.Checks = append(grade.Checks, result)
	}
	return t.finish(grade), nil
}

// Zero is the grade of a home that the agent left in a state in which no check can be decided.
func (t *Task) Zero(saw string) Grade {
	grade := Grade{Task: t.Name, Grader: match.Source}
	for _, c := range t.Checks {
		grade.Checks = append(grade.Checks, undecided(c, saw))
	}
	return t.finish(grade)
}

func (t *Task) decide(ctx context.Context, c check.Check, views *viewCache, reply string) (CheckGrade, error) {
	if c.Kind == check.Python {
		return t.runPythonCheck(ctx, c, views.home)
	}
	if c.IsListed() {
		// Closing a folder must not count as deleting its files.
		for name := c.File; name != ""; name = tree.Parent(name) {
			if reason, unknown := views.home.Unknown[name]; unknown {
				return undecided(c, "a file that cannot be read ("+reason+")"), nil
			}
		}
	}
	return t.Decide(c, Attempt{Home: views.home, Reply: reply}, views.entry)
}

func undecided(c check.Check, saw string) CheckGrade {
	return CheckGrade{ID: c.ID, File: c.File, Expected: c.Expected(), Verdict: check.Undecided, Saw: saw}
}

// Decide answers one check, and leaves a Python check undecided. viewOf gives the view
// that a listed check reads, or nil if there is no file. The error is that of a damaged artifact.
func (r Rubric) Decide(c check.Check, attempt Attempt, viewOf func(check.Check) *view.Entry) (CheckGrade, error) {
	grade := undecided(c, "a check that only the verifier can decide")
	decided := func(result check.Result) (CheckGrade, error) {
		grade.Verdict, grade.Saw = result.Verdict, result.Saw()
		return grade, nil
	}
	if c.IsListed() {
		return decided(c.Decide(viewOf(c)))
	} else if c.Kind == check.Answer {
		return decided(c.DecideReply(attempt.Reply))
	}
	expectation := r.Expectations[c.ID]
	if expectation == nil {
		return grade, nil
	}
	assessed, err := expectation.Assess(attempt.Home, MaxDifferences)
	if errors.Is(err, match.ErrDamaged) {
		return grade, err
	} else if err != nil {
		grade.Saw = "a file that cannot be read (" + cause(err) + ")"
		return grade, nil
	}
	grade.Verdict, grade.Saw = check.Pass, match.Summary(assessed.Differences)
	if len(assessed.Differences) > 0 {
		grade.Verdict = check.Fail
	}
	grade.Differences, grade.progress, grade.damage = detached(assessed.Differences), assessed.Progress, detached(assessed.Damage)
	return grade, nil
}

// detached copies the strings that may be slices of a file's text, which a grade that is kept would keep in memory.
func detached(found []match.Difference) []match.Difference {
	for i := range found {
		d := &found[i]
		d.Address, d.Property = strings.Clone(d.Address), strings.Clone(d.Property)
		d.Expected, d.Saw = strings.Clone(d.Expected), strings.Clone(d.Saw)
		d.Values = slices.Clone(d.Values)
		for side, value := range d.Values {
			d.Values[side] = strings.Clone(value)
		}
	}
	return found
}

// cause leaves out the path on this machine, so that a verdict reads the same through every door.
func cause(err error) string {
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		return pathError.Err.Error()
	}
	return err.Error()
}

// viewCache makes each view of a home once.
type viewCache struct {
	home    *match.Home
	entries map[viewKey]*view.Entry
}

type viewKey struct {
	path       string
	structured bool
}

func (v *viewCache) entry(c check.Check) *view.Entry {
	if _, present := v.home.Files.Get(c.File); !present {
		return nil
	} else if !c.ReadsContent() {
		return new(view.Entry)
	}
	if v.entries == nil {
		v.entries = map[viewKey]*view.Entry{}
	}
	key := viewKey{c.File, c.HasPointer()}
	if v.entries[key] == nil {
		v.entries[key] = new(view.ReadWhole(v.home.Files, c.File, key.structured))
	}
	return v.entries[key]
}
