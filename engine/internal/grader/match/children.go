package match

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

const (
	// lookahead is the longest run of added or lost nodes that a message shows as such.
	lookahead = 50
	// maxUnplaced ends the search for the partners of reordered nodes, once the verdict is certain.
	maxUnplaced = 10
)

func (c *comparison) children(parent *place, actual *document.Node, at *address, isNew bool) {
	list := lists{comparison: c, at: at, isNew: isNew}
	var named []*place
	for _, p := range parent.children {
		if p.Name == "" {
			list.expected = append(list.expected, p)
		} else {
			named = append(named, p)
		}
	}
	others := map[string]*document.Node{}
	for _, n := range actual.Children {
		if n.Name == "" {
			list.actual = append(list.actual, n)
		} else {
			others[n.Name] = n
		}
	}
	if len(list.expected)+len(list.actual) > 0 {
		list.compare(parent.marked())
	}
	c.named(named, others, parent.marked().Open, at, isNew)
}

func (c *comparison) named(expected []*place, actual map[string]*document.Node, isOpen bool, at *address, isNew bool) {
	var missing []*place
	for _, p := range expected {
		n := actual[p.Name]
		delete(actual, p.Name)
		switch presence := p.marked().Presence; {
		case c.isDone():
			return
		case n != nil && presence == Absent:
			c.unlike(nil, n, at.of(n, 0))
		case n != nil:
			c.node(p, n, at.of(n, 0), isNew)
		case presence != "":
		case p.Kind == document.Blank:
			c.node(p, &document.Node{Kind: document.Blank}, at.of(p.Node, 0), isNew)
		default:
			missing = append(missing, p)
		}
	}
	extras := slices.Sorted(maps.Keys(actual))
	for _, p := range missing {
		// A database may give a row another id, which the task can declare free.
		partner := slices.IndexFunc(extras, func(name string) bool {
			return p.Kind == document.Record && c.rules != nil && c.matches(p, actual[name], at.of(p.Node, 0), isNew)
		})
		if partner >= 0 {
			extras = slices.Delete(extras, partner, partner+1)
		} else if c.unlike(p.Node, nil, at.of(p.Node, 0)); c.isDone() {
			return
		}
	}
	for _, name := range extras {
		// Formatting a row by its header also formats its empty cells.
		if n := actual[name]; !isOpen && n.Kind != document.Blank && !c.isDone() {
			c.unlike(nil, n, at.of(n, 0))
		}
	}
}

// lists compares the nameless children of a node.
type lists struct {
	*comparison
	at    *address
	isNew bool

	expected                       []*place
	actual                         []*document.Node
	expectedNumbers, actualNumbers []int
}

func (l *lists) expectedAt(i int) *address { return l.at.of(l.expected[i].Node, l.expectedNumbers[i]) }

func (l *lists) actualAt(j int) *address { return l.at.of(l.actual[j], l.actualNumbers[j]) }

func (l *lists) fits(i int, actual *document.Node) bool {
	return identical(l.expected[i].Node, actual) || l.matches(l.expected[i], actual, l.expectedAt(i), l.isNew)
}

func (l *lists) compare(parent *marks) {
	l.expectedNumbers = positionsOf(l.expected)
	for _, group := range parent.Unordered {
		l.arrange(group[0], group[1])
	}
	l.actualNumbers = positions(l.actual)
	if parent.Open {
		l.anywhere()
	} else {
		l.inOrder()
	}
}

// arrange moves the nodes of a range to the places of those that they match.
func (l *lists) arrange(first, last int) {
	end := min(last+1, len(l.actual))
	if first >= end {
		return
	}
	type keyed struct {
		text  string
		index int
	}
	// Sorted alike by what cannot vary, partners are found at once.
	fixed := l.fixedParts(first, end)
	sorted := func(nodes []*document.Node) []keyed {
		keys := make([]keyed, len(nodes))
		for i, n := range nodes {
			keys[i] = keyed{fixed.key(n) + "\x00" + textOf(n, shownLength), first + i}
		}
		slices.SortStableFunc(keys, func(a, b keyed) int { return strings.Compare(a.text, b.text) })
		return keys
	}
	waiting, arranged, unplaced := sorted(l.actual[first:end]), make([]*document.Node, end-first), 0
	for _, wanted := range sorted(nodesOf(l.expected[first:end])) {
		at := slices.IndexFunc(waiting, func(k keyed) bool { return unplaced < maxUnplaced && l.fits(wanted.index, l.actual[k.index]) })
		if at < 0 {
			unplaced++
			continue
		}
		arranged[wanted.index-first] = l.actual[waiting[at].index]
		copy(waiting[1:at+1], waiting[:at])
		waiting = waiting[1:]
	}
	for i := range arranged {
		if arranged[i] == nil {
			arranged[i], waiting = l.actual[waiting[0].index], waiting[1:]
		}
	}
	copy(l.actual[first:], arranged)
}

func (l *lists) mayLack(i int) bool {
	return l.expected[i].marked().Presence == Optional || l.isFree(l.expectedAt(i))
}

func (l *lists) inOrder() {
	i, j := 0, 0
	for i < len(l.expected) && j < len(l.actual) && !l.isDone() {
		surplus := (len(l.actual) - j) - (len(l.expected) - i)
		switch {
		case surplus < 0 && l.mayLack(i) && l.fits(i+1, l.actual[j]):
			i++
		case l.fits(i, l.actual[j]):
			i, j = i+1, j+1
		case surplus > 0 && l.isFree(l.actualAt(j)):
			j++
		case l.limit == 0:
			l.add(Difference{})
		default:
			i, j = l.explain(i, j, surplus)
		}
	}
	// Past the end of a sheet there are empty rows.
	emptyRow := &document.Node{Kind: document.Row}
	isRow := func(n *document.Node) bool { return n.Kind == document.Row && !l.requires("blank_lines") }
	for ; i < len(l.expected) && !l.isDone(); i++ {
		if isRow(l.expected[i].Node) {
			l.node(l.expected[i], emptyRow, l.expectedAt(i), l.isNew)
		} else if !l.mayLack(i) {
			l.unlike(l.expected[i].Node, nil, l.expectedAt(i))
		}
	}
	for ; j < len(l.actual) && !l.isDone(); j++ {
		if isRow(l.actual[j]) {
			l.node(&place{Node: emptyRow}, l.actual[j], l.actualAt(j), l.isNew)
		} else {
			l.unlike(nil, l.actual[j], l.actualAt(j))
		}
	}
}

// explain says why two nodes do not match, and where the lists go on.
func (l *lists) explain(i, j, surplus int) (int, int) {
	before := len(l.found)
	for skip := 1; skip <= min(max(surplus, -surplus), lookahead); skip++ {
		if surplus > 0 && l.fits(i, l.actual[j+skip]) {
			for k := j; k < j+skip; k++ {
				l.unlike(nil, l.actual[k], l.actualAt(k))
			}
			if len(l.found) > before {
				return i, j + skip
			}
		} else if surplus < 0 && l.fits(i+skip, l.actual[j]) {
			for k := i; k < i+skip; k++ {
				l.unlike(l.expected[k].Node, nil, l.expectedAt(k))
			}
			if len(l.found) > before {
				return i + skip, j
			}
		}
	}
	l.node(l.expected[i], l.actual[j], l.expectedAt(i), l.isNew)
	return i + 1, j + 1
}

// anywhere looks for each expected node among the children, as in a file of settings.
func (l *lists) anywhere() {
	for i, p := range l.expected {
		found := slices.IndexFunc(l.actual, func(n *document.Node) bool { return l.fits(i, n) })
		switch isAbsent := p.marked().Presence == Absent; {
		case isAbsent && found >= 0:
			l.unlike(nil, l.actual[found], l.expectedAt(i))
		case isAbsent || found >= 0:
		default:
			// The unmarked children of an open place are those that name it.
			identity := &place{Node: p.Node, marks: &marks{Open: true}}
			identity.children = slices.DeleteFunc(slices.Clone(p.children), func(child *place) bool { return child.marks != nil })
			closest := slices.IndexFunc(l.actual, func(n *document.Node) bool { return p.marked().Open && l.matches(identity, n, l.expectedAt(i), false) })
			if closest >= 0 {
				l.node(p, l.actual[closest], l.expectedAt(i), l.isNew)
			} else {
				l.unlike(p.Node, nil, l.expectedAt(i))
			}
		}
	}
}
