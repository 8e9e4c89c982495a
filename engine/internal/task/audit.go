package task

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// audit looks for what a valid task may still get wrong.
func (p *proof) audit() error {
	if p.task.has(check.Python) {
		const sentence = "The build does not run check.python, so it cannot tell that the solution passes or that doing nothing fails."
		kept := ""
		if p.lacksSolution() && len(p.kept) > 0 {
			kept = " The task has no solution, so the agent must leave " + text.List(p.kept) + " alone, unless `volatile` lists them."
		}
		p.findings.Add(finding.PythonUnproved, "%s%s Prove that with a desktop_test, and then allow this.", sentence, kept)
		p.limitations = append(p.limitations, fmt.Sprintf("Task %s has a Python check, which the build did not run.", p.task.Name))
	}
	listed := slices.DeleteFunc(slices.Clone(p.task.Checks), func(c check.Check) bool { return !c.IsListed() })
	p.noteLimits(listed)
	if len(listed) == len(p.task.Checks) {
		p.noteOpenness(listed)
	}
	report := p.findings.Add
	if p.task.Strict {
		report = p.findings.Refuse
	}
	for _, message := range p.unfailableChecks(listed) {
		report(finding.CheckCannotFail, "%s", message)
	}
	for _, message := range p.uncheckedEdits() {
		p.findings.Add(finding.EditUnchecked, "%s", message)
	}
	return nil
}

// noteOpenness says how much of each file the listed checks leave open.
func (p *proof) noteOpenness(listed []check.Check) {
	var files, parts []string
	named := map[string]int{}
	for _, c := range listed {
		if _, exists := p.end.Files.Get(c.File); exists && !slices.Contains(files, c.File) {
			files = append(files, c.File)
		}
		named[c.File] += c.Named()
	}
	for _, file := range files {
		if size := p.end.Size(file); size > named[file] {
			parts = append(parts, fmt.Sprintf("%d of the %d lines, cells or values of %s", size-named[file], size, file))
		}
	}
	open := strings.Join(append(parts, "the order and formatting of what they name, and any new file"), ", ")
	p.limitations = append(p.limitations, fmt.Sprintf("The checks of task %s leave open %s.", p.task.Name, open))
	p.findings.Add(finding.ChecksLeaveOpen, "The checks leave open %s. To compare all of that, remove `checks`, or add check.matches_solution().", open)
}

// uncheckedEdits finds the documents that the solution changes in meaning, and that may stay as they were.
func (p *proof) uncheckedEdits() (messages []string) {
	if p.task.has(check.Python) || p.task.isQuestion() {
		return nil
	}
	for _, file := range p.end.changed {
		isSeen := slices.ContainsFunc(p.task.Checks, func(c check.Check) bool {
			return c.IsListed() && c.File == file && slices.Contains(p.report.FailingOnSeed, c.ID) || c.Kind == check.MatchesSolution && (c.File == "" || tree.Within(file, c.File))
		})
		if isSeen || p.end.Links[file] != "" || p.task.isVolatile(file) || match.IsHidden(file) {
			continue
		}
		if _, account, err := match.Expect(p.inputs(check.Check{File: file})); err == nil && len(account.Changed) > 0 {
			messages = append(messages, fmt.Sprintf("%s changes %s, and no check sees that edit; add check.matches_solution(path = %s), or list the file in `volatile`",
				p.end.name, file, check.StarlarkValue(file)))
		}
	}
	return messages
}

// unfailableChecks finds the checks that nothing an agent does to the known files can fail.
func (p *proof) unfailableChecks(listed []check.Check) (messages []string) {
	for _, c := range listed {
		if slices.Contains(p.report.FailingOnSeed, c.ID) || slices.Contains(p.report.FailingOnNear, c.ID) {
			continue
		}
		if c.AlwaysMet() {
			messages = append(messages, fmt.Sprintf("check %q can never fail: every count is at least 0; raise the bound", c.ID))
			continue
		}
		absence := c.FindAbsence(p.end.entry(c))
		if absence == nil || c.FindAbsence(p.seed.entry(c)) == nil {
			continue
		}
		reason := fmt.Sprintf("%s has %s neither in the seed nor at the end", c.File, absence.Missing)
		if absence.Missing == "" {
			reason = c.File + " is neither in the seed nor at the end"
			absence.Present = slices.DeleteFunc(p.seed.Files.Paths(), func(file string) bool { return path.Dir(file) != path.Dir(c.File) })
		}
		if len(absence.Present) > 0 {
			reason += " (there is " + text.List(absence.Present) + ")"
		}
		messages = append(messages, fmt.Sprintf("check %q can never fail as far as the build sees: %s; correct it, or add a near miss that it rejects", c.ID, reason))
	}
	return messages
}

// noteLimits warns of a solution that a slightly longer, equally correct one would push past a limit.
func (p *proof) noteLimits(listed []check.Check) {
	for _, c := range listed {
		entry := p.end.entry(c)
		if entry == nil || !c.ReadsContent() {
			continue
		}
		for _, usage := range entry.Near {
			p.findings.Add(finding.FileNearLimit, "at the end, %s has %s; past that limit checks are undecided and fail a correct agent, so use a smaller file", c.File, usage)
			if sentence := fmt.Sprintf("At the end of task %s, %s has %s.", p.task.Name, c.File, usage); !slices.Contains(p.limitations, sentence) {
				p.limitations = append(p.limitations, sentence)
			}
		}
	}
}

// finalReport is the report with the names of all that the proof found.
func (p *proof) finalReport() Report {
	report := p.report
	report.Findings = p.findings.Names()
	return report
}
