package document

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

type docxReader struct {
	drawer
	docxStyles
	lists     docxLists
	body      *markup.Element
	notes     map[string]docxNotes // by the tag that refers to one
	bookmarks map[string]string
	// resolvedComments has the ids of the last paragraphs of the comments that are done with.
	resolvedComments map[string]bool

	fields []*docxField
	cell   docxCellStyle // of the cell that is being read
	inNote bool
	layers stacking // of the story that is being read
}

// docxNotes is the footnotes, the endnotes or the comments.
type docxNotes struct {
	part string
	byID map[string]*markup.Element
}

func (r *reading) docx(data []byte) []*Node {
	a := r.open(data)
	main := a.relationsOf("").one("officeDocument")
	root, related := a.required(main), a.relationsOf(main)
	d := &docxReader{drawer: a.drawerOf(docxNoise(), main, related.one("theme")), body: root.At("body")}
	if d.body == nil {
		fail("it lacks a part that its format needs")
	}
	d.docxStyles = readDOCXStyles(a.part(related.one("styles")))
	d.lists = a.readDOCXLists(related.one("numbering"))
	d.readNotes(related)
	settings := cascade{}
	d.overlay(settings, a.part(related.one("settings")))
	d.hyphenates = docxSwitch(settings, "autoHyphenation") != ""

	nodes := append(d.blocks(d.body), fact("page colour", unless(hexColour(root.At("background").Get("color")), "#ffffff")))
	nodes = append(nodes, d.sections(docxSwitch(settings, "evenAndOddHeaders") != "")...)
	nodes = append(nodes, fact("zoom", when(r.requires("view"), settings["zoom percent"])))
	nodes = append(nodes, fact("malformed styles", unless(strconv.Itoa(len(d.malformed)), "0")))
	nodes = append(present(nodes...), a.officeMetadata()...)
	return append(nodes, a.rest(d.noise).add(settings.residue(d.noise, "settings").prefixed("settings")))
}

func (d *docxReader) readNotes(related relations) {
	d.notes, d.resolvedComments = map[string]docxNotes{}, map[string]bool{}
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		part := related.one(kind + "s")
		notes := d.part(part).All(kind)
		d.notes[kind+"Reference"] = docxNotes{part, byAttribute(notes, "id")}
		for _, note := range notes {
			// The line above the notes is kept as a note of its own, which each application writes in its own way.
			if unless(note.Get("type"), "normal") != "" {
				note.Take()
			}
		}
	}
	for _, e := range d.part(related.one("commentsExtended")).All("commentEx") {
		d.resolvedComments[e.Get("paraId")] = isTrue(e.Get("done"))
	}
}

// story reads text that stands apart from its surroundings, such as a header, a note or a text box.
func (d *docxReader) story(e *markup.Element, related relations) []*Node {
	outerRelated, outerFields, outerCell, outerLayers := d.related, d.fields, d.cell, d.layers
	d.related, d.fields, d.cell, d.layers = related, nil, docxCellStyle{}, nil
	nodes := d.blocks(e)
	d.related, d.fields, d.cell, d.layers = outerRelated, outerFields, outerCell, outerLayers
	return nodes
}

func (d *docxReader) blocks(parent *markup.Element) []*Node {
	var nodes []*Node
	startsSection := false
	add := func(n *Node) {
		// Applications put a section's break into its last paragraph or into an empty one, so the next content is marked.
		if nodes = append(nodes, n); startsSection && (n.Value != "" || len(n.Children) > 0) {
			n.add(Properties{"starts section": "true"})
			startsSection = false
		}
	}
	for _, e := range docxContent(parent) {
		switch e.Name() {
		case "p":
			add(d.textParagraph(e))
			startsSection = startsSection || e.At("pPr/sectPr") != nil
		case "tbl":
			add(d.table(e))
		case "bookmarkStart":
			// A bookmark between paragraphs stays as residue, unless it is made up.
			if isMadeUp(e.Peek("name")) {
				e.Take()
			}
		}
	}
	// A page break at the end of a paragraph is how LibreOffice writes one before the next.
	for i := 1; i < len(nodes); i++ {
		if text, endsPage := strings.CutSuffix(nodes[i-1].Value, "\f"); endsPage {
			nodes[i-1].Value = text
			nodes[i].add(Properties{"page break": "before"})
		}
	}
	return d.withoutBlankParagraphs(nodes)
}

// docxContent lists the children of an element, with those of content controls and other wrappers in their places.
// The wrappers' own settings are left as the element's residue.
func docxContent(parent *markup.Element) (content []*markup.Element) {
	for _, e := range parent.Children() {
		switch e.Name() {
		case "sdt":
			content = append(content, docxContent(e.Know().At("sdtContent"))...)
		case "customXml", "smartTag":
			content = append(content, docxContent(e.Know())...)
		case "AlternateContent":
			content = append(content, docxContent(e.Know().At("Choice"))...)
		default:
			content = append(content, e)
		}
	}
	return content
}

func (d *docxReader) textParagraph(e *markup.Element) *Node {
	style := d.paragraphStyle(e.At("pPr"))
	format := style.format
	if number := d.lists.startsAt(style.list); number != "" {
		format = format.with(Properties{"list starts at": number})
	}
	var parts paragraphParts
	d.inline(e, style, nil, &parts)
	parts.unread = d.residue(d.noise, d.related, e)
	return d.paragraph(parts, format)
}

var docxTracking = map[string]string{"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}

// inline reads what is within a paragraph. extra is what the elements around parent give its runs.
func (d *docxReader) inline(parent *markup.Element, style *docxParagraphStyle, extra Properties, parts *paragraphParts) {
	for _, e := range docxContent(parent) {
		switch e.Name() {
		case "r":
			d.run(e.Know(), d.runFormat(style, e.At("rPr")), extra, parts)
		case "hyperlink":
			link := words(d.related.byID(e.Get("r:id")), d.bookmarkTarget(e.Get("anchor")))
			d.inline(e.Know(), style, extra.with(Properties{"link": link}), parts)
		case "fldSimple":
			field := &docxField{isLocked: isTrue(e.Get("fldLock"))}
			field.instruction.WriteString(e.Get("instr"))
			outer := d.fields
			d.beginResult(field, d.runFormat(style, e.At("r/rPr")).with(extra), parts)
			d.fields = append(outer[:len(outer):len(outer)], field)
			d.inline(e, style, extra, parts)
			d.fields = outer
		case "ins", "moveTo", "del", "moveFrom":
			d.inline(e.Know(), style, extra.with(Properties{"tracked": docxTracking[e.Name()]}), parts)
		case "dir", "bdo":
			d.inline(e.Know(), style, extra.with(Properties{"direction": e.Get("val")}), parts)
		case "bookmarkStart":
			if name := e.Get("name"); !isMadeUp(name) {
				parts.objects = append(parts.objects, &Node{Kind: "bookmark", Value: name})
			}
		case "oMath", "oMathPara":
			parts.objects = append(parts.objects, d.equation(e))
		}
	}
}

func (d *drawer) equation(e *markup.Element) *Node {
	if formulas := e.All("oMath"); len(formulas) == 1 {
		e = formulas[0]
	}
	return &Node{Kind: "equation", Value: drawingText(e), Format: d.residue(equationNoise(), d.related, e).Pack()}
}

var docxSpecialCharacters = map[string]string{"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "\u2011", "softHyphen": "\u00ad", "pgNum": "{PAGE}"}

func (d *docxReader) run(run *markup.Element, format, extra Properties, parts *paragraphParts) {
	link, isRecomputed := d.withinFields()
	if link != "" {
		extra = extra.with(Properties{"link": link})
	}
	if extra != nil {
		format = format.with(extra)
	}
	for _, e := range docxContent(run) {
		switch name, field := e.Name(), pick(d.fields, len(d.fields)-1); {
		case name == "fldChar":
			d.fieldCharacter(e, format, parts)
			_, isRecomputed = d.withinFields()
		case (name == "instrText" || name == "delInstrText") && field != nil:
			field.instruction.WriteString(e.Know().Text())
		case name == "t" || name == "delText":
			parts.add(when(!isRecomputed, e.Know().Text()), format)
		case name == "br":
			parts.add(cmp.Or(map[string]string{"page": "\f", "column": "\v"}[e.Know().Get("type")], "\n"), format)
		case name == "ruby":
			// The reading above a word is set in a font that the application picks.
			parts.add(drawingText(e.At("rubyBase").Take()), format.with(Properties{"reading": drawingText(e.At("rt").Take())}))
		case name == "sym":
			code, _ := strconv.ParseUint(e.Get("char"), 16, 21)
			parts.add(string(rune(code)), format.with(Properties{"font": e.Get("font"), accentedScript + "font": ""}))
		case d.notes[name].byID != nil:
			parts.objects = append(parts.objects, d.note(e).add(noteMark(name, format)))
		case name == "drawing" || name == "pict" || name == "object":
			parts.objects = append(parts.objects, d.drawing(e).add(extra).add(Properties{"hidden": format["hidden"]}.withoutDefaults()))
		case docxSpecialCharacters[name] != "":
			parts.add(docxSpecialCharacters[e.Know().Name()], format)
		}
	}
}

// noteMark says how the number of a footnote or an endnote differs from a raised one.
func noteMark(reference string, format Properties) Properties {
	if reference == "commentReference" {
		return nil
	}
	return Properties{"mark": words(unless(cmp.Or(format["position"], "on the line"), "superscript"), when(format["hidden"] != "", "hidden"))}
}

func (d *docxReader) note(reference *markup.Element) *Node {
	d.spend(1)
	notes, kind := d.notes[reference.Name()], strings.TrimSuffix(reference.Name(), "Reference")
	e, related := notes.byID[reference.Get("id")], d.relationsOf(notes.part)
	// A note within a note could refer to itself.
	if d.inNote {
		return &Node{Kind: kind, Value: drawingText(e)}
	}
	d.inNote = true
	paragraphs := d.story(e, related)
	d.inNote = false
	n := &Node{Kind: kind, Children: withoutLeadingSpace(paragraphs)}
	if kind == "comment" {
		last := pick(e.All("p"), len(e.All("p"))-1)
		n = remark(kind, paragraphs).add(Properties{"resolved": flag(d.resolvedComments[last.Get("paraId")]), "author": when(d.requires("metadata"), e.Get("author"))})
	}
	return n.add(d.residue(d.noise, related, e))
}
