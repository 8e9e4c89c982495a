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
