package formula

import (
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Reader is a cell with a formula, and those of some cells that it reads.
type Reader struct {
	*document.Node
	Address string
	Inputs  []Input
	// IsCopy is set if the formula reads one cell and no other.
	IsCopy bool
}

// Input is a cell that a formula reads.
type Input struct {
	*document.Node
	Address string
}

// Readers lists a workbook's formulas, each with up to one cell of every range that it reads among those that isWatched picks.
// A formula that works out its references may read any of them.
func Readers(root *document.Node, isWatched func(*document.Node) bool) []Reader {
	b := newBook(root)
	var readers []Reader
	var sheets []int // sheets has the sheet of each reader.
	var watched []Input
	var places []Cell
	b.eachCell(root, func(at Cell, address string, cell *document.Node) {
		if isWatched(cell) {
			watched = append(watched, Input{cell, address})
			places = append(places, at)
		}
		if cell.Formula != "" {
			readers = append(readers, Reader{Node: cell, Address: address})
			sheets = append(sheets, at.sheet)
		}
	})
	for i := range readers {
		read := b.parse(readers[i].Formula, sheets[i])
		readers[i].IsCopy = len(read.areas) == 1 && read.areas[0].left == read.areas[0].right && read.areas[0].top == read.areas[0].bottom
		if len(watched) > 0 && read.readsUnnamedCells() {
			readers[i].Inputs = append(readers[i].Inputs, watched[0])
		}
		for _, a := range read.areas {
			if j := slices.IndexFunc(places, a.holds); j >= 0 {
				readers[i].Inputs = append(readers[i].Inputs, watched[j])
			}
		}
	}
	return readers
}

// eachCell visits the cells of the workbook that the book was made from.
func (b *book) eachCell(root *document.Node, visit func(at Cell, address string, cell *document.Node)) {
	sheet := -1
	for _, part := range root.Children {
		if part.Kind == document.Sheet {
			sheet = min(sheet+1, len(b.sheets)-1)
			b.cellsIn(area{sheet, 1, 1, maxColumn, maxRow}, func(at Cell, cell *document.Node) bool {
				visit(at, part.Name+"!"+cell.Name+strconv.Itoa(at.row), cell)
				return true
			})
		}
	}
}

func (p parsed) readsUnnamedCells() bool {
	for _, unseen := range p.unseen {
		if unseen != clock && unseen != "chance" {
			return true
		}
	}
	return false
}
