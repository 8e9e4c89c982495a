package document

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (r *reading) xml(data []byte) []*Node {
	return []*Node{r.xmlNode(r.looseXML(data), propertiesOf, func(*markup.Element) bool { return false })}
}

func (r *reading) xmlNode(e *markup.Element, attributesOf func(*markup.Element) Properties, skips func(*markup.Element) bool) *Node {
	attributes := attributesOf(e)
	r.spend(1 + len(attributes))
	n := &Node{Kind: "<" + e.Name() + ">"}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		n.Children = append(n.Children, &Node{Kind: "attribute", Name: "/@" + name, Value: attributes[name]})
	}
	isWords := func(text string) bool { return strings.Trim(text, " \t\r\n") != "" }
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
		if !skips(child) {
			n.Children = append(n.Children, r.xmlNode(child, attributesOf, skips))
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
