package change

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Rebase gives a file as it would be had only the change from start to end been
// made to seed. Where both changed the same thing, end wins. Nil is no file.
func Rebase(seed, start, end *view.Entry) *view.Entry {
	if start == nil || end == nil {
		return end
	}
	from, to := parseEntry(start), parseEntry(end)
	if from.Kind == Opaque || from.Kind != to.Kind {
		return end
	}
	if seed == nil || seed.Format != end.Format || seed.Error != "" {
		return end
	}
	return entryLike(end, merge(parseEntry(seed), from, to))
}

func merge(seed, start, end *Node) any {
	switch {
	case seed.hash == start.hash || seed.Kind != end.Kind || start.Kind != end.Kind:
		return end.Value
	case start.hash == end.hash:
		return seed.Value
	case end.IsLeaf() || !sameFrame(seed, end) || !sameFrame(start, end):
		return end.Value
	}
	earlier, own, direct := align(seed, start), align(start, end), alignment{}
	for _, child := range seed.Children {
		if successor := own[earlier[child]]; successor != nil {
			direct.pair(child, successor)
		}
	}
	// What the earlier change removed comes back, unless this one has put it back already.
	restored := func(n *Node) bool {
		return earlier[n] == nil && !slices.ContainsFunc(end.Children, func(child *Node) bool {
			return own[child] == nil && (child.hash == n.hash || !n.IsListed() && child.IsLike(n))
		})
	}
	var parts []part
	for _, child := range direct.reinsert(seed.Children, end.Children, restored) {
		switch was := own[child]; {
		case direct[child] != nil:
			original := direct[child]
			if value := merge(original, was, child); child.IsWholeText && value == original.Value {
				parts = append(parts, part{original, value})
			} else {
				parts = append(parts, part{child, value})
			}
		case was == nil || was.hash != child.hash:
			parts = append(parts, part{child, child.Value})
		}
	}
	return end.assemble(parts)
}

// sameFrame reports whether the children of one node could be those of the other.
func sameFrame(a, b *Node) bool {
	switch a.Kind {
	case Table:
		return check.Equal(check.Member[any](a.Value, "columns"), check.Member[any](b.Value, "columns"))
	case Document, Member:
		return len(a.Children) == 1 && len(b.Children) == 1 && a.Children[0].IsLike(b.Children[0])
	}
	return true
}
