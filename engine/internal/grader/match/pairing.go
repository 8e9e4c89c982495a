package match

import (
	"hash/maphash"
	"slices"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/align"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Hashes only ever meet others of the same process, so the seed shapes no output.
var hashSeed = maphash.MakeSeed()

// contentHash leaves out formatting, and formulas, which change when a row above them is added.
func contentHash(n *document.Node) uint64 {
	hash := maphash.Comparable(hashSeed, [3]string{n.Kind, n.Name, n.Value})
	for _, child := range n.Children {
		if child.Formula == "" {
			hash = maphash.Comparable(hashSeed, [2]uint64{hash, contentHash(child)})
		}
	}
	return hash
}

// pairChildren finds, for each child of after, the index of the child of before that it was, or else -1.
func pairChildren(before, after *document.Node) []int { return pairUp(before, after, true) }

// pairEqual is pairChildren, but pairs no nameless children that differ.
func pairEqual(before, after *document.Node) []int { return pairUp(before, after, false) }

func pairUp(before, after *document.Node, withEdited bool) []int {
	partners := slices.Repeat([]int{-1}, len(after.Children))
	if before == nil {
		return partners
	}
	byName := map[string]int{}
	var indexes [2][]int
	var hashes [2][]uint64
	for side, parent := range []*document.Node{before, after} {
		indexes[side], hashes[side] = make([]int, 0, len(parent.Children)), make([]uint64, 0, len(parent.Children))
		for i, n := range parent.Children {
			if n.Name == "" {
				indexes[side], hashes[side] = append(indexes[side], i), append(hashes[side], contentHash(n))
			} else if side == 0 {
				byName[n.Name] = i
			} else if partner, ok := byName[n.Name]; ok {
				partners[i] = partner
			}
		}
	}
	taken := make([]bool, len(before.Children))
	pair := func(was, is int) { partners[is], taken[was] = was, true }
	kept := align.Equal(hashes[0], hashes[1])
	for _, p := range kept {
		pair(indexes[0][p.Before], indexes[1][p.After])
	}
	moved := map[uint64][]int{}
	for i, was := range indexes[0] {
		if !taken[was] {
			moved[hashes[0][i]] = append(moved[hashes[0][i]], was)
		}
	}
	for i, is := range indexes[1] {
		if waiting := moved[hashes[1][i]]; partners[is] < 0 && len(waiting) > 0 {
			pair(waiting[0], is)
			moved[hashes[1][i]] = waiting[1:]
		}
	}
	if !withEdited {
		return partners
	}
	// What is left between two nodes that were kept has been edited, added or removed.
	from := align.Pair{}
	for _, to := range append(kept, align.Pair{Before: len(indexes[0]), After: len(indexes[1])}) {
		was := slices.DeleteFunc(slices.Clone(indexes[0][from.Before:to.Before]), func(i int) bool { return taken[i] })
		is := slices.DeleteFunc(slices.Clone(indexes[1][from.After:to.After]), func(i int) bool { return partners[i] >= 0 })
		pairEdited(before.Children, after.Children, was, is, pair)
		from = align.Pair{Before: to.Before + 1, After: to.After + 1}
	}
	return partners
}

// pairEdited pairs nodes in order. Where one side has more, it passes over those that are less alike.
func pairEdited(before, after []*document.Node, was, is []int, pair func(was, is int)) {
	for len(was) > 0 && len(is) > 0 {
		skipWas, skipIs, best := 0, 0, -1
		for skip := range min(max(len(was)-len(is), len(is)-len(was)), lookahead) + 1 {
			i, j := skip, 0
			if len(is) > len(was) {
				i, j = 0, skip
			}
			if score := likeness(before[was[i]], after[is[j]]); score > best {
				skipWas, skipIs, best = i, j, score
			}
		}
		if best >= 0 {
			pair(was[skipWas], is[skipIs])
		}
		was, is = was[skipWas+1:], is[skipIs+1:]
	}
}

// likeness is negative for nodes of different kinds.
func likeness(a, b *document.Node) int {
	if a.Kind != b.Kind {
		return -1
	}
	start, end := sharedEnds(a.Value, b.Value)
	score, hashes := start+end, map[uint64]bool{}
	for _, child := range a.Children {
		hashes[contentHash(child)] = true
	}
	for _, child := range b.Children {
		if hashes[contentHash(child)] {
			score++
		}
	}
	return score
}

// sharedEnds counts the characters at the start and at the end that two texts have in common.
func sharedEnds(first, second string) (start, end int) {
	start = commonStart(first, second)
	a, b := withoutFirst(start, first), withoutFirst(start, second)
	for a != "" && b != "" {
		last, size := utf8.DecodeLastRuneInString(a)
		otherLast, otherSize := utf8.DecodeLastRuneInString(b)
		if last != otherLast {
			break
		}
		a, b = a[:len(a)-size], b[:len(b)-otherSize]
		end++
	}
	return start, end
}

// unpaired lists the indexes of the children of before that nothing is paired with.
func unpaired(before *document.Node, partners []int) (indexes []int) {
	taken := make([]bool, len(before.Children))
	for _, partner := range partners {
		if partner >= 0 {
			taken[partner] = true
		}
	}
	for i, isTaken := range taken {
		if !isTaken {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func childAt(parent *document.Node, index int) *document.Node {
	if index < 0 {
		return nil
	}
	return parent.Children[index]
}

// Rebase gives a node as it would be had only the change from start to end been made
// to seed. Where both changed the same thing, end wins.
func Rebase(seed, start, end *document.Node) *document.Node {
	if document.Identical(seed, start) {
		return end
	} else if document.Identical(start, end) {
		return seed
	}
	merged := *end
	if start.Value == end.Value && start.Formula == end.Formula {
		merged.Type, merged.Value, merged.Formula = seed.Type, seed.Value, seed.Formula
	}
	if start.Format == end.Format {
		merged.Format = seed.Format
	}
	inSeed, inStart := pairChildren(seed, start), pairChildren(start, end)
	// What the earlier work removed comes back, before the first child that came after it.
	removed := slices.DeleteFunc(unpaired(seed, inSeed), func(i int) bool {
		// A named child that the later work has put back stands once, as that work left it.
		name := seed.Children[i].Name
		return name != "" && slices.ContainsFunc(end.Children, func(child *document.Node) bool { return child.Name == name })
	})
	merged.Children = nil
	for i, child := range end.Children {
		switch was := inStart[i]; {
		case was >= 0 && inSeed[was] >= 0:
			for ; len(removed) > 0 && removed[0] < inSeed[was]; removed = removed[1:] {
				merged.Children = append(merged.Children, seed.Children[removed[0]])
			}
			merged.Children = append(merged.Children, Rebase(seed.Children[inSeed[was]], start.Children[was], child))
		case was < 0 || !document.Identical(start.Children[was], child):
			merged.Children = append(merged.Children, child)
		}
	}
	for _, i := range removed {
		merged.Children = append(merged.Children, seed.Children[i])
	}
	return &merged
}
