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
	animations Properties // of the slide that is being read, by the id of their shape
}

func (r *reading) openODF(data []byte) *odfReader {
	o := &odfReader{archive: r.open(data)}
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

func (o *odfReader) page(name, master string) *Node {
	layout := o.pageLayout(master)
	return &Node{Kind: "part", Name: name, Format: odfPaper(layout).with(Properties{
		"columns": unless(layout.At("columns").Get("column-count"), "0", "1"), "background": hexColour(layout.Get("background-color")),
		"border": flag(unless(cmp.Or(layout.Get("border"), layout.Get("border-top")), "none") != ""),
	}).Pack()}
}

func (r *reading) odt(data []byte) []*Node {
	o := r.openODF(data)
	body := o.body("text")
	nodes := o.blocks(body, odfContext{})
	var masters []string
	for _, e := range body.Children() {
		if name := o.styles.of("paragraph", e.Get("style-name"))["master-page-name"]; (e.Name() == "p" || e.Name() == "h") && (name != "" || masters == nil) {
			masters = append(masters, cmp.Or(name, "Standard"))
		}
	}
	// A title page's style hands over to the style of the other pages.
	if next := o.masterPage(pick(masters, len(masters)-1)).Get("next-style-name"); next != "" || masters == nil {
		masters = append(masters, next)
	}
	numbering := o.common.At("styles/linenumbering-configuration")
	nodes = append(nodes, fact("line numbers", flag(numbering != nil && numbering.Get("number-lines") != "false")))
	zoom := odfSettings(o.part("settings.xml").First("config-item-map-entry"))["ZoomFactor"].Content()
	o.useStyles(o.common.At("automatic-styles"))
	for i, master := range masters {
		suffix := when(i > 0, " "+strconv.Itoa(i+1))
		nodes = append(nodes, o.page("page"+suffix, master))
		for _, tag := range []string{"header", "footer"} {
			nodes = append(nodes, container(tag+suffix, o.blocks(o.masterPage(master).At(tag), odfContext{})))
			for _, pages := range []string{"first", "left"} {
				if own := o.masterPage(master).At(tag + "-" + pages); own != nil && own.Get("display") != "false" {
					nodes = append(nodes, &Node{Kind: "part", Name: pages + " " + tag + suffix, Children: o.blocks(own, odfContext{})})
				}
			}
		}
	}
	return append(present(append(nodes, fact("zoom", when(r.requires("view"), zoom)))...), o.odfMetadata()...)
}

// odfContext is what a paragraph inherits from the shape or the lists around it.
type odfContext struct {
	base    Properties // It is nil outside a shape.
	outline string     // The name of the outline styles without their level, in a slide's body.
	list    *markup.Element
	level   int
	start   string // The number that the list item is given, if it does not follow the last.
}

func (o *odfReader) blocks(parent *markup.Element, context odfContext) []*Node {
	return o.withoutBlankPageEnds(o.allBlocks(parent, context))
}

func (o *odfReader) allBlocks(parent *markup.Element, context odfContext) (nodes []*Node) {
	for _, e := range parent.All("*") {
		switch e.Name() {
		case "p", "h":
			nodes = append(nodes, o.textParagraph(e, context))
		case "list":
			inner := context
			inner.level++
			if name := e.Get("style-name"); name != "" {
				inner.list = o.styles.others[name]
			}
			nodes = append(nodes, o.allBlocks(e, inner)...)
		case "list-item":
			inner := context
			inner.start = e.Get("start-value")
			nodes = append(nodes, o.allBlocks(e, inner)...)
		case "section", "index-body", "index-title", "table-of-content", "alphabetical-index", "illustration-index", "bibliography",
			"region-left", "region-center", "region-right":
			nodes = append(nodes, o.allBlocks(e, context)...)
		case "list-header":
			nodes = append(nodes, o.allBlocks(e, odfContext{base: context.base})...)
		case "table":
			nodes = append(nodes, o.table(e, context))
		default:
			nodes = append(nodes, present(o.shape(e))...)
		}
	}
	return nodes
}

func (o *odfReader) table(e *markup.Element, context odfContext) *Node {
	var rows [][]*tableCell
	for _, row := range slices.Concat(e.All("table-header-rows/table-row"), e.All("table-row")) {
		rows = append(rows, o.tableRow(row, context))
	}
	table := &Node{Kind: "table", Children: tableRows(rows)}
	var widths []string
	for _, column := range e.All("table-column") {
		widths = append(widths, millimetres(length(o.styles.of("table-column", column.Get("style-name"))["table-column column-width"])))
	}
	table.Format = Properties{
		"widths": when(o.requires("widths"), words(widths...)), "repeats heading": flag(e.At("table-header-rows") != nil),
		"align": alignment(o.styles.of("table", e.Get("style-name"))["table align"]),
	}.Pack()
	return table
}

func (o *odfReader) tableRow(row *markup.Element, context odfContext) (cells []*tableCell) {
	column := 0
	for _, e := range row.All("table-cell") {
		style, across := o.styles.of("table-cell", e.Get("style-name")), repeats(e, "number-columns-spanned")
		count := min(repeats(e, "number-columns-repeated"), longRun)
		o.spend(count)
		children := o.blocks(e, odfContext{base: context.base})
		format := Properties{
			"background":     hexColour(cmp.Or(style["table-cell background-color"], when(style["graphic fill"] != "none", style["graphic fill-color"]))),
			"vertical align": unless(cmp.Or(style["table-cell vertical-align"], style["graphic textarea-vertical-align"]), "top"),
			"span":           unless(strconv.Itoa(across)+" x "+strconv.Itoa(repeats(e, "number-rows-spanned")), "1 x 1"),
		}
		for range count {
			cells = append(cells, &tableCell{column, odfLines(style, "table-cell"), format, children})
			column += across
		}
	}
	return cells
}

func (o *odfReader) textParagraph(e *markup.Element, context odfContext) *Node {
	style := o.styles.of("paragraph", e.Get("style-name"))
	if context.base != nil {
		base := context.base
		if context.outline != "" && context.level > 1 {
			base = o.styles.over(base, "presentation", context.outline+strconv.Itoa(context.level))
		}
		style = o.styles.over(base, "paragraph", e.Get("style-name"))
	}
	format := odfParagraph(style)
	if context.level > 0 {
		marker := byAttribute(context.list.All("*"), "level")[strconv.Itoa(context.level)]
		format["list"] = cmp.Or(when(marker.Name() == "list-level-style-number", "number "+marker.Get("num-format")), "bullet") + ", level " + strconv.Itoa(context.level)
		format["list starts at"] = unless(cmp.Or(context.start, marker.Get("start-value")), "1")
	}
	var parts paragraphParts
	o.inline(e, style, nil, &parts)
	return o.paragraph(parts, format)
}

// odfFields are the fields whose text an application works out afresh.
var odfFields = []string{"page-number", "page-count", "date", "time", "file-name", "word-count", "date-time", "modification-date", "modification-time", "editing-duration", "sheet-name"}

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
	format := odfCharacters(style).with(extra)
	parts.add(e.Text(), format)
	for _, child := range e.Children() {
		shape := o.shape(child)
		switch {
		case shape != nil:
			parts.objects = append(parts.objects, shape)
		case child.Name() == "note":
			parts.objects = append(parts.objects, &Node{Kind: cmp.Or(child.Get("note-class"), "footnote"), Value: plainText(o.blocks(child.At("note-body"), odfContext{}))})
		case child.Name() == "annotation":
			parts.objects = append(parts.objects, &Node{Kind: "comment", Value: plainText(o.blocks(child, odfContext{}))})
		case child.Name() == "bookmark" || child.Name() == "bookmark-start":
			// A name that starts with an underscore is one that the application made up.
			if name := child.Get("name"); !strings.HasPrefix(name, "_") {
				parts.objects = append(parts.objects, &Node{Kind: "bookmark", Value: name})
			}
		case child.Name() == "change" || child.Name() == "change-start":
			parts.objects = append(parts.objects, &Node{Kind: "tracked change"})
		case slices.Contains(odfFields, child.Name()):
			parts.add("{"+child.Name()+"}", format)
		case child.Name() == "a":
			o.inline(child, style, extra.with(Properties{"link": child.Get("href")}), parts)
		case child.Name() == "span":
			o.inline(child, o.styles.over(style, "text", child.Get("style-name")), extra, parts)
		default:
			parts.add(odfSpacing(child), format)
			o.inline(child, style, extra, parts)
		}
		parts.add(child.Tail(), format)
	}
}

var odfShapes = []string{"frame", "custom-shape", "rect", "ellipse", "circle", "line", "connector", "polygon", "polyline", "path", "caption", "g"}

func odfFill(style Properties, group string) string {
	if fill := style[group+" fill"]; fill != "solid" {
		return unless(fill, "none")
	}
	return hexColour(style[group+" fill-color"])
}

// shape is nil for an element that is none, and for a placeholder that nobody has filled.
func (o *odfReader) shape(e *markup.Element) *Node {
	if !slices.Contains(odfShapes, e.Name()) || isTrue(e.Get("placeholder")) {
		return nil
	}
	o.spend(1)
	name := e.Get("style-name")
	style := o.styles.over(o.styles.of("graphic", name), "presentation", name)
	format := Properties{"fill": odfFill(style, "graphic"), "outline": when(unless(style["graphic stroke"], "none") != "", hexColour(style["graphic stroke-color"]))}
	for _, side := range []string{"x", "y", "width", "height", "x1", "y1", "x2", "y2"} {
		format[side] = millimetres(length(e.Get(side)))
	}
	if _, angle, isTurned := strings.Cut(e.Get("transform"), "rotate ("); isTurned {
		const degreesPerRadian = 57.29578
		format["rotation"] = measure(amount(angle)*degreesPerRadian, "°")
		_, offset, _ := strings.Cut(angle, "translate (")
		x, y, _ := strings.Cut(strings.TrimSuffix(offset, ")"), " ")
		format["x"], format["y"] = millimetres(length(x)), millimetres(length(y))
	}
	format["outline width"] = when(format["outline"] != "", points(length(style["graphic stroke-width"])))
	format["dashed"] = flag(style["graphic stroke"] == "dash")
	format["opacity"] = when(format["fill"] != "", percent(amount(style["graphic opacity"])))
	format["shadow"] = flag(style["graphic shadow"] == "visible")
	geometry, mirror := e.At("enhanced-geometry"), style["graphic mirror"]
	format["flipped"] = flips(isTrue(geometry.Get("mirror-horizontal")) || strings.Contains(mirror, "horizontal"),
		isTrue(geometry.Get("mirror-vertical")) || strings.Contains(mirror, "vertical"))
	format["wrap"] = when(unless(e.Get("anchor-type"), "as-char") != "", cmp.Or(style["graphic wrap"], "parallel"))
	format["animation"] = o.animations[e.Get("id")]
	format["link"] = e.At("event-listeners/event-listener").Get("href")
	if gradient := o.styles.others[style["graphic fill-gradient-name"]]; format["fill"] == "gradient" {
		format["gradient start"], format["gradient end"] = hexColour(gradient.Get("start-color")), hexColour(gradient.Get("end-color"))
	}
	heads := when(e.Name() != "frame", arrows(style["graphic marker-start"], style["graphic marker-end"]))
	n := &Node{Kind: "shape", Value: words(cmp.Or(geometry.Get("type"), unless(e.Name(), "frame")), heads)}
	context := odfContext{base: style}
	if e.Get("class") == "outline" {
		context.outline = strings.TrimSuffix(o.styles.styles[[2]string{"presentation", name}].Get("parent-style-name"), "1")
	}
	switch box := e.At("text-box"); {
	case e.At("table") != nil:
		n.Children, format["height"] = []*Node{o.table(e.At("table"), context)}, ""
	case e.At("object") != nil:
		n.Children = []*Node{o.odfChart(e)}
	case e.At("image") != nil:
		n.Kind, n.Value = "picture", o.digest(e.At("image").Get("href"))
		format["cropped"] = flag(strings.ContainsAny(style["graphic clip"], "123456789"))
		format["description"] = when(e.Get("anchor-type") != "", e.At("desc").Content())
	default:
		n.Children = o.blocks(cmp.Or(box, e), context)
		if box != nil && len(n.Children) == 0 && format["fill"]+format["outline"] == "" {
			return nil
		}
		format["text anchor"] = when(len(n.Children) > 0, unless(style["graphic textarea-vertical-align"], "top"))
		// A box that grows with its text gets a new size whenever it is laid out.
		for _, side := range []string{"width", "height"} {
			format[side] = when(!isTrue(style["graphic auto-grow-"+side]), format[side])
		}
	}
	n.Format = format.Pack()
	return n
}
