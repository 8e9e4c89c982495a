// Package changes lays two documents side by side. Unlike grading it frees nothing, and lists what is the same too.
package changes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// Pair is a place in both documents. Before is nil if it was added, and After if it was removed.
type Pair struct {
	Before, After *document.Node
	// Address is the place's in the later document, or in the earlier one if it was removed.
	Address string
	// Positions has its number in each document among the nameless parts of its kind.
	Positions [2]int
	parts     []*Pair

	IsChanged bool // The place differs, itself or in some part.
	IsMoved   bool // The place has traded positions with a sibling.
}

// Of pairs two documents. One of the two may be nil.
func Of(before, after *document.Node) *Pair {
	p := &Pair{Before: before, After: after}
	p.pairParts()
	return p
}

// Parts is in the later document's order, with what was removed where it stood.
func (p *Pair) Parts() []*Pair {
	if p.parts == nil && len(p.Node().Children) > 0 {
		p.pairParts()
	}
	return p.parts
}

// Node is the later side, or the earlier one if there is no other.
func (p *Pair) Node() *document.Node { return cmp.Or(p.After, p.Before) }

// HasOwnChange reports whether the place differs apart from its parts.
func (p *Pair) HasOwnChange() bool {
	return p.Before == nil || p.After == nil || p.IsMoved || p.hasOtherContent() || p.Before.Format != p.After.Format
}

func (p *Pair) hasOtherContent() bool {
	return p.Before.Value != p.After.Value || p.Before.Formula != p.After.Formula || p.Before.Kind != p.After.Kind || p.Before.Type != p.After.Type
}

func (p *Pair) pairParts() {
	before, after := cmp.Or(p.Before, new(document.Node)), cmp.Or(p.After, new(document.Node))
	partners := match.Partners(before, after)
	earlier, later := match.Positions(before), match.Positions(after)
	isKept := make([]bool, len(before.Children))
	for _, partner := range partners {
		if partner >= 0 {
			isKept[partner] = true
		}
	}
	next, latest := 0, -1
	addRemoved := func(end int) {
		for ; next < end; next++ {
			if !isKept[next] {
				p.add(&Pair{Before: before.Children[next], Positions: [2]int{earlier[next], 0}})
			}
		}
	}
	for i, partner := range partners {
		part := &Pair{After: after.Children[i], Positions: [2]int{0, later[i]}}
		if partner >= 0 {
			addRemoved(partner)
			part.Before, part.Positions[0] = before.Children[partner], earlier[partner]
		}
		if partner >= 0 && part.After.Name == "" {
			part.IsMoved = partner < latest
			latest = max(latest, partner)
		}
		p.add(part)
	}
	addRemoved(len(before.Children))
	p.IsChanged = p.HasOwnChange() || slices.ContainsFunc(p.parts, func(part *Pair) bool { return part.IsChanged })
}

func (p *Pair) add(part *Pair) {
	part.Address = document.Address(p.Address, part.Node(), cmp.Or(part.Positions[1], part.Positions[0]))
	// Most of a document is the same, and little of that is ever shown.
	if part.IsMoved || !document.Identical(part.Before, part.After) {
		part.pairParts()
	}
	p.parts = append(p.parts, part)
}

// Change is one difference in words. Before is empty for what was added, and After for what was removed.
type Change struct{ Address, Before, After string }

// List gives every difference. A part that was added or removed is one.
func (p *Pair) List() (all []Change) {
	switch {
	case !p.IsChanged:
		return nil
	case p.Before == nil && p.Address != "":
		return []Change{{Address: p.Address, After: match.Show(p.After)}}
	case p.After == nil && p.Address != "":
		return []Change{{Address: p.Address, Before: match.Show(p.Before)}}
	case p.Before != nil && p.After != nil:
		all = p.ownChanges()
	}
	for _, part := range p.parts {
		all = append(all, part.List()...)
	}
	return all
}

func (p *Pair) ownChanges() (all []Change) {
	if p.IsMoved {
		all = append(all, Change{p.Address, "at " + document.Address("", p.Before, p.Positions[0]), "moved here"})
	}
	if p.hasOtherContent() {
		all = append(all, Change{p.Address, content(p.Before), content(p.After)})
	}
	before, after := document.Unpack(p.Before.Format), document.Unpack(p.After.Format)
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if before[name] != after[name] {
			all = append(all, Change{document.Below(p.Address, name), cmp.Or(before[name], "none"), cmp.Or(after[name], "none")})
		}
	}
	return all
}

func content(n *document.Node) string {
	shown := match.Show(&document.Node{Kind: n.Kind, Type: n.Type, Value: n.Value})
	if n.Formula != "" {
		return shown + " from =" + n.Formula
	}
	return shown
}
