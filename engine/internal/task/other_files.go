package task

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// hasOwnChecks reports whether the task has a listed or a Python check. Those say nothing of the files that they do not read.
func (t *Task) hasOwnChecks() bool {
	return slices.ContainsFunc(t.Checks, func(c check.Check) bool { return c.Kind != check.MatchesSolution })
}

func (t *Task) comparesWholeHome() bool {
	return slices.ContainsFunc(t.Checks, func(c check.Check) bool { return c.Kind == check.MatchesSolution && c.File == "" })
}

// isVolatile takes a pattern for a path or for a file's name.
func (t *Task) isVolatile(file string) bool {
	_, byPath := t.Volatile.Match(file)
	_, byName := t.Volatile.Match(path.Base(file))
	return byPath || byName
}

// keepOtherFiles adds the check that holds the user's other files to the seed, for a task whose own checks do not.
func (p *proof) keepOtherFiles() error {
	if !p.task.hasOwnChecks() || p.task.comparesWholeHome() || p.task.isQuestion() {
		return nil
	}
	if p.kept = p.otherFiles(); len(p.kept) == 0 {
		return nil
	}
	c := check.Check{ID: check.OtherFilesID, Kind: check.MatchesSolution}
	in := p.inputs(c)
	in.Solutions, in.Deletes, in.Only = []*match.Home{p.seed.Home}, nil, p.kept
	expectation, _, err := match.Expect(in)
	if err != nil {
		return fmt.Errorf("the files that no check names must stay, and one cannot be read: %w", err)
	}
	p.rubric.Checks = append(slices.Clip(p.rubric.Checks), c)
	p.rubric.Expectations[c.ID] = expectation
	return nil
}

// otherFiles lists the user's files and empty folders that are no part of the task, sorted.
// As in a comparison with the solution, hidden files are the application's own.
func (p *proof) otherFiles() []string {
	names := slices.DeleteFunc(slices.Concat(p.seed.Files.Paths(), p.seed.Folders, slices.Collect(maps.Keys(p.seed.Links))), func(name string) bool {
		isNamed := slices.ContainsFunc(p.task.Checks, func(c check.Check) bool { return p.names(c, name) })
		return isNamed || match.IsHidden(name) || p.task.isVolatile(name)
	})
	slices.Sort(names)
	for _, solution := range p.statesOf(Alternative) {
		names = slices.DeleteFunc(names, solution.changes)
	}
	return names
}

// statesOf lists the solution, and the cases that have one of these roles.
func (p *proof) statesOf(roles ...Role) []*state {
	states := []*state{p.end}
	for _, e := range p.examples {
		if slices.Contains(roles, e.role) {
			states = append(states, e.state)
		}
	}
	return states
}

// names reports whether a check answers for a file.
func (p *proof) names(c check.Check, file string) bool {
	if c.Kind == check.Answer {
		return false
	} else if c.Kind != check.Python {
		return tree.Within(file, c.File)
	}
	// A solution says what the task changes. Without one, the names in the script's strings are all there is to go by.
	if !p.lacksSolution() {
		return false
	}
	source := strings.NewReplacer(`'`, `"`, `/`, `"`).Replace(p.task.Scripts[c.Script])
	return strings.Contains(source, `"`+strings.ReplaceAll(path.Base(file), `'`, `"`)+`"`)
}

// lacksSolution reports whether the task has no end state, which only Python checks and questions can do without.
func (p *proof) lacksSolution() bool {
	return !p.task.hasSolution() && p.report.EndCheckpoint == nil
}

// changes reports whether a file or folder of the seed is gone in this state, or differs in meaning.
func (s *state) changes(name string) bool {
	if s.Links[name] != s.seed.Links[name] {
		return true
	}
	if _, isTouched := slices.BinarySearch(s.changed, name); !isTouched || !s.holds(name) {
		return !s.holds(name)
	}
	// A solution that was copied from a whole home also has files that it leaves alone, or only saves again.
	_, account, err := match.Expect(match.Inputs{Seed: s.seed.Home, Solutions: []*match.Home{s.Home}, Only: []string{name}})
	return err != nil || len(account.Changed) > 0 || s.Unknown[name] != ""
}
