package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// odfTable is what the cells of a table share.
type odfTable struct {
	context odfContext
	columns []*markup.Element // with each that is repeated as often as it is
	// columnStyles has the style that each column gives the cells that have none.
	columnStyles []string
	rows         int
	template     *markup.Element // template is nil in a text, where a template is applied to the cells once.
	look         tableLook
}

// odfRegions has the names that a table's template has for regions.
var odfRegions = map[string]string{
	"wholeTable": "body", "band1Horz": "odd-rows", "band2Horz": "even-rows", "band1Vert": "odd-columns", "band2Vert": "even-columns",
	"firstRow": "first-row", "lastRow": "last-row", "firstCol": "first-column", "lastCol": "last-column",
}

// odfTableParts lists a table's rows or columns through the groups that they are in.
func (o *odfReader) odfTableParts(parent *markup.Element, kind string) (parts []*markup.Element) {
	for _, e := range parent.Children() {
		switch strings.Replace(e.Name(), kind, "part", 1) {
		case "table-part":
			count := min(repeats(e, "number-"+kind+"s-repeated"), longRun)
			o.spend(count)
			parts = append(parts, slices.Repeat([]*markup.Element{e.Know()}, count)...)
		case "table-header-parts", "table-parts", "table-part-group":
			parts = append(parts, o.odfTableParts(e.Know(), kind)...)
		}
	}
	return parts
}

func (o *odfReader) table(e *markup.Element, context odfContext) *Node {
	written := o.odfTableParts(e, "row")
	t := &odfTable{context: odfContext{base: context.base}, columns: o.odfTableParts(e, "column"), rows: len(written)}
	isOn := func(name string) bool { return isTrue(e.Get("use-" + name + "-styles")) }
	t.look = tableLook{firstRow: isOn("first-row"), lastRow: isOn("last-row"), firstColumn: isOn("first-column"), lastColumn: isOn("last-column")}
	if isOn("banding-rows") {
		t.look.rowBand = 1
	}
	if isOn("banding-columns") {
		t.look.columnBand = 1
	}
	if context.base != nil {
		t.template = byAttribute(o.common.All("styles/table-template"), "name")[e.Get("template-name")]
	}
	var widths []string
	for x, column := range t.columns {
		t.columnStyles = append(t.columnStyles, column.Get("default-cell-style-name"))
		widths = append(widths, millimetres(o.columnWidth(t, x)))
	}
	style := o.styles.of("table", e.Get("style-name"))
	c := o.group(style, "table")
	widths = append(widths, when(c["table width"] != "", "in "+millimetres(length(c["table width"]))))
	align := c.take("table align")
	widths = append(widths, unless(align, "left", "center", "right"))
	format := Properties{
		"widths": when(o.requires("widths"), words(widths...)), "align": alignment(align), "name": givenName(e.Get("name")),
		"page break":   cmp.Or(odfBreaks(c, "table"), when(o.hasBegun && style["master-page-name"] != "", "before")),
		"space before": points(length(c.take("table margin-top"))), "space after": points(length(c.take("table margin-bottom"))),
	}
	format["indent"] = when(format["align"] == "", tableIndent(length(c["table margin-left"])))
	headings := len(e.All("table-header-rows/table-row"))
	rows := make([]textRow, len(written))
	for y, row := range written {
		rows[y] = o.tableRow(t, row, y)
		rows[y].format["repeats"] = flag(y < headings)
	}
	return &Node{Kind: "table", Children: textRows(rows), Format: format.with(c.residue(o.noise, "style"), o.residue(o.noise, nil, e)).Pack()}
}

func (o *odfReader) columnWidth(t *odfTable, x int) float64 {
	return length(o.styles.of("table-column", pick(t.columns, x).Get("style-name"))["table-column column-width"])
}

func (o *odfReader) tableRow(t *odfTable, e *markup.Element, y int) (row textRow) {
	column, usual := 0, e.Get("default-cell-style-name")
	for _, written := range e.Children() {
		count := min(repeats(written, "number-columns-repeated"), longRun)
		o.spend(count)
		for range count {
			if written.Name() == "table-cell" {
				name := cmp.Or(written.Get("style-name"), usual, pick(t.columnStyles, column))
				row.cells = append(row.cells, o.tableCell(t, written, name, column, y))
			} else if strings.TrimSpace(written.Content()) == "" && written.Name() == "covered-table-cell" {
				written.Take()
			}
			column++
		}
	}
	c := o.group(o.styles.of("table-row", e.Get("style-name")), "table-row")
	exact, least := millimetres(length(c.take("table-row row-height"))), millimetres(length(c.take("table-row min-row-height")))
	if isTrue(c.take("table-row use-optimal-row-height")) {
		exact = ""
	}
	row.format = Properties{
		"exact height": when(t.context.base == nil, exact), "height": when(t.context.base != nil, exact),
		"least height": least, "keeps together": flag(c.take("table-row keep-together") == "always"),
	}
	row.format = row.format.with(c.residue(o.noise, "style"), o.residue(o.noise, nil, e))
	return row
}

func (o *odfReader) tableCell(t *odfTable, e *markup.Element, styleName string, x, y int) *textCell {
	var templated string
	for _, within := range t.look.regions(x, y, len(t.columns), t.rows) {
		templated = cmp.Or(t.template.At(odfRegions[within.name]).Get("style-name"), templated)
	}
	style := o.styles.over(o.styles.of("table-cell", templated), "table-cell", styleName)
	cell, context := &textCell{column: x}, t.context
	across := repeats(e, "number-columns-spanned")
	cell.format = Properties{"span": unless(strconv.Itoa(across)+" x "+strconv.Itoa(repeats(e, "number-rows-spanned")), "1 x 1")}
	// A slide has a cell's look in other groups than a text has.
	c, group := o.group(style, "table-cell"), "table-cell"
	cell.format["background"], cell.format["vertical align"] = hexColour(c.take("table-cell background-color")), unless(c.take("table-cell vertical-align"), "top")
	cell.strokes = odfStrokes(c, group)
	if context.base != nil {
		c, group = o.group(style, "graphic"), "graphic"
		painted := o.fill(c, group)
		cell.format["background"], cell.format["vertical align"] = cascade(painted).take("fill"), unless(c.take("graphic textarea-vertical-align"), "top")
		cell.format = cell.format.with(painted.prefixed("background"), Properties{"column width": when(y == 0, millimetres(o.columnWidth(t, x)))})
		context.base = context.base.with(style, Properties{styleKey: words(context.base[styleKey], style[styleKey])})
		cell.strokes = odfStrokes(cascade(context.base), "paragraph")
	}
	for _, side := range sides {
		cell.format[side+" padding"] = points(length(c.take(group + " padding-" + side)))
	}
	cell.children = o.blocks(e, context)
	cell.format["squeezed"], cell.format["number format"] = when(across == 1, squeezed(o.columnWidth(t, x), cell.children)), o.definition(style["data-style-name"])
	cell.format = cell.format.with(c.residue(o.noise, "style"), o.residue(o.noise, nil, e))
	return cell
}
