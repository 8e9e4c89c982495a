package document

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// docxTable is what the cells of a table share.
type docxTable struct {
	styleID  string
	styles   []*markup.Element
	settings cascade // those of <tblPr> that pass to the cells
	look     tableLook
	widths   []float64
	// slivers are the columns of no width that rounding leaves in the grid. Cells that span them are not merged.
	slivers []int
}

func (d *docxReader) table(e *markup.Element) *Node {
	t := &docxTable{styleID: e.At("tblPr/tblStyle").Get("val"), settings: cascade{}}
	t.styles = d.chain("table", t.styleID)
	for _, layer := range append(slices.Clone(t.styles), e) {
		d.overlay(t.settings, layer.At("tblPr"))
	}
	t.look = docxTableLook(t.settings)
	var widths []string
	for i, column := range e.All("tblGrid/gridCol") {
		width := inPoints(column.Get("w"), twipsPerPoint)
		if t.widths = append(t.widths, width); 0 < width && width < 1 {
			t.slivers = append(t.slivers, i)
		} else {
			widths = append(widths, millimetres(width))
		}
	}
	defer func(outer docxCellStyle) { d.cell = outer }(d.cell)
	written := docxChildren(e, "tr")
	rows := make([]textRow, len(written))
	align := t.settings.take("jc val")
	for y, row := range written {
		rows[y] = d.tableRow(t, row, y, len(written))
	}
	format := Properties{
		"widths": when(d.requires("widths"), words(widths...)), "align": alignment(align),
		"indent":      when(alignment(align) == "", tableIndent(inPoints(t.settings["tblInd w"], twipsPerPoint))),
		"description": words(t.settings.take("tblCaption val"), t.settings.take("tblDescription val")),
	}
	format["unit of the indent"] = when(format["indent"] != "", unless(t.settings["tblInd type"], "dxa"))
	t.settings.drop("tblStyle", "tblInd", "tblBorders", "tblCellMar", "shd")
	return &Node{Kind: "table", Children: textRows(rows), Format: format.with(t.settings.residue(d.noise, "tblPr"), d.residue(d.noise, d.related, e)).Pack()}
}

func docxChildren(parent *markup.Element, name string) []*markup.Element {
	return slices.DeleteFunc(docxContent(parent), func(e *markup.Element) bool {
		if e.Name() == "bookmarkStart" && isMadeUp(e.Peek("name")) {
			e.Take()
		}
		return e.Name() != name
	})
}

func docxTableLook(c cascade) tableLook {
	// Word 2007 wrote the switches as bits alone, and without any it sets the first row and column apart.
	bits, _ := strconv.ParseUint(cmp.Or(c["tblLook val"], "04A0"), 16, 16)
	isOn := func(name string, bit uint64) bool {
		return isTrue(cmp.Or(c["tblLook "+name], flag(bits&bit != 0)))
	}
	look := tableLook{firstRow: isOn("firstRow", 0x20), lastRow: isOn("lastRow", 0x40), firstColumn: isOn("firstColumn", 0x80), lastColumn: isOn("lastColumn", 0x100)}
	if !isOn("noHBand", 0x200) {
		look.rowBand = max(whole(c["tblStyleRowBandSize val"]), 1)
	}
	if !isOn("noVBand", 0x400) {
		look.columnBand = max(whole(c["tblStyleColBandSize val"]), 1)
	}
	c.drop("tblLook", "tblStyleRowBandSize", "tblStyleColBandSize")
	return look
}

func (d *docxReader) tableRow(t *docxTable, e *markup.Element, y, rows int) (row textRow) {
	settings, shared := cascade{}, t.settings
	d.overlay(settings, e.At("trPr"))
	if exceptions := e.At("tblPrEx"); exceptions != nil {
		shared = d.cloned(shared)
		d.overlay(shared, exceptions)
	}
	cells, column := docxChildren(e, "tc"), whole(settings["gridBefore val"])
	for x, cell := range cells {
		d.spend(1)
		span := max(whole(cell.At("tcPr/gridSpan").Get("val")), 1)
		read := d.tableCell(t, shared, cell, t.look.regions(x, y, len(cells), rows))
		width := 0.0
		for _, each := range t.widths[min(column, len(t.widths)):min(column+span, len(t.widths))] {
			width += each
		}
		merged := span - (sort.SearchInts(t.slivers, column+span) - sort.SearchInts(t.slivers, column))
		read.format["span"] = words(when(merged > 1, strconv.Itoa(merged)), read.format["span"])
		read.format["squeezed"] = squeezed(width, read.children)
		read.column = column
		row.cells = append(row.cells, read)
		column += span
	}
	height, rule := twipMillimetres(settings.take("trHeight val")), settings.take("trHeight hRule")
	row.format = Properties{"repeats": docxSwitch(settings, "tblHeader"), "keeps together": docxSwitch(settings, "cantSplit")}
	row.format[cmp.Or(when(rule == "exact", "exact height"), "least height")] = height
	row.format = row.format.with(settings.residue(d.noise, "trPr"), d.residue(d.noise, d.related, e))
	return row
}

// docxPaddings are the margins of a cell in Word's plain table, in twips.
var docxPaddings = [4]string{"0", "108", "0", "108"}

// tableCell resolves the table's style for a cell. shared is what the table and the row give it.
func (d *docxReader) tableCell(t *docxTable, shared cascade, e *markup.Element, regions []region) *textCell {
	cell, settings := new(textCell), cascade{}
	// lay takes the lines that a layer has for the cell's sides.
	lay := func(c cascade, group string, within region) {
		for i := range sides {
			if path := group + "/" + within.sideName(i); c[path+" val"] != "" {
				cell.strokes[i] = docxStroke(cascade{"side val": c[path+" val"], "side color": c[path+" color"], "side sz": c[path+" sz"]}, "side")
			}
		}
	}
	lay(shared, "tblBorders", regions[0])
	for _, name := range []string{"shd val", "shd color", "shd fill"} {
		settings[name] = shared[name]
	}
	d.cell = docxCellStyle{key: t.styleID}
	for _, within := range regions {
		for _, layer := range t.layersOf(within.name) {
			d.cell.key += " " + within.name
			d.cell.layers = append(d.cell.layers, layer)
			d.overlay(settings, layer.At("tcPr"))
			lay(settings, "tcBorders", within)
			settings.drop("tcBorders")
		}
	}
	d.overlay(settings, e.At("tcPr"))
	lay(settings, "tcBorders", region{isEdge: [4]bool{true, true, true, true}})
	cell.format = Properties{
		"background": unless(docxShading(settings), "#ffffff"), "vertical align": unless(settings.take("vAlign val"), "top"),
		"span": when(unless(settings.take("vMerge val"), "restart") != "", "continued"),
	}
	for i, side := range sides {
		settings.drop("tcBorders/" + side)
		padding := cmp.Or(settings.take("tcMar/"+side+" w"), shared["tblCellMar/"+side+" w"], docxPaddings[i])
		cell.format[side+" padding"] = when(padding != docxPaddings[i], cmp.Or(twipPoints(padding), "0.0pt"))
	}
	settings.drop("gridSpan", "tcBorders/insideH", "tcBorders/insideV")
	cell.children = d.blocks(e)
	cell.format = cell.format.with(settings.residue(d.noise, "tcPr"), d.residue(d.noise, d.related, e))
	return cell
}

// layersOf lists what the table's style, and those that it is based on, have for a region.
func (t *docxTable) layersOf(name string) (layers []*markup.Element) {
	for _, style := range t.styles {
		if name == "wholeTable" {
			layers = append(layers, style)
		}
		for _, e := range style.All("tblStylePr") {
			if e.Get("type") == name {
				layers = append(layers, e)
			}
		}
	}
	return layers
}
