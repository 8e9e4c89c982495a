// Package change compares two typed views of a file. Every format becomes one
// kind of tree, so that drafts and cheats are written once for all of them.
package change

import (
	"iter"
	"slices"
)

// Kind is what a node is within its format.
type Kind int

// The kinds. A key file is an Object of Objects.
const (
	Opaque Kind = iota // a file without a view
	Lines
	Line
	Object
	Array
	Scalar
	Document // an XML view; its child is the root element
	Element
	Attribute
	Text
	Database
	Table
	Row
	Cell
	Archive
	Member // a zip entry; its child, if it has a view, is the root of that
)

// Status is what happened to a node.
type Status int

// The statuses. All that lies below a node that is not Changed shares its status.
const (
	Same Status = iota
	Added
	Removed
	Changed
)

// Node is a part of a view. The tree of a File is that of the later view, with
// the removed nodes of the earlier one put back in their places.
type Node struct {
	Kind     Kind
	Name     string // key, tag, column, table or entry name
	Value    any    // its part of the view; of a Text that IsWholeText, the collapsed text
	Parent   *Node
	Children []*Node
	Position int // in the view's array, if it is in one

	Status    Status
	Was       *Node // its earlier self, if it is Changed or the top of a Same subtree
	Reordered bool  // it kept children, but in another order

	Ignored     bool // it is no part of any edit; see Level
	Identifier  bool // the app made its value up to tell the parent from its siblings
	IsKey       bool // it is a cell of the primary key
	IsWholeText bool // it stands for all the content of its element
	Fixed       bool // a file cannot do without it

	hash     uint64 // of what is not ignored
	identity uint64 // of its children that are identifiers
}

// IsLeaf reports whether the node's value is all there is to it.
func (n *Node) IsLeaf() bool {
	return n.Kind == Line || n.Kind == Scalar || n.Kind == Attribute || n.Kind == Text || n.Kind == Cell
}

// IsListed reports whether the node is one of a sequence, where others may have its name.
func (n *Node) IsListed() bool {
	if n.Parent == nil {
		return false
	}
	switch n.Parent.Kind {
	case Lines, Array, Table:
		return true
	}
	return n.Parent.Kind == Element && n.Kind != Attribute && !n.IsWholeText
}

// IsLike reports whether two nodes have one kind and name.
func (n *Node) IsLike(other *Node) bool { return n.Kind == other.Kind && n.Name == other.Name }

// Leaves yields the leaves at and below n that count, without those removed from it.
func (n *Node) Leaves() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.leaves(yield) }
}

func (n *Node) leaves(yield func(*Node) bool) bool {
	if n.IsLeaf() {
		return yield(n)
	}
	for _, child := range n.Children {
		if !child.Ignored && (child.Status != Removed || n.Status == Removed) && !child.leaves(yield) {
			return false
		}
	}
	return true
}

// Untouched lists the children that count and are as they were.
func (n *Node) Untouched() []*Node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *Node) bool { return child.Ignored || child.Status != Same })
}

// Counterpart finds the leaf of other that has the place which leaf has in n.
func (n *Node) Counterpart(leaf, other *Node) *Node {
	if leaf == n {
		return other
	}
	parent := n.Counterpart(leaf.Parent, other)
	if parent == nil {
		return nil
	}
	for _, child := range parent.Children {
		if child.IsLike(leaf) && !child.Ignored && child.Status != Removed {
			return child
		}
	}
	return nil
}

func (n *Node) mark(status Status) {
	n.Status = status
	for _, child := range n.Children {
		child.mark(status)
	}
}
