package document

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/lenient"
)

var xmlDeclaration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*<\?xml[^>]*>`) })

// looseXML parses a file that stands by itself, whatever its declaration says of its encoding.
func looseXML(data []byte) *element {
	text, _ := lenient.Text(data)
	return parseXML(strings.NewReader(text[len(xmlDeclaration().FindString(text[:min(len(text), 200)])):]), nil)
}

func (r *reading) xml(data []byte) []*Node {
	return []*Node{r.xmlNode(looseXML(data), (*element).properties, func(*element) bool { return false })}
}

func (r *reading) xmlNode(e *element, attributesOf func(*element) Properties, skips func(*element) bool) *Node {
	attributes := attributesOf(e)
	r.spend(1 + len(attributes))
	n := &Node{Kind: "<" + e.tag + ">"}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		n.Children = append(n.Children, &Node{Kind: "attribute", Name: "/@" + name, Value: attributes[name]})
	}
	isWords := func(text string) bool { return strings.Trim(text, " \t\r\n") != "" }
	addText := func(text string) {
		if isWords(text) {
			n.Children = append(n.Children, &Node{Kind: "text", Value: text})
		}
	}
	if len(e.children) == 0 {
		n.Value = when(isWords(e.text), e.text)
		return n
	}
	addText(e.text)
	for _, child := range e.children {
		if !skips(child) {
			n.Children = append(n.Children, r.xmlNode(child, attributesOf, skips))
		}
		addText(child.tail)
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
