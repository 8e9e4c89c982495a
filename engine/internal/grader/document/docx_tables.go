package document

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (d *docxReader) table(e *markup.Element) *Node {
	var widths []string
	var slivers []int // Rounding leaves columns of no width in the grid, and cells that span them are not merged.
	for i, column := range e.All("tblGrid/gridCol") {
		if width := amount(column.Get("w")) / twipsPerPoint; 0 < width && width < 1 {
			slivers = append(slivers, i)
		} else {
			widths = append(widths, millimetres(width))
		}
	}
	defer func(outer string) { d.tableStyle = outer }(d.tableStyle)
	d.tableStyle = e.At("tblPr/tblStyle").Get("val")
	styled, tableLines := Properties{}, []*markup.Element{e.At("tblPr/tblBorders")}
	for _, style := range slices.Backward(d.chain(d.tableStyle)) {
		tableLines = append(tableLines, style.At("tblPr/tblBorders"))
		styled["background"] = cmp.Or(styled["background"], when(style.First("shd") != nil, AsStyled))
		styled["border"] = cmp.Or(styled["border"], when(style.First("tcBorders") != nil, AsStyled))
	}
	written := e.All("tr")
	rows := make([][]*tableCell, len(written))
	for y, row := range written {
		cells, column := slices.Concat(row.All("tc"), row.All("sdt/sdtContent/tc")), whole(row.At("trPr/gridBefore").Get("val"))
		for x, cell := range cells {
			d.spend(1)
			own := cell.At("tcPr")
			span := max(whole(own.At("gridSpan").Get("val")), 1)
			sliversWithin := sort.SearchInts(slivers, column+span) - sort.SearchInts(slivers, column)
			isOuter := [4]bool{y == 0, x == len(cells)-1, y == len(written)-1, x == 0}
			lines := docxLines(own.At("tcBorders"), tableLines, isOuter)
			rows[y] = append(rows[y], &tableCell{column, lines, docxCellFormat(own, span-sliversWithin, styled), d.blocks(cell)})
			column += span
		}
	}
	return &Node{Kind: "table", Children: tableRows(rows), Format: Properties{
		"widths": when(d.requires("widths"), words(widths...)), "repeats heading": flag(isSwitchedOn(e.At("tr/trPr/tblHeader"))),
		"align": alignment(e.At("tblPr/jc").Get("val")),
	}.Pack()}
}

func docxCellFormat(own *markup.Element, span int, styled Properties) Properties {
	continues := own.At("vMerge") != nil && own.At("vMerge").Get("val") != "restart"
	format := Properties{
		"background":     cmp.Or(when(own.At("shd") == nil, styled["background"]), unless(hexColour(own.At("shd").Get("fill")), "#ffffff")),
		"vertical align": unless(own.At("vAlign").Get("val"), "top"),
		"span":           words(when(span > 1, strconv.Itoa(span)), when(continues, "continued")),
	}
	if styled["border"] != "" && own.At("tcBorders") == nil {
		format["border"] = AsStyled
	}
	return format
}

// docxLines takes each side from the cell, or else from the first of the table's definitions that has it.
func docxLines(own *markup.Element, table []*markup.Element, isOuter [4]bool) (lines [4]int) {
	for i, side := range sides {
		otherName, inside := []string{"top", "end", "bottom", "start"}[i], []string{"insideH", "insideV"}[i%2]
		line := cmp.Or(own.At(side), own.At(otherName))
		for _, definition := range table {
			if isOuter[i] {
				line = cmp.Or(line, definition.At(side), definition.At(otherName))
			} else {
				line = cmp.Or(line, definition.At(inside))
			}
		}
		const eighthsPerPoint = 8
		lines[i] = lineWeight(unless(line.Get("val"), "nil", "none") != "", amount(line.Get("sz"))/eighthsPerPoint)
	}
	return lines
}
