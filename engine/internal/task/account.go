package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// expectation is match.Expect for a check that will ship. It reports what is wrong or unwise about it.
func (p *proof) expectation(c check.Check) (*match.Expectation, match.Account, error) {
	in := p.inputs(c)
	expectation, account, err := match.Expect(in)
	if err != nil {
		return nil, account, err
	}
	if keys := p.end.resetKeys; len(keys) > 0 {
		account.Ignored = append(account.Ignored, "The recording resets the dconf keys "+text.List(keys)+". Only a key that is set to a value can be graded.")
	}
	if f := misfit(account); f != nil {
		example := ""
		if found, _ := expectation.Compare(in.Seed, match.MaxShown); len(found) > 0 {
			example = "; compared with the solution, the seed shows " + match.Summary(found)
		}
		return nil, account, fmt.Errorf("%s fits no place of the solution: correct the address or the condition, or give `file` if the task does not change that file%s", f.Starlark(), example)
	}
	for _, f := range account.Unused {
		p.findings.Add(finding.FreedomUnused, "%s names no place of the solution, so it only lets one appear there.%s", f.Starlark(), sheetsHint(f, account))
	}
	p.noteUnreadFiles(account)
	p.noteMisnamedFiles(account.Changed)
	for _, edit := range account.Edits {
		if edit.HoldsEarlierWork {
			p.findings.Add(finding.SolutionHoldsEarlierWork, "The recorded %s also holds an earlier task's edit. Grading takes that out, but the file as it is scores 0, "+
				"so it cannot serve as an oracle. Record with `rewind` between tasks.", edit.File)
		}
		p.noteStamps(c, edit)
		p.noteErrorCells(edit)
		if in.Idle == nil {
			p.noteConversion(edit)
		}
	}
	// Keys that the author has written out are a part of the task for certain.
	areMeant := len(p.task.Dconf) > 0 && !slices.ContainsFunc(p.end.changed, match.IsHidden)
	if len(account.ChangedOwn) > 0 && in.Idle == nil && !areMeant {
		p.findings.Add(finding.SolutionChangesSettings, "Besides documents, the solution changes the application's own %s, and so the agent must too. "+
			"If that is no part of the task, leave it out of the solution, or add an `idle` case.", text.List(account.ChangedOwn))
	}
	return expectation, account, nil
}

// sheetsHint names the sheets, if an address has one.
func sheetsHint(f check.Freedom, account match.Account) string {
	var sheets []string
	for _, edit := range account.Edits {
		for _, part := range edit.After.Children {
			if part.Kind == document.Sheet && strings.Contains(f.Address, "!") {
				sheets = append(sheets, part.Name)
			}
		}
	}
	if sheets == nil {
		return ""
	}
	return fmt.Sprintf(" The sheets are %q.", text.Unique(sheets))
}

// misfit finds a freedom that can have no effect. An unused free.at is not one, as it lets a place appear.
func misfit(account match.Account) *check.Freedom {
	for _, f := range account.Unused {
		if f.Kind != check.FreeAt {
			return &f
		}
	}
	return nil
}

func (p *proof) noteUnreadFiles(account match.Account) {
	for _, problem := range account.Ungraded {
		p.findings.Add(finding.SolutionUnreadable, "The recording cannot vouch for %s (%s), so it would not be graded; record again, or give the file as `solution`.", problem.File, problem.Reason)
	}
	for _, problem := range account.Opaque {
		if problem.Reason != "" {
			p.findings.Add(finding.SolutionUnreadable, "The solution's %s cannot be read, as %s. Only a file with the very same bytes would pass; use a smaller or sound one.", problem.File, problem.Reason)
		} else {
			p.findings.Add(finding.ComparedByBytes, "%s has no format or encoding that can be read, so the agent's file must have the very same bytes. "+
				"If those vary, add %s and grade it with check.python.", problem.File, check.Freedom{Kind: check.FreeFiles, Glob: problem.File}.Starlark())
		}
	}
}

// noteConversion warns that a first save by another program would count as the task.
func (p *proof) noteConversion(edit match.Edit) {
	seeded, isSeeded := p.seed.Files.Get(edit.File)
	saved, _ := edit.Home.Files.Get(edit.File)
	if !isSeeded {
		return
	}
	// Both files have been read by now, so reading them again does not fail.
	before, _ := seeded.Source.Read(document.MaxFileBytes)
	after, _ := saved.Source.Read(document.MaxFileBytes)
	if was, is := document.WriterOf(before), document.WriterOf(after); was != is && is != "" {
		p.findings.Add(finding.IdleMissing, "%s was saved by %s in the seed and by %s in the solution, so what that conversion changes counts as the task, "+
			"and a save with no edit might score. Add an `idle` case, or save the seed with %[3]s.", edit.File, cmp.Or(was, "another program"), is)
	}
}
