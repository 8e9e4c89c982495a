package document

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// abiwordReader has the styles, lists and pictures, each of which counts where it is used.
type abiwordReader struct {
	*reading
	styles, lists, pictures map[string]*markup.Element
}

func (r *reading) abiword(data []byte) []*Node {
	if !bytes.Contains(data, []byte("<abiword")) {
		fail("it lacks a part that its format needs")
	}
	root := r.looseXML(data)
	a := abiwordReader{r, byAttribute(root.At("styles").Take().All("s"), "name"), byAttribute(root.At("lists").Take().All("l"), "id"), byAttribute(root.All("data/d"), "name")}
	var nodes []*Node
	others := map[string]*Node{}
	page := root.At("pagesize")
	others["page"] = &Node{Kind: "part", Name: "page", Value: words(page.Get("pagetype"), page.Get("orientation"))}
	sections := 0
	for _, section := range root.All("section") {
		blocks, kind := a.blocks(section), section.Get("type")
		if kind != "" {
			// Several sections may each have a header.
			for others[kind] != nil {
				kind = "next " + kind
			}
			others[kind] = container(kind, blocks)
			continue
		}
		format := a.format(section).with(r.residue(abiwordNoise(), nil, section))
		if sections++; sections == 1 || len(blocks) == 0 {
			others["page"].add(format)
		} else {
			blocks[0].add(format.with(Properties{"starts": "true"}).prefixed("section"))
		}
		nodes = append(nodes, blocks...)
	}
	settings := Properties{}
	for name, value := range declarations(root.Get("props")) {
		settings["<abiword "+withoutEquals(name)+">"] = unless(value, abiwordDefaults[name])
	}
	others["other"] = &Node{Kind: "part", Name: "other", Format: settings.with(r.residue(abiwordNoise(), nil, root)).Pack()}
	return slices.Concat(nodes, present(named(others)...))
}

// abiwordDefaults has the values that AbiWord writes out, although they change nothing.
var abiwordDefaults = declarations(`lang:en-US; dom-dir:ltr; document-footnote-restart-section:0; document-footnote-restart-page:0; document-endnote-restart-section:0;` +
	`document-endnote-type:numeric; document-footnote-type:numeric; document-endnote-place-enddoc:1; document-endnote-place-endsection:0; document-endnote-initial:1;` +
	`document-footnote-initial:1; font-family:Times New Roman; font-size:12pt; text-align:left; line-height:1.0; widows:2; color:000000; bgcolor:transparent;` +
	`margin-top:0pt; margin-bottom:0pt; margin-left:0pt; margin-right:0pt; text-indent:0in`)

// declared lays an element's own properties over those of its style.
func (a abiwordReader) declared(e *markup.Element) Properties {
	format := declarations(e.Get("props"))
	// AbiWord may base a style on itself.
	var laid []*markup.Element
	style := a.styles[cmp.Or(e.Get("style"), when(e.Name() == "p", "Normal"))]
	for ; style != nil && !slices.Contains(laid, style) && len(laid) < MaxDepth; style = a.styles[style.Get("basedon")] {
		laid = append(laid, style)
		format = declarations(style.Get("props")).with(format)
		a.spendBytes(uint64(len(format)))
	}
	for name, value := range format {
		format[name] = unless(value, "normal", "none", abiwordDefaults[name])
	}
	return format
}

func (a abiwordReader) format(e *markup.Element) Properties { return a.declared(e).withoutDefaults() }

func (a abiwordReader) blocks(parent *markup.Element) (nodes []*Node) {
	for _, e := range parent.Children() {
		format := a.format(e)
		if e.Name() != "p" {
			a.spend(1)
			n := &Node{Kind: strings.Replace(e.Name(), "cell", "table cell", 1), Value: a.picture(e.Get("strux-image-dataid")), Children: a.blocks(e)}
			nodes = append(nodes, n.add(format.with(a.residue(abiwordNoise(), nil, e))))
			continue
		}
		// What the paragraph says of its letters counts for those that do not say otherwise.
		characters := format.with()
		maps.DeleteFunc(characters, func(name, _ string) bool { return !isAbiwordCharacterProperty(name) })
		format["style"] = unless(e.Get("style"), "Normal")
		if list := a.lists[e.Get("listid")]; list != nil {
			format["list"] = words(summary(a.residue(abiwordNoise(), nil, list)), "level", e.Get("level"))
		}
		var parts paragraphParts
		a.inline(e, characters, &parts)
		parts.unread = a.residue(abiwordNoise(), nil, e)
		nodes = append(nodes, a.paragraph(parts, format))
	}
	return a.withoutBlankParagraphs(nodes)
}

func isAbiwordCharacterProperty(name string) bool {
	return strings.HasPrefix(name, "font-") || slices.Contains([]string{"color", "bgcolor", "lang", "text-decoration", "text-position", "display"}, name)
}

func (a abiwordReader) picture(name string) string {
	return when(name != "", digest([]byte(a.pictures[name].Take().Content())))
}

func (a abiwordReader) inline(e *markup.Element, format Properties, parts *paragraphParts) {
	parts.add(e.Text(), format)
	for _, child := range e.Children() {
		switch name := child.Name(); name {
		case "c", "a", "ann":
			a.inline(child.Know(), format.with(a.declared(child), Properties{"link": words(format["link"], child.Get("href"))}), parts)
		case "image":
			parts.objects = append(parts.objects, &Node{Kind: "picture", Value: a.picture(child.Get("dataid")), Format: a.format(child).Pack()})
		case "foot", "endnote", "annotate":
			parts.objects = append(parts.objects, &Node{Kind: "note", Value: when(name != "foot", name), Children: a.blocks(child.Know())})
		case "field":
			// A field's text is its last result.
			child.Content()
			parts.add("{"+child.Get("type")+"}", format.with(a.declared(child)))
		case "br", "pbr", "cbr":
			parts.add(cmp.Or(map[string]string{"pbr": "\f", "cbr": "\v"}[child.Know().Name()], "\n"), format)
		}
		parts.add(child.Tail(), format)
	}
}
