package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/task/fill"
)

// usesIn counts the parameters in a file and in its name.
func (m *model) usesIn(file modelFile) fill.Uses {
	uses := m.NoUses()
	if file.template != nil {
		uses.Add(file.template.Uses)
	}
	if file.varies {
		m.Count(file.Path, uses)
	}
	return uses
}

// roles counts each parameter in the start, and in what the right reply and the solution add to that.
func (m *model) roles() (inStart, inAnswer fill.Uses) {
	p := m.proof
	inStart, inAnswer = m.NoUses(), slices.Clone(m.inAnswers)
	for _, file := range m.files[p.seed] {
		inStart.Add(m.usesIn(file))
	}
	m.Count(strings.Join(p.seed.Folders, "\n"), inStart)
	for _, path := range p.end.changed {
		before := m.usesIn(m.fileOf(p.seed, path))
		for i, count := range m.usesIn(m.fileOf(p.end, path)) {
			inAnswer[i] += max(count-before[i], 0)
		}
	}
	m.Count(strings.Join(text.Without(p.end.Folders, p.seed.Folders), "\n"), inAnswer)
	made, _ := p.end.changedModesAndLinks()
	for name, target := range made.Links {
		m.Count(name+"\n"+string(target), inAnswer)
	}
	for name, mode := range made.Modes {
		if mode != p.seed.Mode(name) {
			m.Count(name, inAnswer)
		}
	}
	for _, value := range p.end.changedKeys(p.seed) {
		m.Count(value, inAnswer)
	}
	return inStart, inAnswer
}

// audit looks for the faults that all variants would share.
func (m *model) audit() error {
	p := m.proof
	inStart, inAnswer := m.roles()
	isShown := slices.Clone(m.inPrompt)
	isShown.Add(inStart)
	for _, word := range p.task.Command {
		m.Written(word, m.Saved, verbatim, inStart)
	}
	for i, name := range m.Names {
		if inStart[i]+inAnswer[i]+m.inChecks[i] == 0 {
			p.findings.Add(finding.ParameterNotFound, "The value of %s, %q, is no whole word or value in the checks, the start or %s, so all variants would have the same answer. "+
				"Give the value just as it was saved.", name, m.Saved[i], solutionFiles(p.end))
		}
	}
	if m.unusedColumns != nil {
		p.findings.Add(finding.ColumnUnused, "%s has the columns %s, which are not in `parameters`, and so change nothing.", m.table.Origin, text.List(m.unusedColumns))
	}
	m.noteStaleResults()
	first := map[string]row{}
	for _, r := range m.rows {
		twin, isKnown := first[keyOf(r.values, isShown, verbatim)]
		if !isKnown {
			first[keyOf(r.values, isShown, verbatim)] = r
		} else if keyOf(twin.values, inAnswer, fill.Canonical) != keyOf(r.values, inAnswer, fill.Canonical) {
			return fmt.Errorf("%s: lines %d and %d have the same prompt and the same start, but not the same answer, so no agent could know it; put each parameter in the prompt, as in {%s}",
				m.table.Origin, twin.line, r.line, m.Names[differsAt(twin.values, r.values)])
		}
	}
	return nil
}

func solutionFiles(end *state) string {
	if len(end.changed) == 0 {
		return end.name
	}
	return end.name + " (" + text.List(end.changed) + ")"
}

func differsAt(a, b fill.Values) (at int) {
	for a[at] == b[at] {
		at++
	}
	return at
}

// keyOf joins the values of the parameters that have a use.
func keyOf(values fill.Values, uses fill.Uses, spell func(string) string) string {
	var key strings.Builder
	for i, value := range values {
		if uses[i] > 0 {
			key.WriteString(spell(value) + "\x00")
		}
	}
	return key.String()
}

func (m *model) noteStaleResults() {
	p := m.proof
	stale := func(file modelFile, list func(string, []byte) []string) []string {
		if file.template == nil {
			return nil
		}
		data, _ := file.Source.Read(document.MaxFileBytes) // The file has been read before.
		return list(file.Path, data)
	}
	const wayOut = "Save the files with a value that no formula reads or gives, or make the result a parameter too."
	for _, file := range m.files[p.seed] {
		if cells := stale(file, m.StaleResults); cells != nil {
			p.findings.Add(finding.StaleResult, "Each variant would start with stale results in %s: %s. %s", file.Path, text.List(cells), wayOut)
		}
	}
	requiresResults := slices.ContainsFunc(p.task.Checks, func(c check.Check) bool { return slices.Contains(c.Require, "results") })
	for _, path := range p.end.changed {
		if cells := stale(m.fileOf(p.end, path), m.OutdatedResults); cells != nil && requiresResults {
			p.findings.Add(finding.StaleResult, "The task requires \"results\", and each variant's solution would have stale ones in %s: %s. %s", path, text.List(cells), wayOut)
		} else if cells != nil {
			p.limitations = append(p.limitations, fmt.Sprintf("In the family %s, the solution's %s keeps the results that it was saved with at %s. "+
				"The same formulas pass there, and other formulas may not.", p.task.Name, path, text.List(cells)))
		}
	}
}

// proveVariants proves each row of a family whose model has passed.
func (v *prover) proveVariants(ctx context.Context, m *model) []outcome {
	inStart, inAnswer := m.roles()
	rivals := rivalsOf(m.rows, inAnswer, m.isLoose())
	outcomes := make([]outcome, len(m.rows))
	starts := make([]*state, len(v.timelines))
	inParallel(ctx, len(m.rows), len(v.timelines), func(worker, i int) {
		variant, err := m.proof.task.variant(m.rows[i])
		p := v.newProof(worker, variant)
		f := m.filling(m.rows[i].values)
		// A start without parameters is the same for all, and so each worker reads it once.
		if err == nil && (starts[worker] == nil || slices.Max(inStart) > 0) {
			starts[worker], err = f.start(p.seed)
		}
		if err == nil {
			p.seed = starts[worker]
			err = f.prove(p, rivals[i])
		}
		outcomes[i] = p.outcome(err)
	})
	return outcomes
}

// isLoose reports whether the checks may take more than one answer.
func (m *model) isLoose() bool {
	return len(m.proof.statesOf(Alternative, Repeat)) > 1 ||
		slices.ContainsFunc(m.proof.task.Checks, func(c check.Check) bool { return c.Kind != check.MatchesSolution || len(c.Free) > 0 || c.File != "" })
}

func (f *filling) prove(p *proof, rivals []row) (err error) {
	p.report.EndCheckpoint = f.proof.report.EndCheckpoint
	if p.end, err = f.state(f.proof.end, p.seed, f); err != nil {
		return err
	}
	for _, e := range f.proof.examples {
		if e.state, err = f.state(e.state, p.seed, f); err != nil {
			return err
		}
		p.examples = append(p.examples, e)
	}
	if err := p.run(); err != nil {
		return err
	}
	for _, rival := range rivals {
		if f.isPassedBy(p, rival) {
			p.findings.Add(finding.VariantsOverlap, "The solution of %s (line %d), which has %q, scores 1 here too, where the values are %q. Narrow the checks or `free`, or remove one of the rows.",
				rival.name, rival.line, []string(rival.values), []string(f.values))
			break
		}
	}
	return nil
}

// isPassedBy lays another variant's solution over this one's start. A solution that cannot be laid there does not pass.
func (f *filling) isPassedBy(p *proof, rival row) bool {
	other, err := f.proof.task.variant(rival)
	if err != nil {
		return false
	}
	s, err := f.state(f.proof.end, p.seed, f.filling(rival.values))
	return err == nil && p.isPassedBy(s, other.Checks)
}
