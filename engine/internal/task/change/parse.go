package change

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Hashes only ever meet others of the same process, so the seed shapes no output.
var hashSeed = maphash.MakeSeed()

func parseEntry(entry *view.Entry) *Node {
	format := entry.Format
	if entry.Error != "" {
		format = view.Binary
	}
	return parseRoot(nil, format, entry.View)
}

var rootKinds = map[string]Kind{view.Text: Lines, view.XML: Document, view.SQLite: Database, view.Zip: Archive}

func parseRoot(parent *Node, format string, content any) *Node {
	kind := rootKinds[format]
	if format == view.JSON || format == view.KeyFile {
		kind = jsonKind(content)
	}
	return add(parent, Node{Kind: kind, Value: content})
}

func jsonKind(value any) Kind {
	switch value.(type) {
	case map[string]any:
		return Object
	case []any:
		return Array
	}
	return Scalar
}

// add makes a node and all below it.
func add(parent *Node, node Node) *Node {
	n := &node
	if n.Parent = parent; parent != nil {
		parent.Children = append(parent.Children, n)
		n.Identifier = isIdentifier(n)
	}
	expand(n)
	n.digest()
	return n
}

func expand(n *Node) {
	switch n.Kind {
	case Lines:
		for _, line := range check.Member[[]any](n.Value, "lines") {
			add(n, Node{Kind: Line, Value: line})
		}
	case Object:
		object := n.Value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			add(n, Node{Kind: jsonKind(object[key]), Name: key, Value: object[key]})
		}
	case Array:
		for _, member := range n.Value.([]any) {
			add(n, Node{Kind: jsonKind(member), Value: member})
		}
	case Document:
		root := check.Member[any](n.Value, "root")
		add(n, Node{Kind: Element, Name: check.Member[string](root, "name"), Value: root})
	case Element:
		expandElement(n)
	case Database:
		tables := check.Member[map[string]any](n.Value, "tables")
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			add(n, Node{Kind: Table, Name: name, Value: tables[name]})
		}
	case Table:
		for _, row := range check.Member[[]any](n.Value, "rows") {
			add(n, Node{Kind: Row, Value: row})
		}
	case Row:
		key := check.Member[[]any](n.Parent.Value, "primary_key")
		for i, column := range check.Member[[]any](n.Parent.Value, "columns") {
			add(n, Node{Kind: Cell, Name: column.(string), Value: n.Value.([]any)[i], IsKey: slices.Contains(key, column)})
		}
	case Archive:
		for _, member := range check.Member[[]any](n.Value, "entries") {
			add(n, Node{Kind: Member, Name: check.Member[string](member, "name"), Value: member})
		}
	case Member:
		if format := check.Member[string](n.Value, "format"); format != view.Binary && check.Member[any](n.Value, "view_error") == nil {
			parseRoot(n, format, check.Member[any](n.Value, "view"))
		}
	}
}

func expandElement(n *Node) {
	attributes := check.Member[map[string]any](n.Value, "attributes")
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		add(n, Node{Kind: Attribute, Name: name, Value: attributes[name]})
	}
	children := check.Member[[]any](n.Value, "children")
	if !slices.ContainsFunc(children, func(child any) bool { return !check.IsScalar(child) }) {
		if text := check.Collapse(check.WholeText(n.Value)); text != "" {
			add(n, Node{Kind: Text, Value: text, IsWholeText: true})
		}
		return
	}
	for _, child := range children {
		if _, isText := child.(string); isText {
			add(n, Node{Kind: Text, Value: child})
		} else {
			add(n, Node{Kind: Element, Name: check.Member[string](child, "name"), Value: child})
		}
	}
}

func (n *Node) digest() {
	var h maphash.Hash
	h.SetSeed(hashSeed)
	maphash.WriteComparable(&h, n.Kind)
	maphash.WriteComparable(&h, n.Name)
	if n.IsLeaf() {
		hashValue(&h, n.Value)
	}
	for _, child := range n.Children {
		maphash.WriteComparable(&h, child.hash)
	}
	n.hash = h.Sum64()
	for _, child := range n.Children {
		if child.Identifier {
			hashValue(&h, child.Value)
		}
	}
	n.identity = h.Sum64()
}

func hashValue(h *maphash.Hash, value any) {
	tagged, isTagged := value.(map[string]any) // a SQLite cell that JSON has no type for
	if !isTagged {
		maphash.WriteComparable(h, value)
	}
	for _, key := range slices.Sorted(maps.Keys(tagged)) {
		maphash.WriteComparable(h, [2]any{key, tagged[key]})
	}
}
