package view

import (
	"errors"
	"fmt"
	"slices"
	"strings"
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

func (t *xmlTree) start(name string, attributes []xmlAttribute) {
	var element xmlElement
	if len(t.open) > 0 {
		parent := &t.open[len(t.open)-1]
		parent.hasElement, element.preserve = true, parent.preserve
	}
	if t.admit() {
		values := make(map[string]any, len(attributes))
		for _, attribute := range attributes {
			values[attribute.name] = attribute.value
			if attribute.name == "xml:space" && attribute.value != "" {
				element.preserve = attribute.value == "preserve"
			}
		}
		element.node, element.children = map[string]any{"name": name, "attributes": values}, []any{}
	}
	t.open = append(t.open, element)
}

func (t *xmlTree) text(content string) {
	parent := &t.open[len(t.open)-1]
	parent.hasText = parent.hasText || strings.Trim(content, xmlSpace) != ""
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

func isXML(content string) bool {
	_, err := parseXML(content, new(xmlTree))
	return !errors.Is(err, errMalformedXML)
}

func (l Limits) xmlView(content string) (Entry, bool) {
	nodes := xmlTree{budget: l.XMLNodes, maxDepth: l.XMLDepth}
	doctype, err := parseXML(content, &nodes)
	if errors.Is(err, errXMLTooDeep) {
		return failed(XML, fmt.Sprintf("the XML is nested more than %d levels deep", MaxXMLNesting)), true
	} else if err != nil {
		return Entry{}, false
	}
	view := map[string]any{"root": nodes.root, "truncated": nodes.truncated}
	if doctype != nil {
		view["doctype"] = doctype
	}
	entry := Entry{Format: XML, View: view, Truncated: nodes.truncated}
	entry.measure("", "XML nodes", nodes.nodes, l.XMLNodes)
	entry.measure("", "XML levels", nodes.depth, l.XMLDepth)
	return entry, true
}
