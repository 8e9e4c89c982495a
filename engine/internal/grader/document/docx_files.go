package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

type docxReader struct {
	*archive
	docxStyles
	related    relations // of the part that is being read
	notes      map[string]map[string]*markup.Element
	fields     []*docxField // those that have begun and not ended
	tableStyle string       // of the table that is being read
}

// docxField is a field that is spelt out over several runs.
type docxField struct {
	instruction string
	inResult    bool
}

// recomputed is what stands for the result of a field that an application works out afresh, or else is empty.
func recomputed(instruction string) string {
	name := strings.ToUpper(pick(strings.Fields(instruction), 0))
	return when(slices.Contains([]string{"PAGE", "NUMPAGES", "DATE", "TIME", "SAVEDATE", "FILENAME", "NUMWORDS", "PAGEREF"}, name), "{"+name+"}")
}

func (r *reading) docx(data []byte) []*Node {
	d := &docxReader{archive: r.open(data), notes: map[string]map[string]*markup.Element{}}
	main := d.relationsOf("").one("officeDocument")
	root, related := d.required(main), d.relationsOf(main)
	body := root.At("body")
	if body == nil {
		fail("it lacks a part that its format needs")
	}
	d.docxStyles = readDOCXStyles(d.part(related.one("styles")), d.part(related.one("numbering")), readTheme(d.part(related.one("theme"))))
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		d.notes[kind+"Reference"] = byAttribute(d.part(related.one(kind+"s")).All(kind), "id")
	}
	d.related = related
	nodes := append(d.blocks(body), fact("page colour", unless(hexColour(root.At("background").Get("color")), "#ffffff")))
	hasEvenPages := isSwitchedOn(d.part(related.one("settings")).At("evenAndOddHeaders"))
	for i, section := range body.Anywhere("sectPr") {
		suffix := when(i > 0, " "+strconv.Itoa(i+1))
		nodes = append(nodes, docxPage("page"+suffix, section))
		isUsed := map[string]bool{"default": true, "first": isSwitchedOn(section.At("titlePg")), "even": hasEvenPages}
		for _, tag := range []string{"header", "footer"} {
			references := byAttribute(section.All(tag+"Reference"), "type")
			for _, kind := range []string{"default", "first", "even"} {
				if part := related.byID(references[kind].Get("r:id")); isUsed[kind] {
					d.related = d.relationsOf(part)
					nodes = append(nodes, container(words(unless(kind, "default"), tag)+suffix, d.blocks(d.part(part))))
				}
			}
		}
	}
	if r.requires("view") {
		nodes = append(nodes, fact("zoom", d.part(related.one("settings")).At("zoom").Get("percent")))
	}
	return append(present(nodes...), d.officeMetadata()...)
}

func docxPage(name string, section *markup.Element) *Node {
	size := func(tag, attribute string) string {
		return millimetres(amount(section.At(tag).Get(attribute)) / twipsPerPoint)
	}
	format := Properties{"page width": size("pgSz", "w"), "page height": size("pgSz", "h"), "columns": unless(section.At("cols").Get("num"), "1")}
	format["border"] = flag(unless(section.At("pgBorders/top").Get("val"), "nil", "none") != "")
	format["line numbers"] = flag(whole(section.At("lnNumType").Get("countBy")) > 0)
	format["own first page"] = flag(isSwitchedOn(section.At("titlePg")))
	for _, side := range sides {
		format["margin "+side] = size("pgMar", side)
	}
	return &Node{Kind: "part", Name: name, Format: format.Pack()}
}

func (d *docxReader) blocks(parent *markup.Element) []*Node {
	nodes := d.allBlocks(parent)
	// A page break at the end of a paragraph is how LibreOffice writes one before the next.
	for i := 1; i < len(nodes); i++ {
		if text, endsPage := strings.CutSuffix(nodes[i-1].Value, "\f"); endsPage {
			nodes[i-1].Value, nodes[i].Format = text, Unpack(nodes[i].Format).with(Properties{"page break": "before"}).Pack()
		}
	}
	return d.withoutBlankPageEnds(nodes)
}

func (d *docxReader) allBlocks(parent *markup.Element) (nodes []*Node) {
	for _, e := range parent.All("*") {
		switch e.Name() {
		case "p":
			format, characters := d.paragraphFormat(e.At("pPr"), d.tableStyle)
			var parts paragraphParts
			d.inline(e, characters, &parts)
			nodes = append(nodes, d.paragraph(parts, format))
		case "tbl":
			nodes = append(nodes, d.table(e))
		case "sdt", "sdtContent", "customXml", "ins":
			nodes = append(nodes, d.allBlocks(e)...)
		}
	}
	return nodes
}

func (d *docxReader) inline(parent *markup.Element, format Properties, parts *paragraphParts) {
	for _, e := range parent.Children() {
		switch e.Name() {
		case "r":
			d.run(e, d.runFormat(format, e.At("rPr")), parts)
		case "hyperlink":
			// An application makes up the anchors of a table of contents.
			anchor := when(!strings.HasPrefix(e.Get("anchor"), "_"), e.Get("anchor"))
			d.inline(e, format.with(Properties{"link": words(d.related.byID(e.Get("r:id")), anchor)}), parts)
		case "fldSimple":
			if text := recomputed(e.Get("instr")); text != "" {
				parts.add(text, d.runFormat(format, e.At("r/rPr")))
			} else {
				d.inline(e, format, parts)
			}
		case "ins", "moveTo":
			d.inline(e, format.with(Properties{"tracked": "inserted"}), parts)
		case "del", "moveFrom":
			d.inline(e, format.with(Properties{"tracked": "deleted"}), parts)
		case "bookmarkStart":
			if name := e.Get("name"); !strings.HasPrefix(name, "_") {
				parts.objects = append(parts.objects, &Node{Kind: "bookmark", Value: name})
			}
		case "oMath", "oMathPara":
			parts.objects = append(parts.objects, &Node{Kind: "equation", Value: drawingText(e)})
		case "sdt", "sdtContent", "smartTag", "customXml":
			d.inline(e, format, parts)
		}
	}
}

func (d *docxReader) run(run *markup.Element, format Properties, parts *paragraphParts) {
	for _, e := range run.Children() {
		field := pick(d.fields, len(d.fields)-1)
		switch kind := e.Get("fldCharType"); {
		case kind == "begin":
			d.fields = append(d.fields, new(docxField))
		case kind != "" && field != nil:
			if !field.inResult {
				parts.add(recomputed(field.instruction), format)
			}
			if field.inResult = true; kind == "end" {
				d.fields = d.fields[:len(d.fields)-1]
			}
		case e.Name() == "instrText" && field != nil:
			field.instruction += e.Text()
		case field != nil && recomputed(field.instruction) != "":
		case e.Name() == "t" || e.Name() == "delText":
			parts.add(e.Text(), format)
		case e.Name() == "br" && e.Get("type") == "page":
			parts.add("\f", format)
		case d.notes[e.Name()] != nil:
			var lines []string
			for _, p := range d.notes[e.Name()][e.Get("id")].Anywhere("p") {
				lines = append(lines, drawingText(p))
			}
			d.spend(1 + len(lines))
			parts.objects = append(parts.objects, &Node{Kind: strings.TrimSuffix(e.Name(), "Reference"), Value: strings.Trim(strings.Join(lines, "\n"), Spaces)})
		case e.Name() == "drawing" || e.Name() == "pict" || e.Name() == "object" || e.Name() == "AlternateContent":
			parts.objects = append(parts.objects, d.drawing(cmp.Or(e.At("Choice"), e)))
		default:
			parts.add(map[string]string{"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011", "sym": "\ufffd"}[e.Name()], format)
		}
	}
}

func (d *docxReader) drawing(e *markup.Element) *Node {
	d.spend(1)
	if chart := e.First("chart"); chart != nil {
		return d.officeChart(d.related.byID(chart.Get("r:id")))
	}
	extent := e.First("extent")
	format := Properties{"width": millimetres(amount(extent.Get("cx")) / emuPerPoint), "height": millimetres(amount(extent.Get("cy")) / emuPerPoint)}
	for _, setting := range e.First("anchor").All("*") {
		if kind, isWrap := strings.CutPrefix(setting.Name(), "wrap"); isWrap {
			format["wrap"] = strings.ToLower(kind)
		}
	}
	format["description"], format["cropped"] = e.First("docPr").Get("descr"), cropped(e.First("srcRect"))
	if id := cmp.Or(e.First("blip").Get("r:embed"), e.First("imagedata").Get("r:id")); id != "" {
		return &Node{Kind: "picture", Value: d.digest(d.related.byID(id)), Format: format.Pack()}
	}
	format["height"] = when(e.First("spAutoFit") == nil, format["height"])
	return &Node{Kind: "shape", Value: e.First("prstGeom").Get("prst"), Format: format.Pack(), Children: d.blocks(e.First("txbxContent"))}
}
