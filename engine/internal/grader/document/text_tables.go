package document

import (
	"cmp"
	"math"
	"strings"
)

// stroke is one side of a border. It is not drawn if it has no style.
type stroke struct {
	style, colour string
	width         float64 // in points
}

const solidStroke = "solid"

// heavier is the one of two strokes that shows where they meet.
func heavier(a, b stroke) stroke {
	if cmp.Or(cmp.Compare(a.width, b.width), strings.Compare(a.style, b.style), strings.Compare(a.colour, b.colour)) >= 0 {
		return a
	}
	return b
}

// borderFormat names the sides that have a line, and says how each differs from a fine black one.
func borderFormat(strokes [4]stroke) Properties {
	const finePoints = 0.6
	format := Properties{}
	var weights [4]int
	for i, s := range strokes {
		if s.style != "" {
			weights[i] = lineWeight(true, s.width)
			format[sides[i]+" border style"] = unless(s.style, solidStroke)
			format[sides[i]+" border colour"] = ink(s.colour)
			format[sides[i]+" border width"] = when(s.width > finePoints, points(s.width))
		}
	}
	format["border"] = border(weights)
	return format
}

// textCell is a cell of a table in a text or on a slide, before its neighbours are known.
type textCell struct {
	column   int
	strokes  [4]stroke
	format   Properties
	children []*Node
}

type textRow struct {
	cells  []*textCell
	format Properties
}

// textRows gives both neighbours the line between them, since applications save it with either.
func textRows(rows []textRow) (nodes []*Node) {
	share := func(a, b *textCell, side int) {
		opposite := (side + 2) % 4
		a.strokes[side] = heavier(a.strokes[side], b.strokes[opposite])
		b.strokes[opposite] = a.strokes[side]
	}
	const top, left = 0, 3
	var above map[int]*textCell
	for _, row := range rows {
		here := map[int]*textCell{}
		for i, cell := range row.cells {
			if here[cell.column] = cell; i > 0 {
				share(cell, row.cells[i-1], left)
			}
			if other := above[cell.column]; other != nil {
				share(cell, other, top)
			}
		}
		above = here
	}
	for _, row := range rows {
		node := &Node{Kind: "table row", Format: row.format.Pack()}
		for _, cell := range row.cells {
			for _, child := range cell.children {
				// LibreOffice drops the spaces and tabs at the end of a cell's paragraph, where nobody sees them.
				if child.Kind == Paragraph {
					child.Value = strings.TrimRight(child.Value, " \t")
				}
			}
			node.Children = append(node.Children, &Node{Kind: "table cell", Format: borderFormat(cell.strokes).with(cell.format).Pack(), Children: cell.children})
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// tableIndent leaves out the few millimetres by which applications shift a table for its cells' padding.
func tableIndent(inPoints float64) string {
	const paddingPoints = 14
	return when(math.Abs(inPoints) > paddingPoints, millimetres(inPoints))
}

// squeezed says that a cell is too narrow to read, which counts although widths are free.
func squeezed(inPoints float64, children []*Node) string {
	const letterPoints = 6
	return flag(0 < inPoints && inPoints < letterPoints && plainText(children) != "")
}

// tableLook says which of a table's rows and columns its style sets apart.
type tableLook struct {
	firstRow, lastRow, firstColumn, lastColumn bool
	// These are the rows and the columns in one band. At 0 there are no bands.
	rowBand, columnBand int
}

// region is a part of a table that a style formats. isEdge tells, for one cell, which of its sides are the region's.
type region struct {
	name   string
	isEdge [4]bool
}

// regions lists those that hold a cell, the weakest first, by the names that docx has for them.
func (l tableLook) regions(x, y, columns, rows int) []region {
	top, right, bottom, left := y == 0, x == columns-1, y == rows-1, x == 0
	inFirstRow, inLastRow, inFirstColumn, inLastColumn := l.firstRow && top, l.lastRow && bottom, l.firstColumn && left, l.lastColumn && right
	asRow, asColumn, asCell := [4]bool{true, right, true, left}, [4]bool{top, true, bottom, true}, [4]bool{true, true, true, true}
	found := []region{{"wholeTable", [4]bool{top, right, bottom, left}}}
	add := func(holds bool, name string, isEdge [4]bool) {
		if holds {
			found = append(found, region{name, isEdge})
		}
	}
	band := func(index, size int, hasHeading bool) string {
		if hasHeading {
			index--
		}
		return cmp.Or(when(index/max(size, 1)%2 == 0, "band1"), "band2")
	}
	add(l.columnBand > 0 && !inFirstColumn && !inLastColumn, band(x, l.columnBand, l.firstColumn)+"Vert", asColumn)
	add(l.rowBand > 0 && !inFirstRow && !inLastRow, band(y, l.rowBand, l.firstRow)+"Horz", asRow)
	add(inFirstColumn, "firstCol", asColumn)
	add(inLastColumn, "lastCol", asColumn)
	add(inFirstRow, "firstRow", asRow)
	add(inLastRow, "lastRow", asRow)
	add(inFirstRow && inFirstColumn, "nwCell", asCell)
	add(inFirstRow && inLastColumn, "neCell", asCell)
	add(inLastRow && inFirstColumn, "swCell", asCell)
	add(inLastRow && inLastColumn, "seCell", asCell)
	return found
}

// sideName is the name under which a style has the line for one side of a cell in the region.
func (r region) sideName(side int) string {
	if r.isEdge[side] {
		return sides[side]
	}
	return []string{"insideH", "insideV"}[side%2]
}
