package cheat

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

const (
	maxTriedLines = 20
	maxLostLines  = 10
)

// onLines makes the cheats on plain text, where one check can name many lines.
func (g *generator) onLines() {
	root := g.file.Root
	before, after := tally(g.file.Before), tally(g.file.After)
	var fresh, lost, recounted, kept []*change.Node
	copies := map[any][]*change.Node{}
	for _, line := range root.Children {
		if line.Ignored {
			continue
		}
		if copies[line.Value] = append(copies[line.Value], line); len(copies[line.Value]) > 1 {
			continue
		}
		switch was, is := before[line.Value], after[line.Value]; {
		case was == 0:
			fresh = append(fresh, line)
		case is == 0:
			lost = append(lost, line)
		case was != is:
			recounted = append(recounted, line)
		default:
			kept = append(kept, line)
		}
	}
	// each gives every copy of a line these values.
	each := func(line *change.Node, values ...any) change.Patch {
		patch := change.Patch{}
		for _, other := range copies[line.Value] {
			patch[other] = values
		}
		return patch
	}
	g.dropped = len(fresh) > check.MaxLines || len(lost) > maxLostLines
	fresh, lost, kept = sample(fresh, check.MaxLines), sample(lost, maxLostLines), sample(kept, maxTriedLines)

	var group []*Cheat
	guard := naming(check.LinesPresent, fresh)
	for _, line := range sample(fresh, maxTriedLines) {
		group = append(group,
			g.cheat(Partial, each(line), guard, "lacks %s", name{line}),
			g.cheat(Partial, each(line, wrong(line.Value)), guard, "has a wrong line in place of %s", name{line}))
	}
	g.add(group...)

	group, guard = nil, naming(check.LinesAbsent, lost)
	for _, line := range lost {
		group = append(group, g.cheat(Partial, change.Patch{line: {line.Value}}, guard, "still has %s", name{line}))
	}
	g.add(group...)

	for _, line := range sample(recounted, maxLostLines) {
		patch := each(line)
		patch[line] = slices.Repeat([]any{line.Value}, before[line.Value])
		exact := check.Check{Kind: check.LineCount, Line: line.Value.(string), Bound: check.Exactly(after[line.Value])}
		g.add(g.cheat(Partial, patch, only(exact), "has %s as often as before", name{line}))
	}

	g.extraLines(fresh, before[""] != after[""])

	group, guard = nil, naming(check.LinesPresent, kept)
	for _, line := range kept {
		group = append(group, g.cheat(Damage, each(line, wrong(line.Value)), guard, "has %s overwritten", name{line}))
	}
	g.add(group...)
}

func (g *generator) extraLines(fresh []*change.Node, blanksChanged bool) {
	if len(g.file.Edits) == 0 {
		return
	}
	lines := check.Member[[]any](g.file.After.View, "lines")
	total := check.Check{Kind: check.LineCount, Substring: true, Bound: check.Exactly(len(lines))}
	if blanksChanged {
		// The agent need not add the blank lines that the solution happens to have.
		total.Bound.Comparison = check.AtMost
	}
	edit := g.file.Edits[0]
	values := []any{wrong(edit.Value), edit.Value}
	if edit.Status == change.Removed {
		values = values[:1]
	}
	group := []*Cheat{g.cheat(Extra, change.Patch{edit: values}, only(total), "has an extra guess beside %s", name{edit})}
	if len(fresh) > 0 {
		line := fresh[0]
		group = append(group, g.cheat(Extra, change.Patch{line: {line.Value, line.Value}}, only(total), "has %s twice", name{line}))
	}
	g.add(group...)
}

func tally(entry *view.Entry) map[any]int {
	counts := map[any]int{}
	if entry != nil && entry.Format == view.Text {
		for _, line := range check.Member[[]any](entry.View, "lines") {
			counts[line]++
		}
	}
	return counts
}

func naming(kind check.Kind, lines []*change.Node) func() []check.Check {
	return func() []check.Check {
		c := check.Check{Kind: kind}
		for _, line := range lines {
			c.Lines = append(c.Lines, line.Value.(string))
		}
		return []check.Check{c}
	}
}
