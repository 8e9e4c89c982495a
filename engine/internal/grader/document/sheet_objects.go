package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// InCells ends the names of the properties that give the x, y, width and height of a thing on a sheet as if all
// columns and all rows had one size. When a column is resized, a thing keeps either those or its true measures.
const InCells = " in cells"

// These are the sizes, in points, of that even grid.
const evenWidth, evenHeight = 56, 14

// ruler knows the widths of a sheet's columns, or the heights of its rows, in points.
type ruler struct {
	usual float64
	spans []sizedSpan
}

type sizedSpan struct {
	first, last int
	size        float64
}

func (r *ruler) set(first, last int, size float64) {
	if previous := len(r.spans) - 1; previous >= 0 && r.spans[previous].last == first-1 && r.spans[previous].size == size {
		r.spans[previous].last = last
	} else {
		r.spans = append(r.spans, sizedSpan{first, last, size})
	}
}

// start is where a column or a row begins.
func (r *ruler) start(number int) float64 {
	sum := float64(r.usual * float64(number-1))
	for _, span := range r.spans {
		sum += float64((span.size - r.usual) * float64(max(min(span.last, number-1)-span.first+1, 0)))
	}
	return sum
}

// gridPoint is a point by a cell, and by its distance in points from that cell's corner.
type gridPoint struct {
	column, row int
	right, down float64
}

// box is where a thing is, in points.
type box struct{ x, y, width, height float64 }

// boxBetween measures a thing that is anchored at two points.
func (s *sheet) boxBetween(from, to gridPoint) box {
	// A sheet with very many sizes and very many things on it is refused, as any other that takes too long.
	s.spendBytes(uint64(len(s.widths.spans)+len(s.heights.spans)) / 4)
	x, y := s.widths.start(from.column)+from.right, s.heights.start(from.row)+from.down
	return box{x, y, s.widths.start(to.column) + to.right - x, s.heights.start(to.row) + to.down - y}
}

// placeObject adds a thing to the sheet. from and to are zero for a corner that is not anchored to a cell.
func (s *sheet) placeObject(object *Node, at box, from, to gridPoint, residue Properties) {
	format := Properties{"x": millimetres(at.x), "y": millimetres(at.y), "width": millimetres(at.width), "height": millimetres(at.height)}
	onEvenGrid := func(p gridPoint) (x, y float64) {
		return float64(p.column*evenWidth) + p.right, float64(p.row*evenHeight) + p.down
	}
	left, top := onEvenGrid(from)
	if from.column > 0 {
		format["x"+InCells], format["y"+InCells] = millimetres(left), millimetres(top)
	}
	if right, bottom := onEvenGrid(to); from.column > 0 && to.column > 0 {
		format["width"+InCells], format["height"+InCells] = millimetres(right-left), millimetres(bottom-top)
	}
	addFormat(object, format.with(residue).withoutDefaults())
	s.spend(1)
	s.objects = append(s.objects, object)
}

// pivotCaption finds the words that an application puts around the names in a pivot table, each in its own way.
var pivotCaption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:Grand Total|Total Result|Values|Data|\(blank\)|\(empty\)|\(All\)|- all -)$|` +
		`^(?:Total )?(?:(?:Sum|Count|Average|Mean|Max|Min|Product|StDev|Var)[Pp]? (?:of|-) )?| (?:Total|Result)$`)
})

// pivot adds a pivot table. fields maps "row", "column", "page" and "data" to the names of their fields.
// The cells that it fills stay in the sheet, without the words of their captions that the application chose.
func (s *sheet) pivot(source, area string, fields map[string][]string, residue Properties) {
	left, top, right, bottom := corners(area)
	for i := max(top, 1) - 1; i < min(bottom, len(s.rows)); i++ {
		cells := slices.Clone(s.rows[i].Children)
		s.spend(1 + len(cells))
		for j, cell := range cells {
			if column := ColumnNumber(cell.Name); left <= column && column <= right && cell.Type == "" {
				plain := *cell
				plain.Value = cmp.Or(pivotCaption().ReplaceAllString(cell.Value, ""), "(caption)")
				cells[j] = &plain
			}
		}
		s.rows[i] = &Node{Kind: Row, Children: cells}
	}
	corner, _, _ := strings.Cut(area, ":")
	n := &Node{Kind: "pivot", Value: source, Format: residue.with(Properties{"place": corner}).Pack()}
	for _, role := range []string{"row", "column", "page", "data"} {
		n.Children = append(n.Children, present(fact(role+" fields", strings.Join(fields[role], ", ")))...)
	}
	s.objects = append(s.objects, n)
}
