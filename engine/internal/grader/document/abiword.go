package document

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (r *reading) abiword(data []byte) []*Node {
	if !bytes.Contains(data, []byte("<abiword")) {
		fail("it lacks a part that its format needs")
	}
	root := r.looseXML(data)
	pictures := byAttribute(root.All("data/d"), "name")
	var blocks func(parent *markup.Element) []*Node
	var inline func(e *markup.Element, format Properties, parts *paragraphParts)
	ownFormat := func(e *markup.Element) Properties {
		format := declarations(e.Get("props"))
		delete(format, "lang")
		maps.DeleteFunc(format, func(_, value string) bool { return value == "normal" || value == "none" })
		return format
	}
	inline = func(e *markup.Element, format Properties, parts *paragraphParts) {
		parts.add(e.Text(), format)
		for _, child := range e.Children() {
			switch child.Name() {
			case "c", "a", "ann":
				inline(child, format.with(ownFormat(child), Properties{"link": words(format["link"], child.Get("href"))}), parts)
			case "image":
				parts.objects = append(parts.objects, &Node{Kind: "picture", Value: digest([]byte(pictures[child.Get("dataid")].Content()))})
			case "foot", "endnote", "annotate":
				parts.objects = append(parts.objects, &Node{Kind: "note", Children: blocks(child)})
			case "field":
				parts.add("{"+child.Get("type")+"}", format)
			default:
				parts.add(map[string]string{"br": "\n", "pbr": "\f"}[child.Name()], format)
			}
			parts.add(child.Tail(), format)
		}
	}
	blocks = func(parent *markup.Element) (nodes []*Node) {
		for _, e := range parent.Children() {
			if e.Name() == "p" {
				var parts paragraphParts
				inline(e, nil, &parts)
				nodes = append(nodes, r.paragraph(parts, ownFormat(e).with(Properties{"style": unless(e.Get("style"), "Normal")})))
			} else {
				nodes = append(nodes, &Node{Kind: strings.Replace(e.Name(), "cell", "table cell", 1), Children: blocks(e)})
			}
		}
		return r.withoutBlankEnd(nodes)
	}
	var nodes []*Node
	others := map[string]*Node{}
	for _, section := range root.All("section") {
		if kind := section.Get("type"); kind == "" {
			nodes = append(nodes, blocks(section)...)
		} else {
			others[kind] = container(kind, blocks(section))
		}
	}
	page := root.At("pagesize")
	return slices.Concat(nodes, present(append(named(others), fact("page", words(page.Get("pagetype"), page.Get("orientation"))))...))
}
