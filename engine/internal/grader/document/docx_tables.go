package document

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
)

func (d *docxReader) table(e *element) *Node {
	var widths []string
	var slivers []int // Rounding leaves columns of no width in the grid, and cells that span them are not merged.
	for i, column := range e.all("tblGrid/gridCol") {
		if width := amount(column.get("w")) / twipsPerPoint; 0 < width && width < 1 {
			slivers = append(slivers, i)
		} else {
			widths = append(widths, millimetres(width))
		}
	}
	defer func(outer string) { d.tableStyle = outer }(d.tableStyle)
	d.tableStyle = e.val("tblPr/tblStyle")
	styled, tableLines := Properties{}, []*element{e.at("tblPr/tblBorders")}
	for _, style := range slices.Backward(d.chain(d.tableStyle)) {
		tableLines = append(tableLines, style.at("tblPr/tblBorders"))
		styled["background"] = cmp.Or(styled["background"], when(style.first("shd") != nil, AsStyled))
		styled["border"] = cmp.Or(styled["border"], when(style.first("tcBorders") != nil, AsStyled))
	}
	written := e.all("tr")
	rows := make([][]*tableCell, len(written))
	for y, row := range written {
		cells, column := slices.Concat(row.all("tc"), row.all("sdt/sdtContent/tc")), whole(row.val("trPr/gridBefore"))
		for x, cell := range cells {
			d.spend(1)
			own := cell.at("tcPr")
			span := max(whole(own.val("gridSpan")), 1)
			sliversWithin := sort.SearchInts(slivers, column+span) - sort.SearchInts(slivers, column)
			isOuter := [4]bool{y == 0, x == len(cells)-1, y == len(written)-1, x == 0}
			lines := docxLines(own.at("tcBorders"), tableLines, isOuter)
			rows[y] = append(rows[y], &tableCell{column, lines, docxCellFormat(own, span-sliversWithin, styled), d.blocks(cell)})
			column += span
		}
	}
	return &Node{Kind: "table", Children: tableRows(rows), Format: Properties{
		"widths": when(d.requires("widths"), words(widths...)), "repeats heading": flag(isSwitchedOn(e.at("tr/trPr/tblHeader"))),
		"align": alignment(e.val("tblPr/jc")),
	}.Pack()}
}

func docxCellFormat(own *element, span int, styled Properties) Properties {
	continues := own.at("vMerge") != nil && own.val("vMerge") != "restart"
	format := Properties{
		"background":     cmp.Or(when(own.at("shd") == nil, styled["background"]), unless(hexColour(own.at("shd").get("fill")), "#ffffff")),
		"vertical align": unless(own.val("vAlign"), "top"),
		"span":           words(when(span > 1, strconv.Itoa(span)), when(continues, "continued")),
	}
	if styled["border"] != "" && own.at("tcBorders") == nil {
		format["border"] = AsStyled
	}
	return format
}

// docxLines takes each side from the cell, or else from the first of the table's definitions that has it.
func docxLines(own *element, table []*element, isOuter [4]bool) (lines [4]int) {
	for i, side := range sides {
		otherName, inside := []string{"top", "end", "bottom", "start"}[i], []string{"insideH", "insideV"}[i%2]
		line := cmp.Or(own.at(side), own.at(otherName))
		for _, definition := range table {
			if isOuter[i] {
				line = cmp.Or(line, definition.at(side), definition.at(otherName))
			} else {
				line = cmp.Or(line, definition.at(inside))
			}
		}
		const eighthsPerPoint = 8
		lines[i] = lineWeight(unless(line.get("val"), "nil", "none") != "", amount(line.get("sz"))/eighthsPerPoint)
	}
	return lines
}
