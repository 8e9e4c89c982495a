package task

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Draft is a suggested task.
type Draft struct {
	Name   string        `json:"name"`
	Prompt string        `json:"prompt"`
	Checks []check.Check `json:"checks"` // Checks is one matches_solution, or empty if there is nothing to grade.
	Notes  []string      `json:"notes"`
	Strict bool          `json:"strict"` // With a real prompt, the task passes `strict`.

	// Changed lists the files that are the task. The solution's other files are not graded.
	Changed []string          `json:"changed"`
	Dconf   map[string]string `json:"dconf"` // Dconf holds the keys that the task sets.
	// These are what the task does that files cannot show.
	Modes        map[string]string          `json:"modes,omitempty"`
	Links        map[string]snapshot.Target `json:"links,omitempty"`
	RemovedLinks []string                   `json:"removed_links,omitempty"`
	// Asks has the first few ways in which the seed fails, and Ignored all that may vary.
	Asks    []string `json:"asks"`
	Ignored []string `json:"ignored"`
}

// draftName is the name of a draft whose task has none.
const draftName = "change"

// maxShownChanges is how many of a task's changes its draft names.
const maxShownChanges = 5

// DraftTask suggests the check for a task that has an end state. isDocument, if it
// is set, names documents beyond the files that lie in no hidden folder.
func DraftTask(env snapshot.Env, task *Task, isDocument func(path string) bool) (*Draft, error) {
	c, trial := check.Check{Kind: check.MatchesSolution}, *task
	trial.Name, trial.Checks = cmp.Or(task.Name, draftName), []check.Check{c}
	p := newProof(env, newTimeline(env, []*Task{&trial}), &trial, new(finding.List))
	if err := p.findStates(); err != nil {
		return nil, err
	}
	d := &Draft{
		Name: trial.Name, Prompt: Placeholder + " say what the agent should do, and name the application.",
		Checks: []check.Check{}, Notes: []string{}, Changed: []string{}, Dconf: map[string]string{}, Asks: []string{},
	}
	for _, name := range task.Volatile {
		c.Free = append(c.Free, volatileFreedom(name, p.end.changed))
	}
	// The draft chooses among the application's own files itself, and so must see them all.
	in := p.inputs(c)
	in.Recorded = false
	_, account, err := match.Expect(in)
	if err != nil {
		return nil, err
	}
	// What an application rewrites beside a document differs from run to run.
	isOwn := func(path string) bool { return match.IsHidden(path) && (isDocument == nil || !isDocument(path)) }
	hasDocument := slices.ContainsFunc(account.Changed, func(path string) bool { return !isOwn(path) })
	// A build leaves them out by itself if a recording changed a document in plain sight.
	isLeftOut := p.inputs(c).Recorded && slices.ContainsFunc(account.Changed, func(path string) bool { return !match.IsHidden(path) })
	if hasDocument && !isLeftOut {
		for _, path := range slices.DeleteFunc(account.Changed, func(path string) bool { return !isOwn(path) }) {
			c.Free = append(c.Free, check.Freedom{Kind: check.FreeFiles, Glob: path})
		}
	}
	return d, d.describe(p, c)
}

// volatileFreedom takes a name for a file's if the task changes such a file, and else for a key's or a column's.
func volatileFreedom(name string, changed []string) check.Freedom {
	for _, path := range changed {
		if strings.Contains("/"+path+"/", "/"+name+"/") {
			return check.Freedom{Kind: check.FreeFiles, Glob: "**/" + name}
		}
	}
	return check.Freedom{Kind: check.FreeAt, Address: "/*" + name}
}

func (d *Draft) describe(p *proof, c check.Check) error {
	expectation, account, err := p.expectation(c)
	if err != nil {
		return err
	}
	d.Ignored = account.Ignored
	d.Notes = append(d.Notes, p.findings.Warnings()...)
	isRefused := p.findings.Failed()
	if isRefused {
		d.Notes = append(d.Notes, p.findings.Err().Error())
	}
	// The author can mend the other refusals in the draft itself.
	isUnreadable := len(account.Ungraded) > 0 || slices.ContainsFunc(account.Opaque, func(problem match.Problem) bool { return problem.Reason != "" })
	isGradable := len(account.Changed) > 0 && !isUnreadable
	if len(account.Changed) == 0 && len(d.Notes) == 0 {
		d.Notes = append(d.Notes, nothingChanged(p.inputs(c), account, p.end.name))
	}
	if !isGradable {
		return nil
	}
	d.Strict = !isRefused
	d.Checks, d.Changed = []check.Check{c}, account.Changed
	made, removed := p.end.changedModesAndLinks()
	d.Modes, d.Links = snapshot.Octal(made.Modes), made.Links
	d.RemovedLinks = slices.DeleteFunc(removed, p.end.holds)
	if slices.Contains(d.Changed, snapshot.DconfDatabase) {
		d.Dconf = p.end.changedKeys(p.seed)
		if idle := p.inputs(c).Idle; idle != nil {
			maps.DeleteFunc(d.Dconf, func(key, value string) bool { return idle.Dconf[key] == value })
		}
	}
	changes, err := expectation.Compare(p.seed.Home, maxShownChanges)
	for _, change := range changes {
		d.Asks = append(d.Asks, change.String())
	}
	for _, e := range p.examples {
		if found, _ := expectation.Compare(e.Home, 1); (len(found) == 0) != e.role.MustPass() {
			d.Notes, d.Strict = append(d.Notes, "The draft misjudges "+e.name+". The build will say how to mend that."), false
		}
	}
	return err
}
