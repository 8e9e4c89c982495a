package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// odfReader reads the text and shapes that all OpenDocument formats share.
type odfReader struct {
	*archive
	common     *markup.Element // styles.xml
	styles     *odfStyles
	noise      *noise
	animations map[string]Properties // of the slide that is being read, by the id of their shape

	text      *markup.Element // the body of a text document
	lists     odfLists
	layers    stacking
	bookmarks map[string]string
	changes   map[string]*markup.Element
	tracking  string // the kind of tracked change that has begun and not ended
	hasBegun  bool   // hasBegun is false until the first paragraph is read.
}

func (r *reading) openODF(data []byte) *odfReader {
	o := &odfReader{archive: r.open(data), noise: openTextNoise()}
	o.common = o.part("styles.xml")
	o.useStyles(nil)
	return o
}

func (o *odfReader) useStyles(automatic *markup.Element) {
	o.styles = newODFStyles(o.common, automatic)
}

func (o *odfReader) body(kinds ...string) *markup.Element {
	root := o.required("content.xml")
	o.useStyles(root.At("automatic-styles"))
	body := root.At("body/*")
	if !slices.Contains(kinds, body.Name()) {
		fail("it lacks a part that its format needs")
	}
	return body
}

func (o *odfReader) odfMetadata() []*Node {
	return o.metadata(o.part("meta.xml").At("meta"), "initial-creator")
}

func (o *odfReader) masterPage(name string) *markup.Element {
	pages := o.common.All("master-styles/master-page")
	return cmp.Or(byAttribute(pages, "name")[name], pick(pages, 0))
}

func (o *odfReader) pageLayout(master string) *markup.Element {
	layouts := byAttribute(o.common.All("automatic-styles/page-layout"), "name")
	return layouts[o.masterPage(master).Get("page-layout-name")].At("page-layout-properties")
}

func odfPaper(layout *markup.Element) Properties {
	format := Properties{}
	for _, name := range []string{"page-width", "page-height", "margin-top", "margin-right", "margin-bottom", "margin-left"} {
		format[strings.ReplaceAll(name, "-", " ")] = millimetres(length(layout.Get(name)))
	}
	return format
}

// odfContext is what a paragraph inherits from the shape or the lists around it.
type odfContext struct {
	base    Properties // base is nil outside a shape.
	outline string     // The name of the outline styles without their level, in a slide's body.
	list    odfList
}

func (o *odfReader) blocks(parent *markup.Element, context odfContext) []*Node {
	return o.withoutBlankParagraphs(o.allBlocks(parent, context))
}

func (o *odfReader) allBlocks(parent *markup.Element, context odfContext) (nodes []*Node) {
	for _, e := range parent.All("*") {
		switch name := e.Name(); {
		case name == "p" || name == "h":
			nodes = append(nodes, o.textParagraph(e, context))
			// Only the first paragraph of an item has its marker.
			context.list.isUnmarked = true
		case name == "list":
			inner := context
			inner.list = o.enterList(e.Know(), context.list)
			nodes = append(nodes, o.allBlocks(e, inner)...)
		case name == "list-item" || name == "list-header":
			inner := context
			inner.list.start, inner.list.isUnmarked = e.Know().Get("start-value"), name == "list-header"
			inner.list.style = cmp.Or(o.styles.others[e.Get("style-override")], inner.list.style)
			nodes = append(nodes, o.allBlocks(e, inner)...)
		case name == "index-body" || strings.HasPrefix(name, "region-"):
			nodes = append(nodes, o.allBlocks(e.Know(), context)...)
		case name == "section" || name == "index-title" || e.At("index-body") != nil:
			nodes = append(nodes, o.section(e, context)...)
		case name == "table":
			nodes = append(nodes, o.table(e, context))
		default:
			nodes = append(nodes, o.shapes(e)...)
		}
	}
	return nodes
}

// section reads a section or an index. Its first paragraph holds its settings.
func (o *odfReader) section(e *markup.Element, context odfContext) []*Node {
	nodes := o.allBlocks(e, context)
	if len(nodes) == 0 {
		return nil
	}
	c := o.group(o.styles.of("section", e.Get("style-name")), "section")
	format := odfColumns(c, "section").with(Properties{"name": givenName(e.Get("name"))}, c.residue(o.noise, "style"))
	format["<settings>"] = summary(o.residue(o.noise, nil, e))
	// A section with no settings changes nothing that shows.
	if len(format.withoutDefaults()) > 0 {
		format["blocks"] = strconv.Itoa(len(nodes))
		nodes[0].add(format.prefixed(e.Name()))
	}
	return nodes
}

func (o *odfReader) textParagraph(e *markup.Element, context odfContext) *Node {
	name := e.Get("style-name")
	isMissing := name != "" && o.styles.styles[[2]string{"paragraph", name}] == nil
	if context.base == nil && (name == "" || isMissing) {
		name = "Standard"
	}
	style := o.styles.of("paragraph", name)
	if context.base != nil {
		base := context.base
		if context.outline != "" && context.list.level > 1 {
			base = o.styles.over(base, "presentation", context.outline+strconv.Itoa(context.list.level))
		}
		style = o.styles.over(base, "paragraph", name)
	}
	format := o.paragraphLook(style).with(o.listItem(e, style, context.list))
	format["missing style"] = flag(isMissing && context.base != nil)
	if o.requires("formatting") && len(e.Children()) == 0 && e.Text() == "" {
		format = format.with(o.textLook(style).with().withoutOtherScripts().prefixed("paragraph mark"))
	}
	// A paragraph that names a page's style starts such a page.
	if o.hasBegun && style["master-page-name"] != "" {
		format["page break"] = "before"
	}
	o.hasBegun = true
	var parts paragraphParts
	o.inline(e, style, nil, &parts)
	if parts.unread = o.residue(o.noise, nil, e); context.base != nil && len(parts.runs) == 0 {
		// A shape shows no bullet before an empty paragraph.
		format = nil
	}
	return o.paragraph(parts, format)
}

// odfFields are the fields whose text an application works out afresh, unless they are fixed.
var odfFields = []string{
	"page-number", "page-count", "date", "time", "file-name", "word-count", "date-time", "modification-date", "modification-time", "editing-duration", "sheet-name",
	"print-date", "print-time", "editing-cycles", "character-count",
}

func odfSpacing(e *markup.Element) string {
	if e.Name() == "s" {
		return strings.Repeat(" ", min(repeats(e, "c"), 1000))
	}
	return map[string]string{"tab": "\t", "line-break": "\n"}[e.Name()]
}

func odfPlainText(e *markup.Element) string {
	if len(e.Children()) == 0 {
		return e.Text()
	}
	var out strings.Builder
	out.WriteString(e.Text())
	for _, child := range e.Children() {
		out.WriteString(odfSpacing(child) + odfPlainText(child) + child.Tail())
	}
	return out.String()
}

func (o *odfReader) inline(e *markup.Element, style, extra Properties, parts *paragraphParts) {
	format := o.textLook(style)
	if extra != nil {
		format = format.with(extra)
	}
	add := func(text string) {
		if o.tracking == "" {
			parts.add(text, format)
		} else {
			parts.add(text, format.with(Properties{"tracked": o.tracking}))
		}
	}
	add(e.Text())
	for _, child := range e.Children() {
		switch name := child.Name(); {
		case isODFShape(child):
			parts.objects = append(parts.objects, o.shapes(child)...)
		case name == "note" || name == "annotation":
			parts.objects = append(parts.objects, o.note(child))
		case name == "bookmark" || name == "bookmark-start":
			if name := child.Get("name"); !isMadeUp(name) {
				parts.objects = append(parts.objects, &Node{Kind: "bookmark", Value: name})
			}
		case name == "change" || name == "change-start":
			parts.objects = append(parts.objects, o.trackedChange(child))
		case name == "change-end":
			child.Take()
			o.tracking = ""
		case name == "a":
			o.inline(child, style, extra.with(Properties{"link": o.bookmarkTarget(child.Get("href"))}), parts)
		case name == "span":
			o.inline(child.Know(), o.styles.over(style, "text", child.Get("style-name")), extra, parts)
		case odfSpacing(child) != "":
			add(odfSpacing(child.Know()))
		default:
			o.field(child, style, extra, parts)
		}
		add(child.Tail())
	}
}

// field reads any other element within a paragraph. What it leaves is the paragraph's residue.
func (o *odfReader) field(e *markup.Element, style, extra Properties, parts *paragraphParts) {
	extra = extra.with(Properties{"field format": o.definition(e.Get("data-style-name")), "refers to": o.bookmarkTarget(e.Get("ref-name"))})
	if !slices.Contains(odfFields, e.Name()) || isTrue(e.Peek("fixed")) {
		o.inline(e, style, extra, parts)
		return
	}
	// The text and the value are the last results.
	e.Know().Content()
	e.Get("date-value")
	e.Get("time-value")
	parts.add("{"+e.Name()+"}", o.textLook(style).with(extra))
}

// bookmarkTarget puts the text that a made-up bookmark marks in the place of its name.
func (o *odfReader) bookmarkTarget(link string) string {
	name := strings.TrimPrefix(link, "#")
	if !isMadeUp(name) {
		return link
	}
	if o.bookmarks == nil {
		o.bookmarks = bookmarkedTexts(o.text, odfPlainText)
	}
	return cmp.Or(o.bookmarks[name], "_")
}

func (o *odfReader) note(e *markup.Element) *Node {
	o.spend(1)
	if e.Name() == "annotation" {
		n := remark("comment", o.blocks(e, odfContext{}))
		author := when(o.requires("metadata"), e.At("creator").Content())
		return n.add(Properties{"resolved": flag(isTrue(e.Get("resolved"))), "author": author}.with(o.residue(o.noise, nil, e)))
	}
	kind := cmp.Or(e.Get("note-class"), "footnote")
	n := &Node{Kind: kind, Children: o.blocks(e.At("note-body"), odfContext{})}
	// A note's number follows from its place, unless it has a label of its own.
	label := e.At("note-citation").Take().Get("label")
	numbering := byAttribute(o.common.All("styles/notes-configuration"), "note-class")[kind]
	return n.add(Properties{"label": label}.with(o.residue(o.noise, nil, e, numbering)))
}

// trackedChange has the kind of the change, and the text that it deletes.
func (o *odfReader) trackedChange(mark *markup.Element) *Node {
	if o.changes == nil {
		o.changes = byAttribute(o.text.All("tracked-changes/changed-region"), "id")
	}
	change := o.changes[mark.Get("change-id")].Take().At("*")
	var deleted []string
	for _, e := range change.Children() {
		deleted = append(deleted, when(e.Name() != "change-info", odfPlainText(e)))
	}
	o.spend(1 + len(deleted))
	if mark.Name() == "change-start" {
		o.tracking = change.Name()
	}
	return &Node{Kind: "tracked change", Value: words(change.Name(), shortened(words(deleted...)))}
}
