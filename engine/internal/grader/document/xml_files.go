package document

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (r *reading) xml(data []byte) []*Node {
	root := r.looseXML(data)
	x := xmlReader{reading: r, attributesOf: xmlAttributes, skips: func(parent, e *markup.Element) bool {
		return parent == root && slices.Contains(xmlNoise[root.Name()], e.Name())
	}}
	return present(x.node(root, nil), instructions(data))
}

// xmlNoise has, by the root of an application's files, the elements below it that mean nothing.
var xmlNoise = map[string][]string{
	// Xournal++ embeds a small picture of the first page.
	"xournal": {"preview"},
}

var remarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>`) })

// instructions has the processing instructions, such as the one that names a style sheet.
func instructions(data []byte) *Node {
	const longestByteOrderMark = 3
	if bytes.LastIndex(data, []byte("<?")) <= longestByteOrderMark && bytes.Contains(data, []byte("<?xml ")) || !bytes.Contains(data, []byte("<?")) {
		return nil
	}
	var found []string
	for _, remark := range remarks().FindAll(data, -1) {
		if terms := strings.Fields(string(remark)); strings.HasPrefix(terms[0], "<?") && terms[0] != "<?xml" {
			found = append(found, words(terms...))
		}
	}
	return fact("instructions", strings.Join(found, "\n"))
}

// xmlAttributes goes by local names. Where two attributes share one, those in a namespace have it before their names.
func xmlAttributes(e *markup.Element) Properties {
	all := propertiesOf(e)
	if len(all) == len(e.Attributes()) {
		return all
	}
	counts := map[string]int{}
	for _, attribute := range e.Attributes() {
		counts[attribute.Local]++
	}
	clear(all)
	for _, attribute := range e.Attributes() {
		all[when(counts[attribute.Local] > 1 && attribute.Namespace != "", "{"+attribute.Namespace+"}")+attribute.Local] = attribute.Value
	}
	return all
}

// xmlReader makes nodes of elements.
type xmlReader struct {
	*reading
	attributesOf func(*markup.Element) Properties
	skips        func(parent, e *markup.Element) bool
}

func (x xmlReader) node(e, parent *markup.Element) *Node {
	attributes := x.attributesOf(e)
	x.spend(1 + len(attributes))
	n := &Node{Kind: "<" + e.Name() + ">"}
	if e.Namespace() != parent.Namespace() {
		n.Format = Properties{"<namespace>": shortened(e.Namespace())}.Pack()
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		n.Children = append(n.Children, &Node{Kind: "attribute", Name: "/@" + name, Value: attributes[name]})
	}
	hasWords := func(text string) bool { return strings.Trim(text, markup.Space) != "" }
	// Among words, as in "<b>a</b> <i>b</i>.", a space is no indentation.
	isProse := len(e.Children()) == 0 || hasWords(e.Text()) || slices.ContainsFunc(e.Children(), func(child *markup.Element) bool { return hasWords(child.Tail()) })
	isWords := func(text string) bool {
		return hasWords(text) || isProse && text != "" && !strings.Contains(text, "\n")
	}
	addText := func(text string) {
		if isWords(text) {
			n.Children = append(n.Children, &Node{Kind: "text", Value: text})
		}
	}
	if len(e.Children()) == 0 {
		n.Value = when(isWords(e.Text()), e.Text())
		return n
	}
	addText(e.Text())
	for _, child := range e.Children() {
		if !x.skips(e, child) {
			n.Children = append(n.Children, x.node(child, e))
		}
		addText(child.Tail())
	}
	return n
}

// declarations reads such as "fill:red; stroke:none".
func declarations(style string) Properties {
	all := Properties{}
	for declaration := range strings.SplitSeq(style, ";") {
		if name, value, ok := strings.Cut(declaration, ":"); ok {
			all[strings.Trim(name, " ")] = strings.Trim(value, " ")
		}
	}
	return all
}
