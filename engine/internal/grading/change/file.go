package change

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// File is the change to one file.
type File struct {
	Path          string
	Before, After *view.Entry // nil when there is no file
	Root          *Node       // nil when there is no file afterwards
	// Edits lists, in document order, the added and removed subtrees and the
	// changed leaves; failing those, the nodes whose children were reordered.
	Edits []*Node
}

// Compare finds what changed in a file, and counts what the filter lets through.
func Compare(path string, before, after *view.Entry, filter Filter) *File {
	file := &File{Path: path, Before: before, After: after}
	if after == nil {
		return file
	}
	p := parser{filter}
	file.Root = p.entry(after)
	if before == nil || before.Format != after.Format || before.Error != after.Error {
		file.Root.mark(Added)
	} else if was := p.entry(before); was.Kind == file.Root.Kind {
		compare(was, file.Root)
	} else {
		file.Root.mark(Added)
	}
	var reordered []*Node
	file.Root.collect(&file.Edits, &reordered)
	if file.Edits == nil {
		file.Edits = reordered
	}
	return file
}

// Counts reports whether the file was made, removed or edited.
func (f *File) Counts() bool { return len(f.Edits) > 0 || (f.Before == nil) != (f.After == nil) }

func compare(before, after *Node) {
	if after.Was = before; after.Ignored && before.Ignored {
		return
	}
	switch {
	case after.Ignored || before.Ignored:
		// A field that gains or loses a timestamp or an id has not been edited in a way that can be checked.
		after.Ignored = after.Ignored || after.Identifier
		if !after.Ignored && !after.IsLeaf() {
			after.mark(Added)
		} else if !after.Ignored {
			after.Status = Changed
		}
	case before.hash == after.hash:
		after.keepIdentifiers(before)
	case before.Kind != after.Kind:
		after.mark(Added)
	case after.IsLeaf():
		after.Status = Changed
	default:
		compareChildren(before, after)
	}
}

// keepIdentifiers links the nodes of an untouched subtree to their earlier
// selves, so that an id which a save renumbers can be told from one that lasts.
func (n *Node) keepIdentifiers(before *Node) {
	n.Was = before
	if len(n.Children) != len(before.Children) {
		return
	}
	for i, child := range n.Children {
		if child.IsLike(before.Children[i]) {
			child.keepIdentifiers(before.Children[i])
		}
	}
}

func compareChildren(before, after *Node) {
	after.Status = Changed
	pairs := align(before, after)
	position := -1
	for _, child := range after.Children {
		was := pairs[child]
		if was == nil {
			child.mark(Added)
			// A new column is the app's migration, and not the user's edit.
			child.Ignored = child.Ignored || child.Kind == Cell
			continue
		}
		if compare(was, child); child.IsListed() {
			after.Reordered = after.Reordered || was.Position < position
			position = was.Position
		}
	}
	after.Children = pairs.weave(before.Children, after.Children, func(n *Node) bool {
		n.Parent = after
		n.mark(Removed)
		if n.Kind == Row {
			n.fitColumns()
		}
		return !n.Ignored && n.Kind != Cell
	})
}

// fitColumns gives a removed row the columns that its table has now, so that it can be put back.
func (n *Node) fitColumns() {
	var cells []*Node
	var values []any
	for _, column := range check.Member[[]any](n.Parent.Value, "columns") {
		cell := &Node{Kind: Cell, Name: column.(string), Parent: n, Status: Removed, Ignored: true, Fixed: true}
		if i := slices.IndexFunc(n.Children, cell.IsLike); i >= 0 {
			cell = n.Children[i]
		}
		cells, values = append(cells, cell), append(values, cell.Value)
	}
	n.Children, n.Value = cells, values
}

func (n *Node) collect(edits, reordered *[]*Node) {
	switch {
	case n.Ignored || n.Status == Same:
	case n.Status == Added:
		*edits = append(*edits, n.pieces()...)
	case n.Status == Removed || n.IsLeaf():
		*edits = append(*edits, n)
	default:
		// No check sees the order of lines or rows.
		if n.Reordered && (n.Kind == Array || n.Kind == Element) {
			*reordered = append(*reordered, n)
		}
		for _, child := range n.Children {
			child.collect(edits, reordered)
		}
	}
}

// A record with more leaves than this is taken apart, unless it is flat.
const maxRecordLeaves = 8

// pieces splits an added subtree into records that one check can describe.
func (n *Node) pieces() []*Node {
	leaves := slices.Collect(n.Leaves())
	isFlat := !slices.ContainsFunc(leaves, func(leaf *Node) bool { return leaf.Parent != n })
	switch {
	case n.IsLeaf(), !n.Fixed && len(leaves) == 0, n.IsListed() && (isFlat || len(leaves) <= maxRecordLeaves):
		return []*Node{n}
	}
	// The rest of a new document is what the app puts in each one.
	hasText := func(n *Node) bool {
		return slices.ContainsFunc(slices.Collect(n.Leaves()), func(leaf *Node) bool { return leaf.Kind == Text })
	}
	textOnly := hasText(n)
	var pieces []*Node
	for _, child := range n.Children {
		if !child.Ignored && (!textOnly || hasText(child)) {
			pieces = append(pieces, child.pieces()...)
		}
	}
	return pieces
}
