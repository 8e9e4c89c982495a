package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// proof is the work on one task.
type proof struct {
	env      snapshot.Env
	timeline *timeline
	task     *Task

	seed, end state
	near      []nearMiss

	report      Report
	warnings    []error
	limitations []string
}

func prove(env snapshot.Env, timeline *timeline, task *Task) (*proof, error) {
	p := &proof{env: env, timeline: timeline, task: task, seed: state{name: "the seed", seed: timeline.seed}}
	p.report = Report{Name: task.Name, Checks: len(task.Checks), Strict: task.Strict, FailingOnNear: []string{}, NearMisses: []NearMiss{}}
	for _, step := range []func() error{p.checkReach, p.findStates, p.checkFormats, p.passOnEnd, p.failOnSeed, p.failOnNearMisses, p.audit} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *proof) owns(path string) bool {
	return slices.ContainsFunc(p.env.Owned, func(owned string) bool { return tree.Within(path, owned) })
}

// checkReach refuses checks that look for what the computer will never show.
func (p *proof) checkReach() error {
	for _, c := range p.task.Checks {
		if !p.owns(c.File) {
			return fmt.Errorf("check %q reads %s, but the verifier sees only the app's paths %q; correct `file`, or add to the app's `paths`",
				c.ID, c.File, p.env.Owned)
		}
		if name, found := c.Mentions(p.env.Identity); found {
			return fmt.Errorf("check %q holds %q, which belongs to the recording machine and not to the agent's computer; check the text around it", c.ID, name)
		}
	}
	return nil
}

func (p *proof) findStates() (err error) {
	if p.end, err = p.endState(); err == nil {
		p.near, err = p.nearMisses()
	}
	return err
}

func (p *proof) checkFormats() error {
	for _, c := range p.task.Checks {
		for _, s := range []state{p.seed, p.end} {
			if entry := s.entry(c.File); c.Kind.HasPointer() && entry != nil && entry.Format == view.Text {
				return fmt.Errorf("check %q is a %s, but %s is plain text in %s; use lines_present, lines_absent or line_count, or mend the file",
					c.ID, c.Kind, c.File, s.name)
			}
		}
	}
	return nil
}

// explain lists the checks that have one of these verdicts on a state.
func (p *proof) explain(s state, verdicts ...check.Verdict) string {
	var lines strings.Builder
	for _, c := range p.task.Checks {
		if result := c.Decide(s.entry(c.File)); slices.Contains(verdicts, result.Verdict) {
			fmt.Fprintf(&lines, "\n  check %q (%s) on %s: expected %s; saw %s", c.ID, result.Verdict, c.File, c.Expected(), result.Saw())
		}
	}
	return lines.String()
}

func (p *proof) passOnEnd() error {
	if failures := p.explain(p.end, check.Fail, check.Undecided); failures != "" {
		return errors.New("every check must pass on " + p.end.name + "; correct these, or the end state:" + failures)
	}
	return nil
}

// mustFail lists the checks that fail on a state, of which there must be one.
func (p *proof) mustFail(s state, wayOut string) ([]string, error) {
	ids := s.failing(p.task.Checks)
	if ids == nil {
		return nil, errors.New("no check fails for certain on " + s.name + "; " + wayOut + ":" + p.explain(s, check.Pass, check.Undecided))
	}
	return ids, nil
}

func (p *proof) failOnSeed() (err error) {
	p.report.FailingOnSeed, err = p.mustFail(p.seed, "add a check of what the task changes, or doing nothing may score")
	return err
}

func (p *proof) failOnNearMisses() error {
	for _, near := range p.near {
		ids, err := p.mustFail(near.state, "add a check that tells this near miss from the solution")
		if err != nil {
			if guard := guardAgainst(near.state, p.end, p.task.Checks, p.task.Volatile, p.env.Identity); guard != nil {
				return fmt.Errorf("%w\n  %s", err, p.task.offer(*guard))
			}
			return err
		}
		p.report.NearMisses = append(p.report.NearMisses, NearMiss{Name: near.id, Failing: ids})
		if near.isCheckpoint && p.report.NearCheckpoint == nil {
			p.report.NearCheckpoint = &near.id
		}
		for _, id := range ids {
			if !slices.Contains(p.report.FailingOnNear, id) {
				p.report.FailingOnNear = append(p.report.FailingOnNear, id)
			}
		}
	}
	return nil
}
