package formula

import (
	"slices"
	"strconv"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// maxRefreshed is the most formulas that a Refresher computes for each change.
const maxRefreshed = 200

// Refresher works out the numbers that a workbook's formulas give once some cells have changed. As for
// a Judge, the calculator is believed only on listed functions, and only where it gives the stored result.
// Several goroutines may use it at once.
type Refresher struct {
	// Computed has the addresses of the results that it gives, and Left those that depend on the cells but stay as they are.
	Computed, Left []string

	book      *book
	inputs    map[Cell]*document.Node // inputs holds the cells that change.
	constants map[Cell]*document.Node // constants holds all cells that the steps read.
	steps     []step

	mutex sync.Mutex
	idle  []*calculator
}

type step struct {
	*document.Node
	at      Cell
	address string
	parsed
}

func (s step) reads(at Cell) bool {
	return slices.ContainsFunc(s.areas, func(a area) bool { return a.holds(at) })
}

func (a area) holds(at Cell) bool {
	return at.sheet == a.sheet && a.left <= at.column && at.column <= a.right && a.top <= at.row && at.row <= a.bottom
}

// NewRefresher takes the cells whose value changes, and those whose formula does.
func NewRefresher(root *document.Node, changesValue, changesFormula func(*document.Node) bool) *Refresher {
	r := &Refresher{book: newBook(root), inputs: map[Cell]*document.Node{}, constants: map[Cell]*document.Node{}}
	var changed []Cell
	var others, affected []step
	r.book.eachCell(root, func(at Cell, address string, cell *document.Node) {
		if changesValue(cell) {
			r.inputs[at] = cell
			changed = append(changed, at)
		} else if cell.Formula != "" && changesFormula(cell) {
			affected = append(affected, step{cell, at, address, r.book.parse(cell.Formula, at.sheet)})
			changed = append(changed, at)
		} else if cell.Formula != "" {
			others = append(others, step{Node: cell, at: at, address: address})
		}
	})
	for i := 0; i < len(others) && len(changed) > 0; i++ {
		others[i].parsed = r.book.parse(others[i].Formula, others[i].at.sheet)
	}
	for i := 0; i < len(changed) && len(affected) <= maxRefreshed; i++ {
		others = slices.DeleteFunc(others, func(s step) bool {
			isAffected := s.reads(changed[i]) || s.readsUnnamedCells()
			if isAffected {
				affected = append(affected, s)
				changed = append(changed, s.at)
			}
			return isAffected
		})
	}
	r.order(affected)
	return r
}

// order takes each formula after those that it reads. A formula that cannot be computed holds up all that read it.
func (r *Refresher) order(waiting []step) {
	c := r.newCalculator()
	isRefused := map[Cell]bool{}
	for len(waiting) <= maxRefreshed {
		next := slices.IndexFunc(waiting, func(s step) bool {
			return !isRefused[s.at] && !slices.ContainsFunc(waiting, func(other step) bool { return s.reads(other.at) })
		})
		if next < 0 {
			break
		} else if s := waiting[next]; r.gives(c, s) {
			r.steps = append(r.steps, s)
			r.Computed = append(r.Computed, s.address)
			waiting = slices.Delete(waiting, next, next+1)
		} else {
			isRefused[s.at] = true
		}
	}
	for _, s := range waiting {
		if s.Value != "" {
			r.Left = append(r.Left, s.address)
		}
	}
}

// gives reports whether the calculator gives a formula's stored number, and notes the cells that it needs for that.
func (r *Refresher) gives(c *calculator, s step) bool {
	if s.Type != document.Number || s.trust == untrusted || len(s.unseen) > 0 {
		return false
	}
	read := map[Cell]*document.Node{}
	for _, a := range s.areas {
		r.book.cellsIn(a, func(at Cell, cell *document.Node) bool {
			read[at] = cell
			return len(read) <= maxCellsOfAFormula
		})
	}
	if len(read) > maxCellsOfAFormula {
		return false
	}
	for at, cell := range read {
		if r.constants[at] == nil {
			r.constants[at] = cell
			c.setCell(at, cell)
		}
	}
	result := c.result(s.at, s.text)
	c.setCell(s.at, s.Node)
	return isClose(s.Node, result)
}

func (c *calculator) setCell(at Cell, cell *document.Node) {
	c.set(trialOf(map[Cell]*document.Node{at: {Type: cell.Type, Value: cell.Value}}))
	c.used = nil // This calculator is never cleared.
}

func (r *Refresher) newCalculator() *calculator {
	c := new(calculator)
	c.load(len(r.book.names))
	for at, cell := range r.constants {
		c.setCell(at, cell)
	}
	return c
}

// Results gives the numbers for Computed. change gives a cell as it is now. Where a formula now gives no number, the stored one stays.
func (r *Refresher) Results(change func(*document.Node) *document.Node) []string {
	r.mutex.Lock()
	var c *calculator
	if last := len(r.idle) - 1; last >= 0 {
		c, r.idle = r.idle[last], r.idle[:last]
	}
	r.mutex.Unlock()
	if c == nil {
		c = r.newCalculator()
	}
	for at, cell := range r.inputs {
		c.setCell(at, change(cell))
	}
	var results []string
	for _, s := range r.steps {
		if formula := change(s.Node).Formula; formula != s.Formula {
			s.text = r.book.parse(formula, s.at.sheet).text
		}
		result := c.result(s.at, s.text)
		c.setCell(s.at, result)
		value, isNumber := number(result.Value)
		if !isNumber {
			value, _ = number(s.Value)
		}
		// The last digit may depend on the processor.
		const digits = 14
		results = append(results, strconv.FormatFloat(value, 'G', digits, 64))
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.idle = append(r.idle, c)
	return results
}
