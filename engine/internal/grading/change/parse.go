package change

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// Hashes only ever meet others of the same process, so the seed shapes no output.
var hashSeed = maphash.MakeSeed()

// parser turns views into trees.
type parser struct{ Filter }

func (p parser) entry(entry *view.Entry) *Node {
	format := entry.Format
	if entry.Error != "" {
		format = view.Binary
	}
	return p.root(nil, format, entry.View)
}

var rootKinds = map[string]Kind{view.Text: Lines, view.XML: Document, view.SQLite: Database, view.Zip: Archive}

func (p parser) root(parent *Node, format string, content any) *Node {
	kind := rootKinds[format]
	if format == view.JSON || format == view.KeyFile {
		kind = jsonKind(content)
	}
	root := p.add(parent, Node{Kind: kind, Value: content, Fixed: true})
	if format == view.KeyFile {
		root.Children[0].Fixed = true
	}
	return root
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
func (p parser) add(parent *Node, node Node) *Node {
	n := &node
	if n.Parent = parent; parent != nil {
		parent.Children = append(parent.Children, n)
		if p.classify(n); n.Ignored {
			return n
		}
	}
	p.expand(n)
	if n.Kind == Element && !n.Fixed && p.Level < Layout && isFiller(n) {
		n.Ignored = true
	}
	n.digest()
	return n
}

func (p parser) expand(n *Node) {
	switch n.Kind {
	case Lines:
		for i, line := range check.Member[[]any](n.Value, "lines") {
			p.add(n, Node{Kind: Line, Value: line, Position: i})
		}
	case Object:
		object := n.Value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			p.add(n, Node{Kind: jsonKind(object[key]), Name: key, Value: object[key]})
		}
	case Array:
		for i, member := range n.Value.([]any) {
			p.add(n, Node{Kind: jsonKind(member), Value: member, Position: i})
		}
	case Document:
		root := check.Member[any](n.Value, "root")
		p.add(n, Node{Kind: Element, Name: check.Member[string](root, "name"), Value: root, Fixed: true})
	case Element:
		p.expandElement(n)
	case Database:
		tables := check.Member[map[string]any](n.Value, "tables")
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			p.add(n, Node{Kind: Table, Name: name, Value: tables[name]})
		}
	case Table:
		for i, row := range check.Member[[]any](n.Value, "rows") {
			p.add(n, Node{Kind: Row, Value: row, Position: i})
		}
	case Row:
		key := check.Member[[]any](n.Parent.Value, "primary_key")
		for i, column := range check.Member[[]any](n.Parent.Value, "columns") {
			p.add(n, Node{Kind: Cell, Name: column.(string), Value: n.Value.([]any)[i], IsKey: slices.Contains(key, column), Fixed: true})
		}
	case Archive:
		for i, member := range check.Member[[]any](n.Value, "entries") {
			p.add(n, Node{Kind: Member, Name: check.Member[string](member, "name"), Value: member, Position: i})
		}
	case Member:
		if format := check.Member[string](n.Value, "format"); format != view.Binary && check.Member[any](n.Value, "view_error") == nil {
			p.root(n, format, check.Member[any](n.Value, "view"))
		}
	}
}

func (p parser) expandElement(n *Node) {
	attributes := check.Member[map[string]any](n.Value, "attributes")
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		p.add(n, Node{Kind: Attribute, Name: name, Value: attributes[name], Fixed: strings.HasPrefix(name, "xmlns")})
	}
	children := check.Member[[]any](n.Value, "children")
	if text, ok := p.asText(n, children); ok {
		if text != "" {
			p.add(n, Node{Kind: Text, Value: text, IsWholeText: true})
		}
		return
	}
	for i, child := range children {
		if _, isText := child.(string); isText {
			p.add(n, Node{Kind: Text, Value: child, Position: i})
		} else {
			p.add(n, Node{Kind: Element, Name: check.Member[string](child, "name"), Value: child, Position: i})
		}
	}
}

const maxParagraph = 4000

// asText reads an element as one piece of text. An editor splits a paragraph
// into runs as the typing went, so its inner elements are layout.
func (p parser) asText(n *Node, children []any) (string, bool) {
	hasElements := slices.ContainsFunc(children, func(child any) bool { return !check.IsScalar(child) })
	if hasElements && (p.Level >= Layout || n.Fixed || !isParagraph(n.Name) && !slices.ContainsFunc(children, isWords)) {
		return "", false
	}
	text := check.Collapse(check.WholeText(n.Value))
	return text, !hasElements || text != "" && len(text) <= maxParagraph
}

func isWords(child any) bool {
	text, _ := child.(string)
	return strings.TrimSpace(text) != ""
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
		if !child.Ignored {
			maphash.WriteComparable(&h, child.hash)
		}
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
