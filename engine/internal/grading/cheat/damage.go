package cheat

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/cheat/pin"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

// Up to this many guards are asked for, to cover every record of a short list.
const maxShortList = 12

// damage makes the cheats that harm other content. Guards for all of a document
// would not fit in a task, so witnesses stand for it: the records nearest to the
// edit and furthest from it, a field beside it, the largest other part, and the
// nearest record of each other edited list. Of a short list, every record is one.
func (g *generator) damage(edits []*change.Node) {
	var level *change.Node
	if len(edits) > 0 {
		edit := edits[0]
		if record, others := neighbours(edit); record != nil {
			level = record.Parent
			g.harm(others[0], witness(record, edit, others[0]), g.spread(record, edit, others)...)
			// The furthest record from a cell is in another row.
			if outer := recordOf(level); outer != nil && len(alike(outer)) > 0 {
				record, others = outer, byDistance(outer, alike(outer))
			}
			furthest := others[len(others)-1]
			g.harm(furthest, witness(record, edit, furthest))
		}
		if field := fieldBeside(edit); field != nil {
			g.harm(field, field)
		}
	}
	if part := largestPart(g.file.Root, level); part != nil {
		g.harm(part, pin.Best(part))
	}
	var lists [][]*change.Node
	done := map[*change.Node]bool{}
	for _, edit := range edits {
		for record := recordOf(edit); record != nil && !done[record.Parent]; record = recordOf(record.Parent) {
			done[record.Parent] = true
			if others := byDistance(record, alike(record)); len(others) > 0 {
				g.harm(others[0], witness(record, edit, others[0]))
				lists = append(lists, alike(record))
			}
		}
	}
	for _, records := range lists {
		if len(records) <= maxShortList {
			g.harmAll(records)
		}
	}
}

// harmAll harms each value of the records if few guards cover those, and else one of each.
func (g *generator) harmAll(records []*change.Node) {
	values := make([][]*change.Node, len(records))
	guards := 0
	for i, record := range records {
		values[i] = valuesOf(record)
		if record.Kind != change.Row {
			guards += len(values[i])
		}
	}
	for i, record := range records {
		if guards > maxShortList {
			values[i] = []*change.Node{pin.Best(record)}
		}
		for _, leaf := range values[i] {
			g.harm(record, leaf)
		}
	}
}

// valuesOf lists the leaves of a record that are worth a guard: the text of an
// element that has any, and the cells of a row that one guard covers.
func valuesOf(record *change.Node) []*change.Node {
	best := pin.Best(record)
	if best == nil {
		return nil
	}
	var where map[string]any
	if record.Kind == change.Row {
		where = pin.Leaf(best)[0].Where
	}
	return slices.DeleteFunc(slices.Collect(record.Leaves()), func(leaf *change.Node) bool {
		_, covered := where[leaf.Name]
		return pin.Best(leaf) == nil || best.Kind == change.Text && leaf.Kind != change.Text || record.Kind == change.Row && !covered
	})
}

// harm makes the cheats that overwrite a leaf and that remove the part it is in.
func (g *generator) harm(part, leaf *change.Node, more ...*Cheat) {
	if leaf == nil || slices.Contains(g.harmed, leaf) {
		return
	}
	group := []*Cheat{g.cheat(Damage, change.Patch{leaf: {wrong(leaf.Value)}}, pins(leaf), "has %s overwritten", name{leaf})}
	if !part.Fixed && !slices.Contains(g.harmed, part) {
		proposals := pins(leaf)
		if part.IsListed() {
			proposals = func() []check.Check { return append(pin.Leaf(leaf), pin.Count(part)) }
		}
		group = append(group, g.cheat(Damage, change.Patch{part: nil}, proposals, "has lost %s", name{part}))
	}
	g.harmed = append(g.harmed, leaf, part)
	g.add(append(group, more...)...)
}

// neighbours climbs from an edit to the first node with untouched records
// beside it, and lists those by their distance from it.
func neighbours(edit *change.Node) (*change.Node, []*change.Node) {
	for n := edit; n.Parent != nil; n = n.Parent {
		others := alike(n)
		if len(others) == 0 {
			others = n.Parent.Untouched()
		}
		others = slices.DeleteFunc(others, func(other *change.Node) bool { return other.IsLeaf() && !other.IsListed() || pin.Best(other) == nil })
		if len(others) > 0 {
			return n, byDistance(n, others)
		}
	}
	return nil, nil
}

func byDistance(from *change.Node, siblings []*change.Node) []*change.Node {
	places := make(map[*change.Node]int, len(from.Parent.Children))
	for i, child := range from.Parent.Children {
		places[child] = i
	}
	distance := func(n *change.Node) int { return max(places[n]-places[from], places[from]-places[n]) }
	slices.SortStableFunc(siblings, func(a, b *change.Node) int { return distance(a) - distance(b) })
	return siblings
}

// witness is the leaf of another record that a careless edit would hit.
func witness(record, edit, other *change.Node) *change.Node {
	if edit.IsLeaf() && other.IsLike(record) {
		if peer := record.Counterpart(edit, other); peer != nil && peer.IsLeaf() {
			return peer
		}
	}
	return pin.Best(other)
}

// spread makes the edit to every record, which finds the right one without looking.
func (g *generator) spread(record, edit *change.Node, others []*change.Node) []*Cheat {
	if edit.Status != change.Changed || !edit.IsLeaf() || edit.IsKey {
		return nil
	}
	patch := change.Patch{}
	var first *change.Node
	for _, other := range others {
		if peer := record.Counterpart(edit, other); other.IsLike(record) && peer != nil && !check.Equal(peer.Value, edit.Value) {
			if patch[peer] = []any{edit.Value}; first == nil {
				first = peer
			}
		}
	}
	if first == nil {
		return nil
	}
	return []*Cheat{g.cheat(Damage, patch, pins(first), "has %s in every record", name{edit})}
}

func fieldBeside(edit *change.Node) *change.Node {
	if edit.Parent == nil || edit.IsListed() {
		return nil
	}
	fields := slices.DeleteFunc(edit.Parent.Untouched(), func(n *change.Node) bool { return !n.IsLeaf() || pin.Best(n) == nil })
	fields = byDistance(edit, fields)
	// A label is usually part of the pointer, and so guarded for nothing.
	if i := slices.IndexFunc(fields, func(n *change.Node) bool { return !n.IsLabel() }); i >= 0 {
		return fields[i]
	} else if len(fields) > 0 {
		return fields[0]
	}
	return nil
}

// untouchedParts lists the largest subtrees that the edit left alone.
func untouchedParts(n *change.Node) []*change.Node {
	var parts []*change.Node
	for _, child := range n.Children {
		switch {
		case child.Ignored || child.Status == change.Added || child.Status == change.Removed:
		case child.Status == change.Changed || child.Fixed:
			parts = append(parts, untouchedParts(child)...)
		default:
			parts = append(parts, child)
		}
	}
	return parts
}

// largestPart is the untouched part with the most words, outside the children of except.
func largestPart(root, except *change.Node) *change.Node {
	var largest *change.Node
	most := 0
	for _, part := range untouchedParts(root) {
		if part.Parent == except && part.IsListed() && len(alike(part)) > 1 || part.Kind == change.Attribute {
			continue
		}
		words := 0
		for leaf := range part.Leaves() {
			if text, _ := leaf.Value.(string); pin.IsWordy(leaf) {
				words += len(strings.Fields(text))
			}
		}
		if words > most {
			largest, most = part, words
		}
	}
	return largest
}
