package document

import (
	"cmp"
	"slices"
)

// Identical reports whether two trees are equal in all that they hold. Either may be nil.
func Identical(a, b *Node) bool {
	return a == b || a != nil && b != nil && a.Kind == b.Kind && a.Name == b.Name && a.Type == b.Type && a.Value == b.Value &&
		a.Formula == b.Formula && a.Format == b.Format && slices.EqualFunc(a.Children, b.Children, Identical)
}

// sharing lets a document take over the rows, lines and items that another has too. A seed, a solution
// and an agent's file differ in few of them, so together they need little more memory than one.
type sharing struct {
	records []*Node // These are the other document's, in order.
	next    int     // This is the index at which the next match is expected.
	misses  int     // This counts the records since the last match.
}

func (s *sharing) collect(n *Node) {
	for _, child := range n.Children {
		isRecord := child.Kind == Row && len(child.Children) > 0 || child.Kind == Line || child.Kind == Item
		if isRecord {
			s.records = append(s.records, child)
		} else {
			s.collect(child)
		}
	}
}

// find looks where a record would be after a few were removed, or after any number were added or edited. It may give nil.
func (s *sharing) find(isIt func(*Node) bool) *Node {
	const removed = 4
	for _, start := range [...]int{s.next, s.next + s.misses} {
		for at := start; at < min(start+removed+1, len(s.records)); at++ {
			if isIt(s.records[at]) {
				s.next, s.misses = at+1, 0
				return s.records[at]
			}
		}
	}
	s.misses++
	return nil
}

// shared gives the other document's record in the place of an identical one, which must be complete.
func (s *sharing) shared(record *Node) *Node {
	return cmp.Or(s.find(func(other *Node) bool { return Identical(other, record) }), record)
}

// sharedRow is shared for a row that is not made yet. It keeps nothing of cells, so the caller may fill them again.
func (s *sharing) sharedRow(cells []Node) *Node {
	hasCells := func(row *Node) bool {
		return row.Kind == Row && row.Name+row.Format == "" &&
			slices.EqualFunc(row.Children, cells, func(other *Node, cell Node) bool { return Identical(other, &cell) })
	}
	if len(cells) == 0 {
		return emptyRow
	} else if row := s.find(hasCells); row != nil {
		return row
	}
	row, own := &Node{Kind: Row, Children: make([]*Node, len(cells))}, slices.Clone(cells)
	for i := range own {
		row.Children[i] = &own[i]
	}
	return row
}
