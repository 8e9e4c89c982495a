package match

import (
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// lookahead is the longest run of added or lost nodes that a message shows as such.
const lookahead = 50

func (c *comparison) children(parent *place, actual *document.Node, at *address, isNew bool) {
	list := lists{comparison: c, at: at, isNew: isNew}
	list.expected, list.actual = make([]*place, 0, len(parent.children)), make([]*document.Node, 0, len(actual.Children))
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
		if !p.marked().AnyName {
			delete(actual, p.Name)
		}
		switch {
		case c.isDone():
			return
		case p.marked().AnyName || n == nil && p.Kind == document.Record && p.marked().Presence == "":
			missing = append(missing, p)
		default:
			c.member(p, n, at.of(p.Node, 0), isNew)
		}
	}
	extras := slices.Sorted(maps.Keys(actual))
	for _, p := range missing {
		// An application may make up another name, and a database give a row another id that the task declares free.
		partner := slices.IndexFunc(extras, func(name string) bool {
			return (p.marked().AnyName || p.Kind == document.Record && c.rules != nil) && c.matches(p, actual[name], at.of(p.Node, 0), isNew)
		})
		if partner >= 0 {
			extras = slices.Delete(extras, partner, partner+1)
		} else if c.unlike(p.Node, nil, at.of(p.Node, 0)); c.isDone() {
			return
		}
	}
	for _, name := range extras {
		if n := actual[name]; !isOpen && !c.isDone() {
			c.extra(n, at.of(n, 0))
		}
	}
}

// member compares a part with the agent's, which is nil if there is none.
func (c *comparison) member(p *place, actual *document.Node, at *address, isNew bool) {
	switch presence := p.marked().Presence; {
	case p.Kind == document.Extent:
		c.extent(p.Name, p, actual, at)
	case actual != nil && presence == Absent:
		c.unlike(nil, actual, at)
	case actual != nil:
		c.node(p, actual, at, isNew)
	case presence != "":
	case p.Kind == document.Blank || p.Kind == document.Row && !c.requires("blank_lines"):
		// Past the end of a sheet there are empty rows, and empty cells everywhere.
		c.node(p, &document.Node{Kind: p.Kind}, at, isNew)
	default:
		c.unlike(p.Node, nil, at)
	}
}

// extra judges a part that the solution does not have.
func (c *comparison) extra(n *document.Node, at *address) {
	switch {
	// Formatting a row by its header also formats its empty cells.
	case n.Kind == document.Blank:
	case n.Kind == document.Extent:
		c.extent(n.Name, nil, n, at)
	case n.Kind == document.Row && !c.requires("blank_lines"):
		c.node(&place{Node: &document.Node{Kind: document.Row}}, n, at, false)
	default:
		c.unlike(nil, n, at)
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
	return document.Identical(l.expected[i].Node, actual) || l.matches(l.expected[i], actual, l.expectedAt(i), l.isNew)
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
	for ; i < len(l.expected) && !l.isDone(); i++ {
		l.member(l.expected[i], nil, l.expectedAt(i), l.isNew)
	}
	for ; j < len(l.actual) && !l.isDone(); j++ {
		l.extra(l.actual[j], l.actualAt(j))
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
