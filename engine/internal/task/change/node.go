// Package change takes an earlier task's edit out of a file's view, for listed checks on
// a recording that holds several tasks in a row. Every view becomes one kind of tree.
package change

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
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

// Node is a part of a view.
type Node struct {
	Kind     Kind
	Name     string // key, tag, column, table or entry name
	Value    any    // its part of the view; of a Text that IsWholeText, the collapsed text
	Parent   *Node
	Children []*Node

	Identifier  bool // the app made its value up to tell the parent from its siblings
	IsKey       bool // it is a cell of the primary key
	IsWholeText bool // it stands for all the content of its element

	hash     uint64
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

// isIdentifier recognises a leaf whose value an application made up, by which an edited node is paired with what it was.
func isIdentifier(n *Node) bool {
	if !n.IsLeaf() || n.Kind == Line || n.Kind == Text {
		return false
	}
	const shortestRandom = 24
	text, _ := n.Value.(string)
	_, isNumber := n.Value.(float64)
	if len(text) >= shortestRandom && strings.Trim(text, "0123456789abcdefABCDEF-{}") == "" {
		return true
	} else if n.IsKey && isNumber {
		return len(check.Member[[]any](n.Parent.Parent.Value, "primary_key")) == 1
	}
	name := strings.ToLower(n.Name[strings.LastIndexByte(n.Name, ':')+1:])
	return (isNumber || strings.ContainsAny(text, "0123456789")) && slices.Contains(strings.Fields("id uid uuid guid oid xid rowid pk key paraid textid"), name)
}

// isAddress reports whether a leaf is a label that does not change when its parent is edited.
func (n *Node) isAddress() bool {
	return n.Identifier || n.IsKey || n.IsLeaf() && slices.Contains(strings.Fields("id key r row col ref"), strings.ToLower(n.Name))
}
