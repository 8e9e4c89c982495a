package task

import (
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// proveProgress finds the checks that only guard, and then holds partial credit to its
// ends: 0 for doing nothing, and 0 for the solution with a document of the user's lost.
// That it is 1 for the solution follows from every check's passing there.
func (p *proof) proveProgress() error {
	for _, c := range p.rubric.Checks {
		if c.Kind != check.Python && !slices.Contains(p.report.FailingOnSeed, c.ID) {
			p.rubric.Guards = append(p.rubric.Guards, c.ID)
		}
	}
	if progress := p.total(p.seed).Progress; progress != 0 {
		return fmt.Errorf("internal error; please report it: the seed makes a progress of %.2f", progress)
	}
	harmed, lost, err := p.harmedSolution()
	if err != nil || harmed == nil {
		return err
	}
	if grade := p.total(harmed); grade.Progress != 0 {
		return fmt.Errorf("internal error; please report it: without %s, the solution still makes a progress of %.2f", lost, grade.Progress)
	}
	return nil
}

// total grades a state as a trial would, but for the Python checks.
func (p *proof) total(s *state) grader.Grade {
	var grade grader.Grade
	for _, c := range p.rubric.Checks {
		grade.Checks = append(grade.Checks, p.decide(c, s))
	}
	p.rubric.Total(&grade)
	return grade
}

// harmedSolution is the solution less one file that some check holds to the seed. It is nil if there is no such file.
func (p *proof) harmedSolution() (harmed *state, lost string, err error) {
	if len(p.statesOf(Alternative)) > 1 {
		return nil, "", nil // Another solution may well do without that file.
	}
	for _, c := range p.rubric.Checks {
		if expectation := p.rubric.Expectations[c.ID]; expectation != nil && lost == "" {
			lost = expectation.SomeUntouchedFile()
		}
	}
	if lost == "" {
		return nil, "", nil
	}
	harmed, err = p.end.with("the solution without "+lost, []string{lost}, new(tree.Plan), p.end.Folders, nil)
	return harmed, lost, err
}
