// Package formula decides whether an agent's formula is the same function as the solution's.
//
// A Judge computes both on the workbook's inputs and on changed ones, zeros among them, and wants
// the same results. The calculator is a library that can be silently wrong. So it is believed only
// on functions that we list, and only where it first gives the result that the application stored.
// Where it cannot be believed, the two formulas must read the same cells.
package formula

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// The limits of computing. Past them, formulas are held to the cells that they read.
const (
	maxCellsOfAFormula = 5_000
	maxCellsOfABook    = 50_000
	// samplesOfAShape is how many cells of a filled column or row are computed.
	samplesOfAShape = 8
)

// Judge compares the formulas of two workbooks. One goroutine at a time may use it.
type Judge struct {
	book       *book
	spent      int
	shapes     map[string]*shape
	calculator calculator
}

// shape is what the computed cells of one filled range have shown.
type shape struct {
	passed        int
	readOtherwise bool
}

// NewJudge takes the solution's document and the agent's.
func NewJudge(expected, actual *document.Node) *Judge {
	return &Judge{book: newBook(expected, actual), shapes: map[string]*shape{}}
}

// Verdict is the outcome for one cell.
type Verdict struct {
	IsSame bool
	// ReadsClock is set if both results depend on the day, so that the stored ones may differ.
	ReadsClock bool
}

// Agree reports whether two results are the same, as far as the task is concerned.
type Agree func(expected, actual *document.Node) bool

// Compare judges the agent's cell, which has a formula, against the solution's, which may have a constant.
func (j *Judge) Compare(sheet string, row int, expected, actual *document.Node, agree Agree) Verdict {
	at := Cell{slices.Index(j.book.names, asInFormula(sheet)), document.ColumnNumber(expected.Name), row}
	// The same words mean something else outside an array formula, though the result that was stored may stay.
	if at.sheet < 0 || expected.Formula == "{="+actual.Formula+"}" {
		return Verdict{}
	}
	wanted, got := j.book.parse(expected.Formula, at.sheet), j.book.parse(actual.Formula, at.sheet)
	key := wanted.shape + "\n" + got.shape
	if j.shapes[key] == nil {
		j.shapes[key] = new(shape)
	}
	seen := j.shapes[key]
	first, second := j.book.precedents(wanted, at), j.book.precedents(got, at)
	readsTheSame := first.equal(second) || expected.Formula == ""
	verdict := Verdict{ReadsClock: first.unseen[clock] && second.unseen[clock]}
	if seen.passed >= samplesOfAShape {
		verdict.IsSame = readsTheSame || seen.readOtherwise
		return verdict
	}
	switch j.compute(at, side{expected, wanted, first}, side{actual, got, second}, agree) {
	case same:
		verdict.IsSame = true
		seen.passed++
		seen.readOtherwise = seen.readOtherwise || !readsTheSame
	case unknown:
		verdict.IsSame = readsTheSame
		verdict.ReadsClock = false
	}
	return verdict
}

// precedents is all that a formula's result depends on.
type precedents struct {
	inputs   map[Cell]*document.Node
	formulas map[Cell]parsed // These lie between the inputs and the result.
	unseen   map[string]bool
	trust    trust
	// direct is set if there were too many to list, and is then the areas that the formula itself names.
	direct []area
}

func (p precedents) equal(other precedents) bool {
	if p.direct != nil || other.direct != nil {
		return slices.Equal(p.direct, other.direct) && maps.Equal(p.unseen, other.unseen)
	}
	return maps.Equal(p.inputs, other.inputs) && maps.Equal(p.unseen, other.unseen)
}

func (b *book) precedents(formula parsed, at Cell) precedents {
	p := precedents{inputs: map[Cell]*document.Node{}, formulas: map[Cell]parsed{}, unseen: map[string]bool{}}
	visits := 0
	for waiting := []parsed{formula}; len(waiting) > 0 && visits <= maxCellsOfAFormula; waiting = waiting[1:] {
		p.trust = max(p.trust, waiting[0].trust)
		for _, name := range waiting[0].unseen {
			p.unseen[name] = true
		}
		for _, a := range waiting[0].areas {
			b.cellsIn(a, func(cell Cell, n *document.Node) bool {
				if _, isKnown := p.formulas[cell]; isKnown || cell == at {
					return true
				} else if n.Formula == "" {
					p.inputs[cell] = n
				} else {
					p.formulas[cell] = b.parse(n.Formula, cell.sheet)
					waiting = append(waiting, p.formulas[cell])
				}
				visits++
				return visits <= maxCellsOfAFormula
			})
		}
	}
	if visits > maxCellsOfAFormula {
		p.trust = untrusted
		p.direct = b.usedParts(formula.areas)
	}
	return p
}

// usedParts puts areas in one order, and cuts off the rows past the end of their sheets.
func (b *book) usedParts(areas []area) []area {
	used := slices.Clone(areas)
	for i := range used {
		used[i].bottom = min(used[i].bottom, b.lastRow(used[i].sheet))
	}
	slices.SortFunc(used, func(x, y area) int {
		return cmp.Or(x.sheet-y.sheet, x.left-y.left, x.top-y.top, x.right-y.right, x.bottom-y.bottom)
	})
	return slices.Compact(used)
}

// side is the solution's cell or the agent's.
type side struct {
	stored  *document.Node
	formula parsed
	precedents
}

type outcome int

const (
	unknown outcome = iota
	same
	different
)

func (j *Judge) compute(at Cell, wanted, got side, agree Agree) outcome {
	j.spent += 1 + len(wanted.inputs) + len(wanted.formulas) + len(got.inputs) + len(got.formulas)
	if j.spent > maxCellsOfABook || max(wanted.trust, got.trust) == untrusted {
		return unknown
	}
	inputs := maps.Clone(wanted.inputs)
	maps.Copy(inputs, got.inputs)
	j.calculator.load(len(j.book.names), wanted.formulas, got.formulas)
	defer j.calculator.clear()
	original := trialOf(inputs)
	j.calculator.set(original)
	// The day on which a result was stored is not known, so one that depends on it cannot be checked.
	gives := func(s side) bool {
		return s.unseen[clock] || isClose(s.stored, j.calculator.result(at, s.formula.text))
	}
	if gaveAgents := gives(got); !gaveAgents && got.trust == basic && got.stored.Value != "" {
		return different
	} else if !gaveAgents || wanted.stored.Formula == "" || !gives(wanted) {
		return unknown
	}
	answered := 0
	for _, t := range original.variations(slices.Concat(wanted.formula.numbers, got.formula.numbers)) {
		j.calculator.set(t)
		// Where the solution has no answer, the agent may have any.
		if expected := j.calculator.result(at, wanted.formula.text); !isError(expected) {
			if actual := j.calculator.result(at, got.formula.text); !isClose(expected, actual) && !agree(expected, actual) {
				return different
			}
			answered++
		}
	}
	const minAnswers = 3
	if answered < minAnswers {
		return unknown
	}
	return same
}
