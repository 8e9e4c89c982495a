// Package document reads a file by its meaning, with its serialisation resolved away.
//
// Every format becomes the same kind of tree. A Node with a Name, such as a cell or
// a JSON member, is found by that name. A Node without a Name, such as a line or a slide, is
// found by its place in order. Package match compares such trees, and never needs
// to know a format.
//
// The table in formats.go has all that is known of each format. For its readers, the packages
// of format parse XML, JSON, text, archives and databases.
package document

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Node is a place in a document.
type Node struct {
	Kind    string // What a person would call it. An XML element's is its tag in angle brackets.
	Name    string
	Type    string // How Value is compared; empty for text.
	Value   string
	Formula string
	// Format has the resolved formatting, one "property=value" to a line, sorted.
	Format   string
	Children []*Node
	// Signal is what a Picture or a Sound was decoded to. Without one, only its digest can match.
	Signal *Signal
}

// The types of value besides text.
const (
	Number   = "number"
	Literal  = "literal"  // true, false, null, a date or an error code
	Picture  = "picture"  // a digest of the pixels
	Sound    = "sound"    // a digest of the samples
	Stamp    = "stamp"    // an id or a time that a program makes up, which is free where the solution made it up too
	Measures = "measures" // a text whose numbers an editor may round, such as a path
	Object   = "object"
	Array    = "array"
)

// The kinds that are treated specially. Readers use others too.
const (
	Sheet     = "sheet"
	Row       = "row"
	Cell      = "cell"
	Blank     = "blank"  // an empty cell that has a background or a border
	Extent    = "extent" // "width of B" or "height of row 3", with the property "size" in millimetres
	Line      = "line"
	Paragraph = "paragraph"
	Item      = "item"
	Record    = "record" // a row of a database table that has a primary key
)

// IsResidue reports whether a property holds something that no reader knows the meaning of, as it stands in the file.
// The name of such a property starts with "<", as in "<tblLook firstRow>". No default freedom applies to it.
func IsResidue(property string) bool { return strings.HasPrefix(property, "<") }

// Properties is a Format in the making. An empty value is the default, and is left out.
type Properties map[string]string

// Pack gives the Format.
func (p Properties) Pack() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if p[name] != "" {
			lines = append(lines, name+"="+strings.ReplaceAll(p[name], "\n", " "))
		}
	}
	return strings.Join(lines, "\n")
}

// Unpack reads a Format.
func Unpack(format string) Properties {
	properties := Properties{}
	for line := range strings.SplitSeq(format, "\n") {
		if name, value, ok := strings.Cut(line, "="); ok {
			properties[name] = value
		}
	}
	return properties
}

// with returns p overlaid by the others, in order.
func (p Properties) with(others ...Properties) Properties {
	all := Properties{}
	maps.Copy(all, p)
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}

// Address says where a child is. position counts from 1 among the nameless children of its kind.
func Address(parent string, child *Node, position int) string {
	label := child.Name
	switch {
	case child.Kind == Sheet:
		return label + "!"
	case child.Kind == Cell:
		// The row's "row 151" becomes "C151".
		at := max(strings.LastIndex(parent, "row "), 0)
		return parent[:at] + label + strings.TrimPrefix(parent[at:], "row ")
	case strings.HasPrefix(label, "/"):
		return parent + label
	case label != "":
	case child.Kind == Item:
		return parent + "/" + strconv.Itoa(position-1)
	case strings.HasPrefix(child.Kind, "<"):
		return parent + "/" + strings.Trim(child.Kind, "<>") + "[" + strconv.Itoa(position) + "]"
	default:
		label = child.Kind + " " + strconv.Itoa(position)
	}
	return Below(parent, label)
}

// Below is the address of a part or a property of what is at parent.
func Below(parent, label string) string {
	if parent == "" || strings.HasSuffix(parent, "!") {
		return parent + label
	}
	return parent + ", " + label
}

// fact is a named part of a document, such as a sheet's merged cells. It is nil without a value.
func fact(name, value string) *Node {
	if value == "" {
		return nil
	}
	return &Node{Kind: "part", Name: name, Value: value}
}

// present leaves out the nodes that are nil.
func present(nodes ...*Node) []*Node {
	return slices.DeleteFunc(nodes, func(n *Node) bool { return n == nil })
}

// segment is a name as one step of a JSON pointer.
func segment(name string) string {
	return "/" + strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
}

// named lists the nodes of a map in the order of their names.
func named(nodes map[string]*Node) []*Node {
	var sorted []*Node
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		sorted = append(sorted, nodes[name])
	}
	return sorted
}
