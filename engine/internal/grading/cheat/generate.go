package cheat

import (
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/cheat/pin"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

// generator makes the cheats on one file, in groups that tend to share a guard.
type generator struct {
	file    *change.File
	groups  map[Family][][]*Cheat
	harmed  []*change.Node
	dropped bool
}

func generate(file *change.File, maxEdits int) *generator {
	g := &generator{file: file, groups: map[Family][][]*Cheat{}}
	if file.After == nil {
		g.add(&Cheat{Family: Partial, Entry: file.Before, describe: says("is not deleted"), proposals: only(check.Check{Kind: check.FileAbsent})})
		return g
	}
	if file.Root.Kind == change.Lines {
		g.onLines()
	} else {
		edits := sample(file.Edits, maxEdits)
		g.dropped = len(edits) < len(file.Edits)
		for _, edit := range edits {
			g.add(g.partial(edit)...)
		}
		g.extras(edits)
		g.damage(edits)
	}
	gone := &Cheat{Family: Deleted, describe: says("is deleted"), proposals: only(check.Check{Kind: check.FilePresent})}
	if file.Before == nil {
		gone.Family, gone.describe = Partial, says("is not created")
	}
	g.add(gone)
	return g
}

func (g *generator) add(group ...*Cheat) {
	for _, cheat := range group {
		cheat.File = g.file.Path
	}
	if len(group) > 0 {
		g.groups[group[0].Family] = append(g.groups[group[0].Family], group)
	}
}

func (g *generator) cheat(family Family, patch change.Patch, proposals func() []check.Check, format string, args ...any) *Cheat {
	return &Cheat{Family: family, Entry: g.file.With(patch), proposals: proposals, describe: says(format, args...)}
}

func says(format string, args ...any) func() string {
	return func() string { return fmt.Sprintf(format, args...) }
}

func only(c check.Check) func() []check.Check {
	return func() []check.Check { return []check.Check{c} }
}

// pins proposes checks of a leaf.
func pins(leaf *change.Node) func() []check.Check {
	return func() []check.Check { return pin.Leaf(leaf) }
}

// partial makes the cheats that leave one edit out or get it wrong.
func (g *generator) partial(edit *change.Node) []*Cheat {
	var cheats []*Cheat
	add := func(patch change.Patch, proposals func() []check.Check, format string, args ...any) {
		cheats = append(cheats, g.cheat(Partial, patch, proposals, format, args...))
	}
	record := func() []check.Check { return []check.Check{pin.Record(edit)} }
	switch {
	case edit.Status == change.Added:
		for _, leaf := range pin.Telling(edit) {
			proposals := func() []check.Check { return append(record(), pin.Leaf(leaf)...) }
			if _, isDecimal := pin.Decimal(leaf); isDecimal && leaf.Kind != change.Cell {
				proposals = pins(leaf)
			}
			add(change.Patch{leaf: {wrong(leaf.Value)}}, proposals, "has a wrong value in place of %s", name{leaf})
		}
		if !edit.Fixed {
			add(change.Patch{edit: nil}, record, "lacks %s", name{edit})
		}
	case edit.Status == change.Removed:
		add(change.Patch{edit: {edit.Value}}, record, "still has %s", name{edit})
		others := slices.DeleteFunc(alike(edit), func(other *change.Node) bool { return check.Equal(other.Value, edit.Value) })
		if len(others) > 0 {
			other := others[len(others)/2]
			add(change.Patch{edit: {edit.Value}, other: nil}, record, "has lost %s in place of %s", name{other}, name{edit})
		}
	case edit.IsLeaf():
		if value := wrong(edit.Value); !check.Equal(value, edit.Was.Value) {
			add(change.Patch{edit: {value}}, pins(edit), "has a wrong value in place of %s", name{edit})
		}
		add(change.Patch{edit: {edit.Was.Value}}, pins(edit), "still has %s", name{edit.Was})
	default:
		add(change.Patch{edit: {edit.Was.Value}}, func() []check.Check { return pin.Order(edit) }, "has %s in its old order", name{edit})
	}
	return cheats
}

// alike lists the untouched siblings of a listed node that have its name.
func alike(n *change.Node) []*change.Node {
	if !n.IsListed() {
		return nil
	}
	return slices.DeleteFunc(n.Parent.Untouched(), func(other *change.Node) bool { return !other.IsLike(n) })
}

// recordOf is the nearest node at or above an edit that is one of several, or nil.
func recordOf(edit *change.Node) *change.Node {
	for n := edit; n != nil; n = n.Parent {
		if !n.IsListed() || n.Kind == change.Text {
			continue
		}
		hasLike := slices.ContainsFunc(n.Parent.Children, func(other *change.Node) bool { return other != n && other.IsLike(n) })
		if n.Kind != change.Element || hasLike || n == edit && !edit.Reordered && n.Parent.Status != change.Added {
			return n
		}
	}
	return nil
}

// extras makes the cheats that hedge: the right edit, and more of its like.
func (g *generator) extras(edits []*change.Node) {
	var done []*change.Node
	for _, edit := range edits {
		if old, ok := oldText(edit); ok {
			g.add(g.cheat(Extra, change.Patch{edit: {edit.Value.(string) + " " + old}}, pins(edit), "has the old text beside %s", name{edit}))
		}
		record := recordOf(edit)
		if record == nil || slices.ContainsFunc(done, func(other *change.Node) bool { return other.Parent == record.Parent && other.IsLike(record) }) {
			continue
		}
		done = append(done, record)
		count := func() []check.Check { return []check.Check{pin.Count(record)} }
		values := []any{record.Value, copyOf(record, true)}
		if record.Status == change.Removed {
			values = values[1:]
		}
		group := []*Cheat{g.cheat(Extra, change.Patch{record: values}, count, "has an extra guess beside %s", name{record})}
		if record.Status == change.Added {
			group = append(group, g.cheat(Extra, change.Patch{record: {record.Value, copyOf(record, false)}}, count, "has %s twice", name{record}))
		}
		g.add(group...)
	}
}

func oldText(edit *change.Node) (string, bool) {
	if edit.Status != change.Changed || !edit.IsWholeText {
		return "", false
	}
	old, ok := edit.Was.Value.(string)
	return old, ok
}

// copyOf is another record like this one, with an id of its own. A guess differs in all its content.
func copyOf(record *change.Node, guess bool) any {
	patch := change.Patch{}
	for _, child := range record.Children {
		if child.IsKey || child.Identifier {
			patch[child] = []any{wrong(child.Value)}
		}
	}
	if guess {
		for leaf := range record.Leaves() {
			patch[leaf] = []any{wrong(leaf.Value)}
		}
	}
	return record.With(patch)
}

// sample picks at most n items, evenly spread, the first and the last among them.
func sample[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/max(n-1, 1)]
	}
	return picked
}
