package document

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

func (r *reading) abiword(data []byte) []*Node {
	if !bytes.Contains(data, []byte("<abiword")) {
		fail("it lacks a part that its format needs")
	}
	root := looseXML(data)
	pictures := byAttribute(root.all("data/d"), "name")
	var blocks func(parent *element) []*Node
	var inline func(e *element, format Properties, parts *paragraphParts)
	ownFormat := func(e *element) Properties {
		format := declarations(e.get("props"))
		delete(format, "lang")
		maps.DeleteFunc(format, func(_, value string) bool { return value == "normal" || value == "none" })
		return format
	}
	inline = func(e *element, format Properties, parts *paragraphParts) {
		parts.add(e.text, format)
		for _, child := range e.children {
			switch child.tag {
			case "c", "a", "ann":
				inline(child, format.with(ownFormat(child), Properties{"link": words(format["link"], child.get("href"))}), parts)
			case "image":
				parts.objects = append(parts.objects, &Node{Kind: "picture", Value: digest([]byte(pictures[child.get("dataid")].content()))})
			case "foot", "endnote", "annotate":
				parts.objects = append(parts.objects, &Node{Kind: "note", Children: blocks(child)})
			case "field":
				parts.add("{"+child.get("type")+"}", format)
			default:
				parts.add(map[string]string{"br": "\n", "pbr": "\f"}[child.tag], format)
			}
			parts.add(child.tail, format)
		}
	}
	blocks = func(parent *element) (nodes []*Node) {
		for _, e := range parent.children {
			if e.tag == "p" {
				var parts paragraphParts
				inline(e, nil, &parts)
				nodes = append(nodes, r.paragraph(parts, ownFormat(e).with(Properties{"style": unless(e.get("style"), "Normal")})))
			} else {
				nodes = append(nodes, &Node{Kind: strings.Replace(e.tag, "cell", "table cell", 1), Children: blocks(e)})
			}
		}
		return r.withoutBlankEnd(nodes)
	}
	var nodes []*Node
	others := map[string]*Node{}
	for _, section := range root.all("section") {
		if kind := section.get("type"); kind == "" {
			nodes = append(nodes, blocks(section)...)
		} else {
			others[kind] = container(kind, blocks(section))
		}
	}
	page := root.at("pagesize")
	return slices.Concat(nodes, present(append(named(others), fact("page", words(page.get("pagetype"), page.get("orientation"))))...))
}
