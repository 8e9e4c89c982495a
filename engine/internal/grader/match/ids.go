package match

import (
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// idSpace is keys that an agent's application may number otherwise, and the places that refer to them.
// What holds a key, such as a row or an element, is its holder.
type idSpace struct {
	Key  locator   `json:"key"`
	Refs []locator `json:"refs,omitempty"`
}

// locator finds places: by a declared address, or as a column of a database's table.
type locator struct {
	Rule   *rule  `json:"rule,omitempty"`
	Table  string `json:"table,omitempty"`
	Column string `json:"column,omitempty"`
}

func (l locator) finds(at *address) bool {
	if l.Rule != nil {
		return len(at.node.Children) == 0 && l.Rule.covers(at.String())
	}
	table := at.above().above()
	return at.node.Name == l.Column && table != nil && table.node.Name == l.Table
}

func (s idSpace) refersAt(at *address) bool {
	return slices.ContainsFunc(s.Refs, func(ref locator) bool { return ref.finds(at) })
}

func declaredSpace(f check.Freedom) (space idSpace, err error) {
	for _, address := range append([]string{f.Address}, f.Refs...) {
		r, err := ruleOf(check.Freedom{Kind: check.FreeIDs, Address: address})
		if err != nil {
			return space, err
		}
		space.Refs = append(space.Refs, locator{Rule: &r})
	}
	return idSpace{Key: space.Refs[0], Refs: space.Refs[1:]}, nil
}

// databaseSpaces has a space for each table whose new rows have keys that the database or the application made up.
func databaseSpaces(root *place) (spaces []idSpace) {
	for _, table := range root.children {
		schema := document.SchemaOf(table.Node)
		if len(schema.Key) != 1 || schema.References[schema.Key[0]] != "" || !hasMadeUpKeys(table, schema.Key[0]) {
			continue
		}
		space := idSpace{Key: locator{Table: table.Name, Column: schema.Key[0]}}
		for _, other := range root.Children {
			references := document.SchemaOf(other).References
			for _, column := range propertyNames(references) {
				if references[column] == table.Name || references[column] == table.Name+schema.Key[0] {
					space.Refs = append(space.Refs, locator{Table: other.Name, Column: column})
				}
			}
		}
		spaces = append(spaces, space)
	}
	return spaces
}

// maxKeyGap is how many keys a database may have given to rows that are gone. After a larger gap, somebody chose the key.
const maxKeyGap = 10

var randomKey = pattern(`(?i)^\{?[0-9a-f-]{16,}\}?$`)

func hasMadeUpKeys(table *place, column string) bool {
	isNew := map[string]bool{}
	for _, row := range table.children {
		if row.marked().New {
			isNew[row.Name] = true
		}
	}
	var numbers []int
	highestOld := 0
	for _, row := range table.Children {
		key := childNamed(row, column)
		if key == nil {
			return false
		}
		number, err := strconv.Atoi(key.Value)
		switch {
		case !isNew[row.Name]:
			highestOld = max(highestOld, number)
		case err == nil && key.Type == document.Number:
			numbers = append(numbers, number)
		case !randomKey().MatchString(key.Value):
			return false
		}
	}
	slices.Sort(numbers)
	for _, number := range numbers {
		if number <= highestOld || number > highestOld+maxKeyGap {
			return false
		}
		highestOld = number
	}
	return len(isNew) > 0
}

func childNamed(parent *document.Node, name string) *document.Node {
	return childAt(parent, slices.IndexFunc(parent.Children, func(child *document.Node) bool { return child.Name == name }))
}

// holder is a place that has a key.
type holder struct {
	located
	key   string
	isNew bool
}

func (s idSpace) holdersIn(root *place) (holders []holder) {
	root.walk(nil, false, func(p *place, at *address, isNew bool) {
		for i, position := range positionsOf(p.children) {
			if child := p.children[i]; at != nil && p.marked().Presence != Absent && s.Key.finds(at.of(child.Node, position)) {
				holders = append(holders, holder{located{p, at}, child.Value, isNew})
			}
		}
	})
	return holders
}

// unorder lets new holders change places, since applications keep them in the order of their keys.
// So may the rows of a table that are sorted by what they refer to. It reports whether the space has any key.
func (s idSpace) unorder(root *place) bool {
	holders := s.holdersIn(root)
	movable := map[*place]bool{}
	for _, h := range holders {
		movable[h.place] = h.isNew
	}
	root.walk(nil, false, func(p *place, _ *address, _ bool) {
		isSortedByRefs := slices.ContainsFunc(s.Refs, func(ref locator) bool { return ref.Table != "" && ref.Table == p.Name })
		members := slices.DeleteFunc(slices.Clone(p.children), func(child *place) bool { return child.Name != "" })
		for first := 0; first < len(members); first++ {
			last := first
			for last+1 < len(members) && (isSortedByRefs || movable[members[last]] && movable[members[last+1]]) {
				last++
			}
			isCovered := slices.ContainsFunc(p.marked().Unordered, func(group [2]int) bool { return group[0] <= last && first <= group[1] })
			if last > first && !isCovered {
				p.mark().Unordered = append(p.marked().Unordered, [2]int{first, last})
			}
			first = last
		}
	})
	return len(holders) > 0
}

// renumbered gives the agent's document with the solution's keys, as far as their holders can be told by their content.
// Holders that refer to nothing come first, so that the others can be told by what they refer to.
func (c *comparison) renumbered(expected *place, actual *document.Node, spaces []idSpace) *document.Node {
	pending := slices.Clone(spaces)
	for len(pending) > 0 {
		next := max(slices.IndexFunc(pending, func(s idSpace) bool { return !s.dependsOnOthers(expected, pending) }), 0)
		space := pending[next]
		actual = space.rewrite(actual, nil, c.keyMapping(space, pending, expected, actual))
		pending = slices.Delete(pending, next, next+1)
	}
	return actual
}

func (s idSpace) dependsOnOthers(root *place, pending []idSpace) (depends bool) {
	for _, h := range s.holdersIn(root) {
		h.walk(h.at, false, func(_ *place, at *address, _ bool) {
			depends = depends || h.isNew && slices.ContainsFunc(pending, func(other idSpace) bool { return other.Key != s.Key && other.refersAt(at) })
		})
	}
	return depends
}

// keyMapping maps the agent's keys to the solution's.
func (c *comparison) keyMapping(space idSpace, pending []idSpace, expected *place, actual *document.Node) map[string]string {
	wanted, got := space.holdersIn(expected), space.holdersIn(unmarked(actual))
	byKey := map[string]*document.Node{}
	for _, h := range got {
		byKey[h.key] = h.Node
	}
	// A database never renumbers its old rows, and elsewhere most holders are as they were.
	isSettled := map[string]bool{}
	for _, h := range wanted {
		isSettled[h.key] = !h.isNew && (space.Key.Rule == nil || document.Identical(h.Node, byKey[h.key]))
	}
	settled := func(h holder) bool { return isSettled[h.key] }
	wanted, got = slices.DeleteFunc(wanted, settled), slices.DeleteFunc(got, settled)

	probe := comparison{terms: c.terms}
	probe.isUndecided = func(at *address) bool {
		return space.Key.finds(at) || slices.ContainsFunc(pending, func(s idSpace) bool { return s.refersAt(at) })
	}
	places, nodes := make([]located, len(wanted)), make([]*document.Node, len(got))
	for i, h := range wanted {
		places[i] = h.located
	}
	for j, h := range got {
		nodes[j] = h.Node
	}
	mapping := map[string]string{}
	partners := probe.partners(places, nodes, func(i, j int) bool { return probe.matches(wanted[i].place, nodes[j], wanted[i].at, wanted[i].isNew) })
	for i, j := range partners {
		if j >= 0 {
			mapping[got[j].key] = wanted[i].key
		}
	}
	// A key that now belongs to another holder must not pass for it where it is left over.
	for i, j := range partners {
		if _, isMapped := mapping[wanted[i].key]; j >= 0 && !isMapped {
			mapping[wanted[i].key] = wanted[i].key + " (another)"
		}
	}
	return mapping
}

// rewrite copies only the nodes that change, since a document that was read is shared.
func (s idSpace) rewrite(n *document.Node, at *address, mapping map[string]string) *document.Node {
	changed := *n
	if key, isMapped := mapping[n.Value]; isMapped && key != n.Value && at != nil && (s.Key.finds(at) || s.refersAt(at)) {
		changed.Value = key
		return &changed
	}
	result := n
	for i, position := range positions(n.Children) {
		child := s.rewrite(n.Children[i], at.of(n.Children[i], position), mapping)
		if child == n.Children[i] {
			continue
		}
		if result == n {
			result = &changed
			result.Children = slices.Clone(n.Children)
		}
		if child.Kind == document.Record {
			child.Name = document.RecordName(child, document.SchemaOf(n).Key)
		}
		result.Children[i] = child
	}
	return result
}

// reachesAllRefs reports whether each address of the references names some place. A mistyped one would fail right work.
func (s idSpace) reachesAllRefs(root *place) bool {
	missing := slices.Clone(s.Refs)
	root.walk(nil, false, func(_ *place, at *address, _ bool) {
		missing = slices.DeleteFunc(missing, func(ref locator) bool { return at != nil && ref.finds(at) })
	})
	return len(missing) == 0
}

// freeNewKeys adds the spaces that a database declares, but those of the tables for which the task declares one.
func (p *planner) freeNewKeys(name string, file *editedFile) {
	if p.requires("ids") {
		return
	}
	for _, space := range databaseSpaces(file.root) {
		declared := slices.IndexFunc(file.IDs, func(other idSpace) bool {
			return slices.ContainsFunc(other.holdersIn(file.root), func(h holder) bool { return h.at.parent != nil && h.at.parent.node.Name == space.Key.Table })
		})
		if declared >= 0 {
			file.IDs[declared].Refs = append(file.IDs[declared].Refs, space.Refs...)
			continue
		}
		space.unorder(file.root)
		file.IDs = append(file.IDs, space)
		p.ignore("In %s, new rows of %s may have other keys, if what refers to them follows. To grade the keys, require \"ids\".", name, space.Key.Table)
	}
}
