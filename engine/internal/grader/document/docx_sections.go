package document

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// sections gives the page, the headers and the footers of each section.
func (d *docxReader) sections(hasEvenPages bool) (nodes []*Node) {
	// A section that names no header has that of the one before.
	parts := map[string]string{}
	var sections []*markup.Element
	for _, e := range docxContent(d.body) {
		if section := e.At("pPr/sectPr"); section != nil {
			sections = append(sections, section)
		}
	}
	for i, section := range append(sections, d.body.All("sectPr")...) {
		suffix := when(i > 0, " "+strconv.Itoa(i+1))
		settings := cascade{}
		d.overlay(settings, section)
		isUsed := map[string]bool{"default": true, "first": docxSwitch(settings, "titlePg") != "", "even": hasEvenPages}
		page := &Node{Kind: "part", Name: "page" + suffix}
		nodes = append(nodes, page)
		for _, tag := range []string{"header", "footer"} {
			settings.drop(tag + "Reference")
			for _, reference := range section.All(tag + "Reference") {
				part := d.related.byID(reference.Get("r:id"))
				parts[reference.Get("type")+tag] = part
				d.hasBrokenRelations = d.hasBrokenRelations || d.members[part] == nil
			}
			distance := twipMillimetres(settings.take("pgMar " + tag))
			for _, kind := range []string{"default", "first", "even"} {
				if margin := d.margin(words(unless(kind, "default"), tag)+suffix, when(isUsed[kind], parts[kind+tag])); margin != nil {
					nodes = append(nodes, margin)
					page.add(Properties{tag + " distance": distance})
				}
			}
		}
		if i == 0 {
			// Nothing comes before the first section, so it does not matter how that starts.
			settings.drop("type")
		}
		page.add(docxPage(settings).with(Properties{"own first page": flag(isUsed["first"])}))
	}
	return nodes
}

// margin reads a header or a footer. It is nil if that shows nothing.
func (d *docxReader) margin(name, part string) *Node {
	root, related := d.part(part), d.relationsOf(part)
	n := &Node{Kind: "part", Name: name, Children: d.story(root, related)}
	if n.Format = d.residue(d.noise, related, root).Pack(); n.Format == "" && len(n.Children) == 0 {
		return nil
	}
	return n
}

func docxPage(c cascade) Properties {
	format := Properties{
		"page width": twipMillimetres(c.take("pgSz w")), "page height": twipMillimetres(c.take("pgSz h")), "gutter": twipMillimetres(c.take("pgMar gutter")),
		"columns": unless(c.take("cols num"), "0", "1"), "line numbers": unless(c.take("lnNumType countBy"), "0"),
	}
	for _, side := range sides {
		format["margin "+side] = twipMillimetres(c.take("pgMar " + side))
	}
	gap, isEven := c.take("cols space"), unless(c.take("cols equalWidth"), "1", "true", "on") == ""
	for name, value := range c {
		if !isEven && strings.HasPrefix(name, "cols/") && format["columns"] != "" {
			format[name] = twipMillimetres(value)
		}
	}
	if c.drop("cols/col"); format["columns"] != "" && isEven {
		format["column gap"] = twipMillimetres(cmp.Or(gap, "720"))
	}
	// A grid of characters that is switched off keeps its measures.
	if unless(c["docGrid type"], "default") == "" {
		c.drop("docGrid")
	}
	if c["docGrid type"] == "lines" {
		c.take("docGrid charSpace")
	}
	if format["line numbers"] == "" {
		c.drop("lnNumType")
	}
	lines := borderFormat(docxStrokes(c, "pgBorders"))
	if lines["border"] == "" {
		c.drop("pgBorders")
	}
	return format.with(lines, c.residue(docxNoise(), "sectPr"))
}
