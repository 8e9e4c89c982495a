package document

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/lenient"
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

// svgBookkeeping are the attributes in which an editor notes its own state.
var svgBookkeeping = []string{"style", "version", "docname", "nodetypes", "export-filename", "export-xdpi", "export-ydpi", "collect", "space"}

var svgReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#[\w-]+`) })

func (r *reading) svg(data []byte) []*Node {
	root := looseXML(data)
	// Inkscape gives every element an id of its tag and some number. A reference to
	// one is read as naming the first, second or third such element.
	generated, counts := map[string]string{}, map[string]int{}
	var visit func(*element)
	visit = func(e *element) {
		counts[e.tag]++
		if number, ok := strings.CutPrefix(e.get("id"), e.tag); ok && number != "" && strings.Trim(number, "0123456789-") == "" {
			generated["#"+e.get("id")] = "#" + e.tag + "[" + strconv.Itoa(counts[e.tag]) + "]"
		}
		for _, child := range e.children {
			visit(child)
		}
	}
	visit(root)
	attributesOf := func(e *element) Properties {
		all := e.properties().with(declarations(e.get("style")))
		maps.DeleteFunc(all, func(name, value string) bool {
			return slices.Contains(svgBookkeeping, name) || name == "id" && generated["#"+value] != ""
		})
		for name, value := range all {
			if len(value) == 7 && value[0] == '#' && hexColour(value) != "" {
				all[name] = hexColour(value)
			} else if strings.Contains(value, "#") {
				all[name] = svgReference().ReplaceAllStringFunc(value, func(id string) string { return when(generated[id] == "", id) + generated[id] })
			}
		}
		return all
	}
	drawing := r.xmlNode(root, attributesOf, func(e *element) bool {
		return e.tag == "namedview" || e.tag == "metadata" || e.tag == "defs" && len(e.children) == 0
	})
	markNumbers(drawing)
	return []*Node{drawing}
}

func markNumbers(n *Node) {
	if n.Name != "" {
		n.Type = typeOf(n.Value)
	}
	for _, child := range n.Children {
		markNumbers(child)
	}
}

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
