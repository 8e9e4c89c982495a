package match

import (
	"hash/fnv"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// tally counts the changes that a solution makes and those of them that an agent made, and collects the harm done elsewhere.
// A change is a value that is added or altered, a property that is set, a part that is removed, or the new order of a list.
type tally struct {
	changes, made int
	damage        []Difference
	limit         int
}

func (t *tally) count(changes int, areMade bool) {
	t.changes += changes
	if areMade {
		t.made += changes
	}
}

func (t *tally) harm(found ...Difference) {
	t.damage = append(t.damage, found[:min(len(found), t.limit-len(t.damage))]...)
}

// fingerprint tells a removed part when it is seen again. It is the same in every process, since a cache holds it.
func fingerprint(n *document.Node) uint64 {
	hash := fnv.New64a()
	var add func(n *document.Node)
	add = func(n *document.Node) {
		_, _ = hash.Write([]byte(n.Kind + "\x00" + n.Name + "\x00" + n.Value + "\x00"))
		for _, child := range n.Children {
			// The results of formulas, and what a save adds to a part, may differ while the part is the same.
			if child.Formula == "" && child.Kind != "part" {
				add(child)
			}
		}
	}
	if n.Name != "" {
		add(&document.Node{Name: n.Name})
	} else {
		add(n)
	}
	return hash.Sum64()
}

// ownChanges counts the changes at a place itself.
func (p *place) ownChanges(isNew bool) int {
	marks := p.marked()
	switch {
	case marks.Presence == Optional:
		return 0
	case marks.Presence == Absent || marks.ResizedFrom != nil:
		return 1
	case p.Kind == document.Extent:
		return 0
	case isNew && !marks.New && (p.Value+p.Formula == "" || p.Kind == "part"):
		// What comes with any new sheet or file earns nothing.
		return 0
	case marks.New && p.Value+p.Formula == "" && len(p.children) > 0:
		return 0
	case isNew || marks.Changed:
		return 1 + len(marks.Set)
	}
	return len(marks.Set)
}

// allChanges counts the changes at and below a place.
func (p *place) allChanges(isNew bool) int {
	isNew = isNew || p.marked().New
	changes := p.ownChanges(isNew)
	if p.marked().Presence != "" {
		return changes
	}
	if changes += len(p.marked().Removed); p.marked().Reordered {
		changes++
	}
	for _, child := range p.children {
		changes += child.allChanges(isNew)
	}
	if p.marked().New {
		return max(changes, 1)
	}
	return changes
}

// tallying measures one document.
type tallying struct {
	*tally
	terms
}

// differences is what a comparison finds, given the work to do.
func (t tallying) differences(limit int, work func(c *comparison)) []Difference {
	c := comparison{terms: t.terms, limit: limit}
	work(&c)
	return c.found
}

func (t tallying) place(p *place, actual *document.Node, at *address, isNew bool) {
	changes := p.allChanges(isNew)
	whole := t.differences(t.limit, func(c *comparison) { c.node(p, actual, at, isNew) })
	switch isNew = isNew || p.marked().New; {
	case whole == nil:
		t.count(changes, true)
	case changes == 0 && !isNew:
		t.harm(whole...)
	case p.Kind != actual.Kind || len(p.children)+len(actual.Children) == 0 && isNew:
		t.count(changes, false)
	default:
		t.own(p, actual, at, isNew)
		t.children(p, actual, at, isNew)
	}
}

// own measures a place without its parts.
func (t tallying) own(p *place, actual *document.Node, at *address, isNew bool) {
	bare, bareActual := *p.Node, *actual
	bare.Children, bareActual.Children = nil, nil
	const maxProperties = 1000
	found := t.differences(maxProperties, func(c *comparison) { c.node(&place{Node: &bare, marks: p.marks}, &bareActual, at, isNew) })
	changes, missed := p.ownChanges(isNew), map[string]bool{}
	for _, d := range found {
		switch {
		case slices.Contains(p.marked().Set, d.Property):
			missed[d.Property] = true
		case isNew || p.marked().Changed && (d.Property == "" || p.marked().Fresh != nil):
			missed[""] = true
		default:
			t.harm(d)
		}
	}
	// Ranges of characters are not compared while the text is wrong, so none of them counts as done.
	if missed[""] && p.Kind == document.Paragraph {
		t.count(changes, false)
		return
	}
	t.count(min(len(missed), changes), false)
	t.count(max(changes-len(missed), 0), true)
}

func (t tallying) children(p *place, actual *document.Node, at *address, isNew bool) {
	if p.marked().Open {
		t.openChildren(p, actual, at, isNew)
		return
	}
	// What the task removes is set aside first, so that it is not taken for a bad try at what the task adds.
	left, isLeft := map[uint64]int{}, make([]bool, len(actual.Children))
	for _, removed := range p.marked().Removed {
		left[removed]++
	}
	expected := &document.Node{Children: nodesOf(p.children)}
	stillThere := 0
	if len(left) > 0 {
		for _, j := range unpaired(actual, pairEqual(actual, expected)) {
			if print := fingerprint(actual.Children[j]); left[print] > 0 {
				left[print]--
				isLeft[j] = true
				stillThere++
			}
		}
	}
	rest, restNumbers := new(document.Node), []int{}
	for j, position := range positions(actual.Children) {
		if !isLeft[j] {
			rest.Children = append(rest.Children, actual.Children[j])
			restNumbers = append(restNumbers, position)
		}
	}
	t.count(stillThere, false)
	t.count(len(p.marked().Removed)-stillThere, true)

	partners := pairChildren(rest, expected)
	for i, position := range positionsOf(p.children) {
		t.child(p.children[i], childAt(rest, partners[i]), at.of(p.children[i].Node, position), isNew)
	}
	for _, j := range unpaired(rest, partners) {
		extra := rest.Children[j]
		t.harm(t.differences(t.limit, func(c *comparison) { c.extra(extra, at.of(extra, restNumbers[j])) })...)
	}
	t.order(p, partners, at, isNew)
}

// child measures a part whose partner may be nil.
func (t tallying) child(p *place, actual *document.Node, at *address, isNew bool) {
	isNew = isNew || p.marked().New
	isSpecial := p.marked().Presence != "" || p.Kind == document.Extent || p.Kind == document.Blank
	if actual != nil && !isSpecial {
		t.place(p, actual, at, isNew)
		return
	}
	found := t.differences(t.limit, func(c *comparison) { c.member(p, actual, at, isNew) })
	changes := p.allChanges(isNew)
	t.count(changes, found == nil)
	// What the seed had is lost, also if the task was to change it.
	if isLost := actual == nil && !isSpecial; !isNew && (isLost || changes == 0) {
		t.harm(found...)
	}
}

// order measures the order of the nameless parts that the agent has.
func (t tallying) order(p *place, partners []int, at *address, isNew bool) {
	groupOf, member := make([]int, len(p.children)), 0
	for i, child := range p.children {
		groupOf[i] = member
		for _, group := range p.marked().Unordered {
			if group[0] <= member && member <= group[1] {
				groupOf[i] = group[0]
			}
		}
		if child.Name == "" {
			member++
		}
	}
	// Every part must come after all of those in the groups before its own.
	isInOrder, isOldInOrder := true, true
	check := func(isRight *bool, counts func(*place) bool) {
		group, floor, highest := -1, -1, -1
		for i, child := range p.children {
			if child.Name != "" || partners[i] < 0 || !counts(child) {
				continue
			}
			if groupOf[i] != group {
				group, floor = groupOf[i], highest
			}
			*isRight = *isRight && partners[i] > floor
			highest = max(highest, partners[i])
		}
	}
	check(&isInOrder, func(*place) bool { return true })
	check(&isOldInOrder, func(child *place) bool { return !isNew && !child.marked().New })
	switch {
	case p.marked().Reordered:
		t.count(1, isInOrder)
	case !isOldInOrder:
		t.harm(Difference{Address: at.String(), Expected: "its parts in the order that they had", Saw: "another order"})
	case !isInOrder:
		// Some new part is right but in the wrong place, so it was not made after all.
		t.made--
	}
}

// openChildren measures a part of an application's own file, in which nothing but the task's changes counts.
func (t tallying) openChildren(p *place, actual *document.Node, at *address, isNew bool) {
	for i, position := range positionsOf(p.children) {
		child := p.children[i]
		if partner := childNamed(actual, child.Name); child.Name != "" && partner != nil && child.marked().Open {
			t.place(child, partner, at.of(child.Node, position), isNew)
			continue
		}
		alone := &place{Node: p.Node, children: []*place{child}, marks: &marks{Open: true}}
		t.count(child.allChanges(isNew), t.differences(0, func(c *comparison) { c.children(alone, actual, at, isNew) }) == nil)
	}
}
