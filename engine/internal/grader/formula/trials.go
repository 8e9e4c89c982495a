package formula

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// trial is one set of inputs. Each of values is a float64, a string or a bool.
type trial struct {
	cells  []Cell
	values []any
	clock  float64
}

// firstDay is a serial number of a day in 2027, at noon.
const firstDay = 46_400.5

func trialOf(inputs map[Cell]*document.Node) trial {
	t := trial{clock: firstDay}
	t.cells = slices.SortedFunc(maps.Keys(inputs), func(a, b Cell) int { return cmp.Or(a.sheet-b.sheet, a.column-b.column, a.row-b.row) })
	for _, cell := range t.cells {
		var value any = inputs[cell].Value
		if number, err := strconv.ParseFloat(inputs[cell].Value, 64); err == nil && inputs[cell].Type == document.Number {
			value = number
		} else if truth, err := strconv.ParseBool(inputs[cell].Value); err == nil && inputs[cell].Type == document.Literal {
			value = truth
		}
		t.values = append(t.values, value)
	}
	return t
}

// The most inputs that are set to zero one at a time, and the most of a formula's numbers that are tried as inputs.
const maxSingleZeros, maxThresholds = 6, 4

// variations gives the trials on which two formulas must agree. They are the same in every run.
// thresholds has the numbers in the formulas, at and around which a condition may turn.
func (t trial) variations(thresholds []float64) []trial {
	random := rand.New(rand.NewPCG(1, 2))
	all := []trial{t}
	vary := func(change func(i int, number float64) float64) {
		varied := trial{cells: t.cells, values: slices.Clone(t.values), clock: t.clock + float64(37*len(all))}
		for i, value := range t.values {
			if number, isNumber := value.(float64); isNumber {
				varied.values[i] = change(i, number)
			}
		}
		all = append(all, varied)
	}
	// This trial keeps equal numbers equal and in order, so that look-ups still find them.
	vary(func(_ int, number float64) float64 { return 3*number + 7 })
	for range 3 {
		vary(func(_ int, number float64) float64 { return moved(number, random) })
	}
	vary(func(int, float64) float64 { return 0 })
	for range 2 {
		vary(func(_ int, number float64) float64 { return number * float64(random.IntN(2)) })
	}
	for zeroed := 0; zeroed < len(t.values) && len(t.values) <= maxSingleZeros; zeroed++ {
		vary(func(i int, number float64) float64 {
			if i == zeroed {
				return 0
			}
			return number + 1
		})
	}
	thresholds = slices.Compact(slices.Sorted(slices.Values(thresholds)))
	for _, threshold := range thresholds[max(len(thresholds)-maxThresholds, 0):] {
		vary(func(int, float64) float64 { return threshold })
	}
	return append(all, t.withTextsMoved(), t.withAnotherKey())
}

// moved gives a number of about the same size. A whole number stays whole, as it may be a count or a day.
func moved(number float64, random *rand.Rand) float64 {
	// The conversion keeps a compiler from fusing the two steps, which would round otherwise on some processors.
	scaled := float64(number * (0.5 + random.Float64()))
	if number == math.Trunc(number) {
		return math.Round(scaled) + float64(1+random.IntN(9))
	}
	return scaled
}

// withTextsMoved moves each text below the first row to the next such cell of its column, so that a condition picks other rows.
func (t trial) withTextsMoved() trial {
	varied := trial{cells: t.cells, values: slices.Clone(t.values), clock: t.clock}
	previous := -1
	for i, cell := range t.cells {
		if _, isText := t.values[i].(string); !isText || cell.row == 1 {
			continue
		}
		if previous >= 0 && t.cells[previous].sheet == cell.sheet && t.cells[previous].column == cell.column {
			varied.values[previous], varied.values[i] = varied.values[i], varied.values[previous]
		}
		previous = i
	}
	return varied
}

// withAnotherKey gives each text that is the only input of its column another of the texts, as a look-up's key may have.
func (t trial) withAnotherKey() trial {
	varied := trial{cells: t.cells, values: slices.Clone(t.values), clock: t.clock}
	sharesColumn := func(i, j int) bool {
		return j >= 0 && j < len(t.cells) && t.cells[i].sheet == t.cells[j].sheet && t.cells[i].column == t.cells[j].column
	}
	for i, value := range t.values {
		if _, isText := value.(string); !isText || sharesColumn(i, i-1) || sharesColumn(i, i+1) {
			continue
		}
		// A table's first text may be its heading, so the last is taken.
		for _, other := range t.values {
			if _, isText := other.(string); isText && other != value {
				varied.values[i] = other
			}
		}
	}
	return varied
}
