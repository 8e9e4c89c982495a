package document

import (
	"slices"
	"strings"
)

// sides lists the edges of a box clockwise, so that opposite edges are two apart.
var sides = []string{"top", "right", "bottom", "left"}

// The weights of a line.
const (
	noLine = iota
	thinLine
	thickLine
)

func lineWeight(isDrawn bool, inPoints float64) int {
	const thickPoints = 1.5
	if !isDrawn {
		return noLine
	} else if inPoints < thickPoints {
		return thinLine
	}
	return thickLine
}

// border names the sides that have a line.
func border(lines [4]int) string {
	var drawn []string
	for i, weight := range lines {
		drawn = append(drawn, when(weight > noLine, when(weight == thickLine, "thick ")+sides[i]))
	}
	return words(drawn...)
}

// tableCell is a cell of a text document's table, before its neighbours are known.
type tableCell struct {
	column   int
	lines    [4]int
	format   Properties
	children []*Node
}

// tableRows gives both neighbours the line between them, since applications save it with either.
func tableRows(rows [][]*tableCell) (nodes []*Node) {
	share := func(a, b *tableCell, side int) {
		a.lines[side] = max(a.lines[side], b.lines[(side+2)%4])
		b.lines[(side+2)%4] = a.lines[side]
	}
	const top, left = 0, 3
	var above map[int]*tableCell
	for _, row := range rows {
		here := map[int]*tableCell{}
		for i, cell := range row {
			if here[cell.column] = cell; i > 0 {
				share(cell, row[i-1], left)
			}
			if other := above[cell.column]; other != nil {
				share(cell, other, top)
			}
		}
		above = here
	}
	for _, row := range rows {
		node := &Node{Kind: "table row"}
		for _, cell := range row {
			format := Properties{"border": border(cell.lines)}.with(cell.format)
			node.Children = append(node.Children, &Node{Kind: "table cell", Format: format.Pack(), Children: cell.children})
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// cellLine is one edge of a sheet's cell. Its style is empty for a thin solid line.
type cellLine struct {
	isDrawn, isThick bool
	style, colour    string
}

// cellBorder names the sides that have a line, and their styles and colours: once if all agree, and else side by side.
func cellBorder(lines [4]cellLine) Properties {
	var weights [4]int
	var styles, colours []string
	for i, line := range lines {
		if line.isDrawn {
			weights[i] = thinLine
			styles, colours = append(styles, line.style), append(colours, ink(line.colour))
		}
		if line.isDrawn && line.isThick {
			weights[i] = thickLine
		}
	}
	listed := func(values []string) string {
		if len(slices.Compact(slices.Clone(values))) == 1 {
			return values[0]
		}
		return strings.Join(values, ",")
	}
	return Properties{"border": border(weights), "border style": listed(styles), "border colour": listed(colours)}
}
