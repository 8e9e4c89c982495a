package document

import (
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// qualifier keeps the two prefixes without which an element's attributes would clash.
func qualifier(namespace string) string {
	switch {
	case strings.HasSuffix(namespace, "/relationships"):
		return "r:"
	case strings.HasSuffix(namespace, "calcext:1.0"):
		return "calcext:"
	}
	return ""
}

// parseXML gives the root element. Every reader gets its XML from here.
func (r *reading) parseXML(source string, options markup.Options) *markup.Element {
	options.MaxElements, options.MaxDepth, options.Qualifier = r.limits.elements, MaxDepth, qualifier
	root, err := markup.Parse(source, options)
	if err != nil {
		fail("%w", err)
	}
	return root
}

// looseXML parses a file that stands by itself, whatever its declaration says of its encoding.
func (r *reading) looseXML(data []byte, visitors ...markup.Visitor) *markup.Element {
	return r.parseXML(text.Read(data).Text, markup.Options{Decoded: true, Visitors: visitors})
}

// oneLine turns line breaks and tabs into spaces.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || r == '\r' {
			return ' '
		}
		return r
	}, text)
}

func propertiesOf(e *markup.Element) Properties {
	all := Properties{}
	for _, attribute := range e.Attributes() {
		all[attribute.Local] = attribute.Value
	}
	return all
}

func contents(elements []*markup.Element, separator string) string {
	texts := make([]string, len(elements))
	for i, e := range elements {
		texts[i] = e.Content()
	}
	return strings.Join(texts, separator)
}

// byAttribute indexes elements. Of two with one value, the later counts.
func byAttribute(elements []*markup.Element, name string) map[string]*markup.Element {
	index := map[string]*markup.Element{}
	for _, e := range elements {
		index[e.Get(name)] = e
	}
	return index
}
