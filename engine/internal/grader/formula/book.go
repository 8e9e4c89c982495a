package formula

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Cell is where a cell is. All count from 1, but the sheet from 0.
type Cell struct{ sheet, column, row int }

// book finds the cells of the solution's workbook. Where that has none it looks in the agent's, which may have helper cells.
type book struct {
	names  []string      // names holds the sheets' names as formulas have them.
	sheets [][]sheetRows // Each sheet has the solution's rows and then the agent's.
	ranges map[string]string
}

type sheetRows []*document.Node

// asInFormula spells a name as a reader spells it within a formula.
func asInFormula(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '\'' || r == '$' {
			return -1
		} else if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, name)
}

func newBook(roots ...*document.Node) *book {
	b := &book{ranges: map[string]string{}}
	for _, root := range roots {
		for _, part := range root.Children {
			if definition, isName := strings.CutPrefix(part.Name, "name "); isName && part.Kind != document.Sheet {
				// The number of the sheet to which a name is confined follows it.
				name, _, _ := strings.Cut(definition, " ")
				name = asInFormula(name)
				if b.ranges[name] == "" {
					b.ranges[name] = asInFormula(part.Value)
				}
			} else if part.Kind == document.Sheet {
				b.addSheet(part)
			}
		}
	}
	return b
}

func (b *book) addSheet(sheet *document.Node) {
	index := slices.Index(b.names, asInFormula(sheet.Name))
	if index < 0 {
		index = len(b.names)
		b.names = append(b.names, asInFormula(sheet.Name))
		b.sheets = append(b.sheets, nil)
	}
	rows := slices.DeleteFunc(slices.Clone(sheet.Children), func(child *document.Node) bool { return child.Kind != document.Row })
	b.sheets[index] = append(b.sheets[index], rows)
}

// area is a rectangle of one sheet.
type area struct{ sheet, left, top, right, bottom int }

// cellsIn visits the cells of an area that hold something, until visit returns false.
func (b *book) cellsIn(a area, visit func(Cell, *document.Node) bool) {
	for row := a.top; row <= min(a.bottom, b.lastRow(a.sheet)); row++ {
		found := map[int]*document.Node{}
		for _, rows := range slices.Backward(b.sheets[a.sheet]) {
			if row > len(rows) {
				continue
			}
			for _, cell := range rows[row-1].Children {
				if column := document.ColumnNumber(cell.Name); cell.Kind == document.Cell && a.left <= column && column <= a.right {
					found[column] = cell
				}
			}
		}
		for _, column := range slices.Sorted(maps.Keys(found)) {
			if !visit(Cell{a.sheet, column, row}, found[column]) {
				return
			}
		}
	}
}

func (b *book) lastRow(sheet int) (last int) {
	for _, rows := range b.sheets[sheet] {
		last = max(last, len(rows))
	}
	return last
}
