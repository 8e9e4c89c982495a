package change

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Past this many comparisons, look-alikes are paired in order.
const maxComparisons = 250_000

// alignment pairs the children of two versions of a node, both ways.
type alignment map[*Node]*Node

func align(before, after *Node) alignment {
	pairs := alignment{}
	pairBy(pairs, before, after, func(n *Node) (string, bool) {
		// A key names the same thing whatever it holds.
		return strconv.FormatBool(n.Kind == Attribute) + n.Name, !n.IsListed()
	})
	pairBy(pairs, before, after, func(n *Node) (uint64, bool) { return n.identity, n.IsListed() })
	pairBy(pairs, before, after, func(n *Node) (uint64, bool) { return n.hash, n.IsListed() })

	type likeness struct {
		kind Kind
		name string
	}
	rest := map[likeness][2][]*Node{}
	for side, parent := range []*Node{before, after} {
		for _, n := range parent.Children {
			if pairs[n] == nil && n.IsListed() && n.Kind != Line && n.Kind != Scalar {
				group := rest[likeness{n.Kind, n.Name}]
				group[side] = append(group[side], n)
				rest[likeness{n.Kind, n.Name}] = group
			}
		}
	}
	for _, group := range rest {
		pairs.pairSimilar(group[0], group[1])
	}
	return pairs
}

func (a alignment) pair(x, y *Node) { a[x], a[y] = y, x }

// pairBy pairs, in order, the unpaired children that have one key.
func pairBy[K comparable](pairs alignment, before, after *Node, key func(*Node) (K, bool)) {
	waiting := map[K][]*Node{}
	for _, n := range before.Children {
		if k, ok := key(n); ok && pairs[n] == nil {
			waiting[k] = append(waiting[k], n)
		}
	}
	for _, n := range after.Children {
		if k, ok := key(n); ok && pairs[n] == nil && len(waiting[k]) > 0 {
			pairs.pair(waiting[k][0], n)
			waiting[k] = waiting[k][1:]
		}
	}
}

// pairSimilar pairs edited nodes with what they were, the most alike first.
func (a alignment) pairSimilar(before, after []*Node) {
	type candidate struct {
		before, after *Node
		score         float64
	}
	var candidates []candidate
	for i, x := range before {
		others := after
		if len(before)*len(after) > maxComparisons {
			others = after[min(i, len(after)):min(i+1, len(after))]
		}
		for _, y := range others {
			if score := similarity(x, y); score >= 0.5 || score >= 0 && len(before) == 1 && len(after) == 1 {
				candidates = append(candidates, candidate{x, y, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
	for _, c := range candidates {
		if a[c.before] == nil && a[c.after] == nil {
			a.pair(c.before, c.after)
		}
	}
}

// similarity is the share of children that two nodes have in common, plus one
// for each address that they share. It is negative if they differ in an address.
func similarity(x, y *Node) float64 {
	var addresses, shared, counted float64
	hashes := make(map[uint64]bool, len(y.Children))
	for _, child := range y.Children {
		hashes[child.hash] = true
	}
	for _, child := range x.Children {
		if child.isAddress() {
			if i := slices.IndexFunc(y.Children, child.IsLike); i >= 0 && !check.Equal(child.Value, y.Children[i].Value) {
				return -1
			} else if i >= 0 {
				addresses++
			}
		}
		if counted++; hashes[child.hash] {
			shared++
		}
	}
	return addresses + shared/max(counted, 1)
}

// reinsert returns later with each extra node of earlier after the partner of its predecessor.
func (a alignment) reinsert(earlier, later []*Node, extra func(*Node) bool) []*Node {
	following := map[*Node][]*Node{}
	var anchor *Node
	for _, n := range earlier {
		if a[n] != nil {
			anchor = a[n]
		} else if extra(n) {
			following[anchor] = append(following[anchor], n)
		}
	}
	merged := following[nil]
	for _, n := range later {
		merged = append(append(merged, n), following[n]...)
	}
	return merged
}
