package task

import (
	"cmp"
	"index/suffixarray"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/task/fill"
)

// maxAllPairs is the most answers of which each is tried on every other.
const maxAllPairs = 24

// answer is the values that a row's solution writes.
type answer struct {
	row    row
	values []term
}

// term is a value in the form in which near ones sort together: a number, or else text without case and spacing.
type term struct {
	text   string
	number float64
}

func termOf(value string) term {
	if number, isNumber := fill.Number(value); isNumber {
		return term{number: number}
	}
	return term{text: strings.Join(strings.Fields(strings.ToLower(value)), " ")}
}

func compareTerms(a, b term) int {
	return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.number, b.number))
}

// rivalsOf chooses, for each row, the rows with another answer whose solutions are tried on it. Trying all pairs of
// thousands would take days, so a large family has the answers that are most easily taken for one another.
func rivalsOf(rows []row, inAnswer fill.Uses, isLoose bool) [][]row {
	var answers []answer
	positions, answerOf := map[string]int{}, make([]int, len(rows))
	for i, r := range rows {
		key := keyOf(r.values, inAnswer, fill.Canonical)
		if _, isKnown := positions[key]; !isKnown {
			positions[key] = len(answers)
			answers = append(answers, answerIn(r, inAnswer))
		}
		answerOf[i] = positions[key]
	}
	near := nearAnswers(answers, isLoose)
	rivals := make([][]row, len(rows))
	for i, own := range answerOf {
		for _, other := range slices.Compact(slices.Sorted(slices.Values(near[own]))) {
			if other != own {
				rivals[i] = append(rivals[i], answers[other].row)
			}
		}
	}
	return rivals
}

func answerIn(r row, inAnswer fill.Uses) answer {
	a := answer{row: r}
	for i, value := range r.values {
		if inAnswer[i] > 0 {
			a.values = append(a.values, termOf(value))
		}
	}
	return a
}

func nearAnswers(answers []answer, isLoose bool) [][]int {
	near := make([][]int, len(answers))
	all := make([]int, len(answers))
	for i := range all {
		all[i] = i
	}
	if len(answers) <= maxAllPairs {
		return slices.Repeat([][]int{all}, len(answers))
	}
	addNeighbours := func(keyOf func([]term) []term) {
		keys := make([][]term, len(answers))
		for i, a := range answers {
			keys[i] = keyOf(a.values)
		}
		order := slices.Clone(all)
		slices.SortStableFunc(order, func(a, b int) int { return slices.CompareFunc(keys[a], keys[b], compareTerms) })
		for i := 1; i < len(order); i++ {
			near[order[i-1]] = append(near[order[i-1]], order[i])
			// A plain comparison with the solution gives the same verdict both ways.
			if isLoose {
				near[order[i]] = append(near[order[i]], order[i-1])
			}
		}
	}
	addNeighbours(func(values []term) []term { return values })
	if !isLoose {
		return near
	}
	// These orders put side by side the answers that differ in one value only, and those that have the same values in another order.
	for last := range answers[0].values {
		addNeighbours(func(values []term) []term { return slices.Concat(values[:last], values[last+1:], values[last:last+1]) })
	}
	addNeighbours(func(values []term) []term { return slices.SortedFunc(slices.Values(values), compareTerms) })
	addContaining(answers, near)
	return near
}

// addContaining finds, for an answer such as "milk", one such as "oat milk".
func addContaining(answers []answer, near [][]int) {
	const maxHits = 3
	texts, ends := make([]string, len(answers)), make([]int, len(answers))
	var joined []byte
	for i, a := range answers {
		for _, value := range a.row.values {
			texts[i] += strings.ToLower(value) + "\x00"
		}
		joined = append(joined, texts[i]...)
		ends[i] = len(joined)
	}
	index := suffixarray.New(joined)
	for i, a := range answers {
		for _, value := range a.values {
			for _, at := range index.Lookup([]byte(value.text), maxHits) {
				holder, _ := slices.BinarySearch(ends, at+1)
				near[i] = append(near[i], holder)
			}
		}
	}
}

// isPassedBy reports whether a state scores 1 for certain, with the reply that is right for other checks.
func (p *proof) isPassedBy(s *state, checks []check.Check) bool {
	attempt := grader.Attempt{Home: s.Home, Reply: grader.Rubric{Checks: checks}.RightReply()}
	return !slices.ContainsFunc(p.rubric.Checks, func(c check.Check) bool {
		grade, _ := p.rubric.Decide(c, attempt, s.entry)
		return grade.Verdict != check.Pass
	})
}
