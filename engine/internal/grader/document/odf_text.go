package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// odfReader reads the text and shapes that all OpenDocument formats share.
type odfReader struct {
	*archive
	common     *element // styles.xml
	styles     *odfStyles
	animations Properties // of the slide that is being read, by the id of their shape
}

func (r *reading) openODF(data []byte) *odfReader {
	o := &odfReader{archive: r.open(data)}
	o.common = o.part("styles.xml")
	o.useStyles(nil)
	return o
}

func (o *odfReader) useStyles(automatic *element) { o.styles = newODFStyles(o.common, automatic) }

func (o *odfReader) body(kinds ...string) *element {
	root := o.required("content.xml", nil)
	o.useStyles(root.at("automatic-styles"))
	body := root.at("body/*")
	if !slices.Contains(kinds, body.name()) {
		fail("it lacks a part that its format needs")
	}
	return body
}

func (o *odfReader) odfMetadata() []*Node {
	return o.metadata(o.part("meta.xml").at("meta"), "initial-creator")
}

func (o *odfReader) masterPage(name string) *element {
	pages := o.common.all("master-styles/master-page")
	return cmp.Or(byAttribute(pages, "name")[name], pick(pages, 0))
}

func (o *odfReader) pageLayout(master string) *element {
	layouts := byAttribute(o.common.all("automatic-styles/page-layout"), "name")
	return layouts[o.masterPage(master).get("page-layout-name")].at("page-layout-properties")
}

func odfPaper(layout *element) Properties {
	format := Properties{}
	for _, name := range []string{"page-width", "page-height", "margin-top", "margin-right", "margin-bottom", "margin-left"} {
		format[strings.ReplaceAll(name, "-", " ")] = millimetres(length(layout.get(name)))
	}
	return format
}

func (o *odfReader) page(name, master string) *Node {
	layout := o.pageLayout(master)
	return &Node{Kind: "part", Name: name, Format: odfPaper(layout).with(Properties{
		"columns": unless(layout.at("columns").get("column-count"), "0", "1"), "background": hexColour(layout.get("background-color")),
		"border": flag(unless(cmp.Or(layout.get("border"), layout.get("border-top")), "none") != ""),
	}).Pack()}
}

func (r *reading) odt(data []byte) []*Node {
	o := r.openODF(data)
	body := o.body("text")
	nodes := o.blocks(body, odfContext{})
	var masters []string
	for _, e := range body.children {
		if name := o.styles.of("paragraph", e.get("style-name"))["master-page-name"]; (e.tag == "p" || e.tag == "h") && (name != "" || masters == nil) {
			masters = append(masters, cmp.Or(name, "Standard"))
		}
	}
	// A title page's style hands over to the style of the other pages.
	if next := o.masterPage(pick(masters, len(masters)-1)).get("next-style-name"); next != "" || masters == nil {
		masters = append(masters, next)
	}
	numbering := o.common.at("styles/linenumbering-configuration")
	nodes = append(nodes, fact("line numbers", flag(numbering != nil && numbering.get("number-lines") != "false")))
	zoom := odfSettings(o.part("settings.xml").first("config-item-map-entry"))["ZoomFactor"].content()
	o.useStyles(o.common.at("automatic-styles"))
	for i, master := range masters {
		suffix := when(i > 0, " "+strconv.Itoa(i+1))
		nodes = append(nodes, o.page("page"+suffix, master))
		for _, tag := range []string{"header", "footer"} {
			nodes = append(nodes, container(tag+suffix, o.blocks(o.masterPage(master).at(tag), odfContext{})))
			for _, pages := range []string{"first", "left"} {
				if own := o.masterPage(master).at(tag + "-" + pages); own != nil && own.get("display") != "false" {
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
	list    *element
	level   int
	start   string // The number that the list item is given, if it does not follow the last.
}

func (o *odfReader) blocks(parent *element, context odfContext) []*Node {
	return o.withoutBlankPageEnds(o.allBlocks(parent, context))
}

func (o *odfReader) allBlocks(parent *element, context odfContext) (nodes []*Node) {
	for _, e := range parent.all("*") {
		switch e.tag {
		case "p", "h":
			nodes = append(nodes, o.textParagraph(e, context))
		case "list":
			inner := context
			inner.level++
			if name := e.get("style-name"); name != "" {
				inner.list = o.styles.others[name]
			}
			nodes = append(nodes, o.allBlocks(e, inner)...)
		case "list-item":
			inner := context
			inner.start = e.get("start-value")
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

func (o *odfReader) table(e *element, context odfContext) *Node {
	var rows [][]*tableCell
	for _, row := range slices.Concat(e.all("table-header-rows/table-row"), e.all("table-row")) {
		rows = append(rows, o.tableRow(row, context))
	}
	table := &Node{Kind: "table", Children: tableRows(rows)}
	var widths []string
	for _, column := range e.all("table-column") {
		widths = append(widths, millimetres(length(o.styles.of("table-column", column.get("style-name"))["table-column column-width"])))
	}
	table.Format = Properties{
		"widths": when(o.requires("widths"), words(widths...)), "repeats heading": flag(e.at("table-header-rows") != nil),
		"align": alignment(o.styles.of("table", e.get("style-name"))["table align"]),
	}.Pack()
	return table
}

func (o *odfReader) tableRow(row *element, context odfContext) (cells []*tableCell) {
	column := 0
	for _, e := range row.all("table-cell") {
		style, across := o.styles.of("table-cell", e.get("style-name")), repeats(e, "number-columns-spanned")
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

func (o *odfReader) textParagraph(e *element, context odfContext) *Node {
	style := o.styles.of("paragraph", e.get("style-name"))
	if context.base != nil {
		base := context.base
		if context.outline != "" && context.level > 1 {
			base = o.styles.over(base, "presentation", context.outline+strconv.Itoa(context.level))
		}
		style = o.styles.over(base, "paragraph", e.get("style-name"))
	}
	format := odfParagraph(style)
	if context.level > 0 {
		marker := byAttribute(context.list.all("*"), "level")[strconv.Itoa(context.level)]
		format["list"] = cmp.Or(when(marker.name() == "list-level-style-number", "number "+marker.get("num-format")), "bullet") + ", level " + strconv.Itoa(context.level)
		format["list starts at"] = unless(cmp.Or(context.start, marker.get("start-value")), "1")
	}
	var parts paragraphParts
	o.inline(e, style, nil, &parts)
	return o.paragraph(parts, format)
}

// odfFields are the fields whose text an application works out afresh.
var odfFields = []string{"page-number", "page-count", "date", "time", "file-name", "word-count", "date-time", "modification-date", "modification-time", "editing-duration", "sheet-name"}

func odfSpacing(e *element) string {
	if e.tag == "s" {
		return strings.Repeat(" ", min(repeats(e, "c"), 1000))
	}
	return map[string]string{"tab": "\t", "line-break": "\n"}[e.tag]
}

func odfPlainText(e *element) string {
	if len(e.children) == 0 {
		return e.text
	}
	var out strings.Builder
	out.WriteString(e.text)
	for _, child := range e.children {
		out.WriteString(odfSpacing(child) + odfPlainText(child) + child.tail)
	}
	return out.String()
}

func (o *odfReader) inline(e *element, style, extra Properties, parts *paragraphParts) {
	format := odfCharacters(style).with(extra)
	parts.add(e.text, format)
	for _, child := range e.children {
		shape := o.shape(child)
		switch {
		case shape != nil:
			parts.objects = append(parts.objects, shape)
		case child.tag == "note":
			parts.objects = append(parts.objects, &Node{Kind: cmp.Or(child.get("note-class"), "footnote"), Value: plainText(o.blocks(child.at("note-body"), odfContext{}))})
		case child.tag == "annotation":
			parts.objects = append(parts.objects, &Node{Kind: "comment", Value: plainText(o.blocks(child, odfContext{}))})
		case child.tag == "bookmark" || child.tag == "bookmark-start":
			// A name that starts with an underscore is one that the application made up.
			if name := child.get("name"); !strings.HasPrefix(name, "_") {
				parts.objects = append(parts.objects, &Node{Kind: "bookmark", Value: name})
			}
		case child.tag == "change" || child.tag == "change-start":
			parts.objects = append(parts.objects, &Node{Kind: "tracked change"})
		case slices.Contains(odfFields, child.tag):
			parts.add("{"+child.tag+"}", format)
		case child.tag == "a":
			o.inline(child, style, extra.with(Properties{"link": child.get("href")}), parts)
		case child.tag == "span":
			o.inline(child, o.styles.over(style, "text", child.get("style-name")), extra, parts)
		default:
			parts.add(odfSpacing(child), format)
			o.inline(child, style, extra, parts)
		}
		parts.add(child.tail, format)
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
func (o *odfReader) shape(e *element) *Node {
	if !slices.Contains(odfShapes, e.tag) || isTrue(e.get("placeholder")) {
		return nil
	}
	o.spend(1)
	name := e.get("style-name")
	style := o.styles.over(o.styles.of("graphic", name), "presentation", name)
	format := Properties{"fill": odfFill(style, "graphic"), "outline": when(unless(style["graphic stroke"], "none") != "", hexColour(style["graphic stroke-color"]))}
	for _, side := range []string{"x", "y", "width", "height", "x1", "y1", "x2", "y2"} {
		format[side] = millimetres(length(e.get(side)))
	}
	if _, angle, isTurned := strings.Cut(e.get("transform"), "rotate ("); isTurned {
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
	geometry, mirror := e.at("enhanced-geometry"), style["graphic mirror"]
	format["flipped"] = flips(isTrue(geometry.get("mirror-horizontal")) || strings.Contains(mirror, "horizontal"),
		isTrue(geometry.get("mirror-vertical")) || strings.Contains(mirror, "vertical"))
	format["wrap"] = when(unless(e.get("anchor-type"), "as-char") != "", cmp.Or(style["graphic wrap"], "parallel"))
	format["animation"] = o.animations[e.get("id")]
	format["link"] = e.at("event-listeners/event-listener").get("href")
	if gradient := o.styles.others[style["graphic fill-gradient-name"]]; format["fill"] == "gradient" {
		format["gradient start"], format["gradient end"] = hexColour(gradient.get("start-color")), hexColour(gradient.get("end-color"))
	}
	heads := when(e.tag != "frame", arrows(style["graphic marker-start"], style["graphic marker-end"]))
	n := &Node{Kind: "shape", Value: words(cmp.Or(geometry.get("type"), unless(e.tag, "frame")), heads)}
	context := odfContext{base: style}
	if e.get("class") == "outline" {
		context.outline = strings.TrimSuffix(o.styles.styles[[2]string{"presentation", name}].get("parent-style-name"), "1")
	}
	switch box := e.at("text-box"); {
	case e.at("table") != nil:
		n.Children, format["height"] = []*Node{o.table(e.at("table"), context)}, ""
	case e.at("object") != nil:
		n.Children = []*Node{o.odfChart(e)}
	case e.at("image") != nil:
		n.Kind, n.Value = "picture", o.digest(e.at("image").get("href"))
		format["cropped"] = flag(strings.ContainsAny(style["graphic clip"], "123456789"))
		format["description"] = when(e.get("anchor-type") != "", e.at("desc").content())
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
