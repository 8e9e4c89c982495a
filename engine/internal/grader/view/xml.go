package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// xmlTree collects the nodes that fit the budget.
type xmlTree struct {
	budget    int // nodes to keep
	maxDepth  int
	nodes     int // nodes seen within maxDepth
	depth     int // of the deepest node seen
	open      []xmlElement
	root      map[string]any
	truncated bool
}

type xmlElement struct {
	node                map[string]any // nil when the element is cut
	children            []any
	preserve            bool
	hasElement, hasText bool
}

// admit counts one node at the current depth and reports whether it is kept.
func (t *xmlTree) admit() bool {
	t.depth = max(t.depth, len(t.open))
	if len(t.open) <= t.maxDepth {
		if t.nodes++; t.nodes <= t.budget {
			return true
		}
	}
	t.truncated = true
	return false
}

func (t *xmlTree) start(name string, attributes []markup.Attribute) {
	var element xmlElement
	if len(t.open) > 0 {
		parent := &t.open[len(t.open)-1]
		parent.hasElement, element.preserve = true, parent.preserve
	}
	if t.admit() {
		values := make(map[string]any, len(attributes))
		for _, attribute := range attributes {
			values[attribute.Written] = attribute.Value
			if attribute.Written == "xml:space" && attribute.Value != "" {
				element.preserve = attribute.Value == "preserve"
			}
		}
		element.node, element.children = map[string]any{"name": name, "attributes": values}, []any{}
	}
	t.open = append(t.open, element)
}

func (t *xmlTree) text(content string) {
	parent := &t.open[len(t.open)-1]
	parent.hasText = parent.hasText || strings.Trim(content, markup.Space) != ""
	if t.admit() {
		parent.children = append(parent.children, content)
	}
}

func (t *xmlTree) end() {
	element := t.open[len(t.open)-1]
	t.open = t.open[:len(t.open)-1]
	if element.node == nil {
		return
	}
	if element.hasElement && !element.hasText && !element.preserve {
		// What strings there are only indent the child elements.
		element.children = slices.DeleteFunc(element.children, func(child any) bool {
			_, isString := child.(string)
			return isString
		})
	}
	element.node["children"] = element.children
	if len(t.open) == 0 {
		t.root = element.node
		return
	}
	parent := &t.open[len(t.open)-1]
	parent.children = append(parent.children, element.node)
}

func (l Limits) xmlView(content string) (Entry, bool) {
	nodes := xmlTree{budget: l.XMLNodes, maxDepth: l.XMLDepth}
	scanner := markup.NewScanner(content)
	for kind := scanner.Next(); kind != markup.Done; kind = scanner.Next() {
		switch kind {
		case markup.Start:
			if scanner.Depth() > MaxXMLNesting {
				return failed(XML, fmt.Sprintf("the XML is nested more than %d levels deep", MaxXMLNesting)), true
			}
			nodes.start(scanner.Name.Written, scanner.Attributes)
		case markup.End:
			nodes.end()
		case markup.Text:
			nodes.text(scanner.Text)
		default:
			nodes.admit()
		}
	}
	if scanner.Err() != nil {
		return Entry{}, false
	}
	view := map[string]any{"root": nodes.root, "truncated": nodes.truncated}
	if doctype := scanner.Doctype; doctype != nil {
		view["doctype"] = map[string]any{"name": doctype.Name, "public_id": identifier(doctype.PublicID), "system_id": identifier(doctype.SystemID)}
	}
	entry := Entry{Format: XML, View: view, Truncated: nodes.truncated}
	entry.measure("", "XML nodes", nodes.nodes, l.XMLNodes)
	entry.measure("", "XML levels", nodes.depth, l.XMLDepth)
	return entry, true
}

func identifier(given *string) any {
	if given == nil {
		return nil
	}
	return *given
}
