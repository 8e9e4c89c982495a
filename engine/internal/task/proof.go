package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// proof is the work on one task.
type proof struct {
	env      snapshot.Env
	timeline *timeline
	task     *Task
	findings *finding.List

	seed, end *state
	examples  []example
	decided   map[decision]grader.CheckGrade
	// offersRefusal is set if some task of the environment is infeasible.
	offersRefusal bool
	kept          []string // kept holds the files and folders that the check of other files holds to the seed.

	rubric      grader.Rubric
	report      Report
	limitations []string
}

func newProof(env snapshot.Env, timeline *timeline, task *Task, findings *finding.List) *proof {
	return &proof{
		env: env, timeline: timeline, task: task, findings: findings, seed: timeline.seed, decided: map[decision]grader.CheckGrade{},
		rubric: grader.Rubric{Checks: task.Checks, Expectations: map[string]*match.Expectation{}, Scripts: task.Scripts},
		report: Report{
			Name: task.Name, Checks: len(task.Checks), Strict: task.Strict, Family: task.Family, Values: task.Values, Metadata: task.Metadata,
			FailingOnSeed: []string{}, FailingOnNear: []string{}, NearMisses: []NearMiss{}, RightCases: []string{}, Changed: []string{}, Ignored: []string{},
		},
	}
}

func (p *proof) run() error {
	for _, step := range []func() error{
		p.checkReach, p.layStart, p.findStates, p.checkRecordedStart, p.checkCopyLimits, p.checkFormats, p.holdHomeOfQuestion, p.expect, p.keepOtherFiles, p.holdModesAndLinks, p.forbidGivingUp,
		p.passOnEnd, p.failOnSeed, p.tryExamples, p.proveProgress, p.audit,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// checkReach refuses checks that look for what the computer will never show.
func (p *proof) checkReach() error {
	for _, c := range p.task.Checks {
		holdsOwned := slices.ContainsFunc(append(slices.Clip(p.env.Owned), snapshot.DconfDatabase), func(owned string) bool {
			return c.File == "" || tree.Within(owned, c.File)
		})
		if !tree.WithinAny(c.File, p.env.Owned) && (c.IsListed() || !holdsOwned) {
			return fmt.Errorf("check %q reads %s, but the verifier sees only the app's paths %q; correct the path, or add to the app's `paths`",
				c.ID, c.File, p.env.Owned)
		}
		if name, found := c.Mentions(p.env.Identity); found && c.IsListed() {
			return fmt.Errorf("check %q holds %q, which belongs to the recording machine and not to the agent's computer; check the text around it", c.ID, name)
		}
	}
	return nil
}

// checkCopyLimits refuses a check.python that even the solution could not be shown to.
func (p *proof) checkCopyLimits() error {
	if !p.task.has(check.Python) {
		return nil
	}
	// What a recording could not vouch for is no part of a real home.
	home := &match.Home{Home: snapshot.Home{Files: p.end.Files, Folders: p.end.Folders}}
	if err := grader.CheckCopyLimits(home); err != nil {
		return fmt.Errorf("check.python would fail on %s, as it would see %w; own less in the app's `paths`, or use another kind of check", p.end.name, err)
	}
	return nil
}

func (p *proof) checkFormats() error {
	for _, c := range slices.DeleteFunc(slices.Clone(p.task.Checks), func(c check.Check) bool { return !c.HasPointer() }) {
		for _, s := range []*state{p.seed, p.end} {
			if entry := s.entry(c); entry != nil && entry.Format == view.Text {
				return fmt.Errorf("check %q is a %s, but %s is plain text in %s; use lines_present, lines_absent or line_count, or mend the file",
					c.ID, c.Kind, c.File, s.name)
			}
		}
	}
	return nil
}

func (p *proof) inputs(c check.Check) match.Inputs {
	in := match.Inputs{
		Check: c, Owned: p.env.Owned, Deletes: p.task.Deletes, Recorded: p.report.EndCheckpoint != nil,
		Seed: p.seed.Home, Solutions: []*match.Home{p.end.Home}, IsOneOfMany: p.task.isOneOfMany(),
	}
	for _, e := range p.examples {
		switch e.role {
		case Idle:
			in.Idle = e.Home
		case Repeat:
			in.Repeats = append(in.Repeats, e.Home)
		case Alternative:
			in.Solutions = append(in.Solutions, e.Home)
		}
	}
	return in
}

func (p *proof) expect() error {
	for _, c := range p.rubric.Checks {
		if c.Kind != check.MatchesSolution || c.ID == check.OtherFilesID {
			continue
		}
		expectation, account, err := p.expectation(c)
		if err != nil {
			return fmt.Errorf("check %q: %w", c.ID, err)
		}
		p.rubric.Expectations[c.ID] = expectation
		p.report.Changed, p.report.Ignored = append(p.report.Changed, account.Changed...), append(p.report.Ignored, account.Ignored...)
		if len(account.Changed) == 0 && c.File != "" && !slices.ContainsFunc(p.end.changed, func(file string) bool { return tree.Within(file, c.File) }) {
			return fmt.Errorf("check %q: %s changes nothing at %s, but only %s; correct `path`, or leave it out", c.ID, p.end.name, c.File, cmp.Or(text.List(p.end.changed), "folders or dconf keys"))
		} else if len(account.Changed) == 0 {
			return errors.New(nothingChanged(p.inputs(c), account, p.end.name))
		}
	}
	return nil
}

// nothingChanged explains why a solution cannot be told from the seed.
func nothingChanged(in match.Inputs, account match.Account, name string) string {
	message := name + " does not differ from the seed in meaning, so doing nothing would score"
	if in.Idle != nil {
		message = name + " does not differ in meaning from the seed and the idle state, so doing nothing would score"
	}
	unloosened := in
	unloosened.Check.Free = nil
	if _, whole, err := match.Expect(unloosened); err == nil && len(whole.Changed) > 0 {
		return "`free` covers all that " + name + " changes (" + text.List(whole.Changed) + "), so doing nothing would score; narrow it"
	}
	if names := rejecting(in, cmp.Or(in.Idle, in.Seed)); names != nil {
		return message + fmt.Sprintf("; the change would be seen by check.matches_solution(require = %s)", check.StarlarkValue(names))
	}
	return message + "; save the edit before you take the solution, name a new empty folder in `folders`, a mode in `modes` or a link in `links`, or grade it with check.python. What is not compared:\n  " +
		strings.Join(account.Ignored, "\n  ")
}

type decision struct {
	check string
	state *state
}

// decide grades each check once on each state.
func (p *proof) decide(c check.Check, s *state) grader.CheckGrade {
	grade, isKnown := p.decided[decision{c.ID, s}]
	if !isKnown {
		// An expectation that was just made cannot be damaged.
		grade, _ = p.rubric.Decide(c, grader.Attempt{Home: s.Home, Reply: p.replyWith(s)}, s.entry)
		p.decided[decision{c.ID, s}] = grade
	}
	return grade
}

// judge lists the ids of the checks that have one of these verdicts on a state, and explains each.
func (p *proof) judge(s *state, verdicts ...check.Verdict) (ids []string, explanation string) {
	for _, c := range p.rubric.Checks {
		if c.Kind == check.Python {
			continue
		}
		if grade := p.decide(c, s); slices.Contains(verdicts, grade.Verdict) {
			ids = append(ids, c.ID)
			explanation += fmt.Sprintf("\n  check %q (%s)%s: expected %s; saw %s", c.ID, grade.Verdict, strings.TrimSuffix(" on "+c.File, " on "), grade.Expected, grade.Saw)
		}
	}
	return ids, explanation
}

func (p *proof) passOnEnd() error {
	if _, failures := p.judge(p.end, check.Fail, check.Undecided); failures != "" {
		return errors.New("every check must pass on " + p.end.name + "; correct these, or the end state:" + failures)
	}
	return nil
}

// mustFail lists the checks that fail on a state. There must be one, unless a Python check may be it.
func (p *proof) mustFail(s *state, wayOut string) ([]string, error) {
	ids, _ := p.judge(s, check.Fail)
	if ids == nil && !p.task.has(check.Python) {
		_, passing := p.judge(s, check.Pass, check.Undecided)
		return nil, errors.New("no check fails for certain on " + s.name + "; " + wayOut + ":" + passing)
	}
	return append([]string{}, ids...), nil
}

func (p *proof) failOnSeed() (err error) {
	wayOut := "add a check of what the task changes, or doing nothing may score"
	if p.task.has(check.MatchesSolution) {
		wayOut = "narrow `free`, or remove an alternative that changes nothing, since doing nothing would score"
	}
	p.report.FailingOnSeed, err = p.mustFail(p.seed, wayOut)
	return err
}

func (p *proof) tryExamples() error {
	var faults []error
	for _, e := range p.examples {
		if e.role.MustPass() {
			faults = append(faults, p.mustPass(e))
		} else {
			faults = append(faults, p.mustReject(e))
		}
	}
	return errors.Join(faults...)
}

func (p *proof) mustPass(e example) error {
	ids, failures := p.judge(e.state, check.Fail, check.Undecided)
	if ids == nil {
		p.report.RightCases = append(p.report.RightCases, e.id)
		return nil
	}
	for _, c := range p.task.Checks {
		if c.Kind != check.MatchesSolution || !slices.Contains(ids, c.ID) {
			continue
		}
		if freedoms := p.loosening(c, e.Home); freedoms != nil {
			failures += "\n  It passes with this in `free` of check.matches_solution:\n" + check.FreedomLines(freedoms)
		}
		failures += "\n  If it is another solution altogether, name it alternative-*. If it is the same work done again, and ids or times differ, name it repeat-*."
	}
	if slices.Contains(ids, check.OtherFilesID) {
		failures += "\n  List the files that an agent may change or remove in `volatile`."
	}
	return errors.New(e.name + " is right, and scores 0:" + failures)
}

func (p *proof) mustReject(e example) error {
	wayOut := "add check.matches_solution(), or a check that tells this near miss from the solution"
	if p.task.has(check.MatchesSolution) {
		wayOut = "narrow `free`, or turn a default freedom off with `require`"
		in := p.inputs(p.task.Checks[slices.IndexFunc(p.task.Checks, func(c check.Check) bool { return c.Kind == check.MatchesSolution })])
		if ids, _ := p.judge(e.state, check.Fail); ids == nil {
			if names := rejecting(in, e.Home); names != nil {
				wayOut = "it would fail if `require` of check.matches_solution had " + text.List(names)
			}
		}
	}
	ids, err := p.mustFail(e.state, wayOut)
	if err != nil {
		return err
	}
	p.report.NearMisses = append(p.report.NearMisses, NearMiss{Name: e.id, Failing: ids})
	if e.isCheckpoint && e.role == Wrong && p.report.NearCheckpoint == nil {
		p.report.NearCheckpoint = &e.id
	}
	p.report.FailingOnNear = text.Unique(append(p.report.FailingOnNear, ids...))
	return nil
}
