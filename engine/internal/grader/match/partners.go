package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// maxUnplaced ends the search for the partners of reordered nodes, once the verdict is certain.
const maxUnplaced = 10

// located is a place and where it is.
type located struct {
	*place
	at *address
}

// partners finds, for each expected place, the index of an actual node that fits it, or else -1. No node is used twice.
func (c *comparison) partners(expected []located, actual []*document.Node, fits func(expected, actual int) bool) []int {
	// Sorted alike by what cannot vary, partners are found at once.
	fixed := c.fixedParts(expected)
	sorted := func(count int, node func(int) *document.Node) []int {
		order, keys := make([]int, count), make([]string, count)
		for i := range count {
			order[i] = i
			keys[i] = fixed.key(node(i)) + "\x00" + textOf(node(i), shownLength)
		}
		slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(keys[a], keys[b]) })
		return order
	}
	found, unplaced := slices.Repeat([]int{-1}, len(expected)), 0
	waiting := sorted(len(actual), func(j int) *document.Node { return actual[j] })
	for _, i := range sorted(len(expected), func(i int) *document.Node { return expected[i].Node }) {
		at := slices.IndexFunc(waiting, func(j int) bool { return fits(i, j) })
		if at >= 0 {
			found[i] = waiting[at]
			copy(waiting[1:at+1], waiting[:at])
			waiting = waiting[1:]
		} else if unplaced++; unplaced == maxUnplaced {
			break
		}
	}
	return found
}

// arrange moves the nodes of a range to the places of those that they match.
func (l *lists) arrange(first, last int) {
	end := min(last+1, len(l.actual))
	if first >= end {
		return
	}
	expected, actual := make([]located, end-first), slices.Clone(l.actual[first:end])
	for i := range expected {
		expected[i] = located{l.expected[first+i], l.expectedAt(first + i)}
	}
	moved := func(i, j int) *document.Node { return movedRow(actual[j], first+j+1, expected[i].Node, first+i+1) }
	partners := l.partners(expected, actual, func(i, j int) bool { return l.fits(first+i, moved(i, j)) })
	left := unpaired(&document.Node{Children: actual}, partners)
	for i, j := range partners {
		if j < 0 {
			j = left[0]
			left = left[1:]
		}
		l.actual[first+i] = moved(i, j)
	}
}

var rowNumber = pattern(`\b([A-Z]{1,3}\$?)([0-9]+)\b`)

// movedRow gives a sheet's row as it would be at the place of the expected one. A formula that
// refers to cells of its own row follows it there, as it does when an application sorts.
func movedRow(row *document.Node, from int, expected *document.Node, to int) *document.Node {
	if row.Kind != document.Row || from == to || !slices.ContainsFunc(row.Children, func(cell *document.Node) bool { return cell.Formula != "" }) {
		return row
	}
	moved := *row
	moved.Children = slices.Clone(row.Children)
	for i, cell := range row.Children {
		at := slices.IndexFunc(expected.Children, func(other *document.Node) bool { return other.Name == cell.Name })
		respelt := *cell
		if at >= 0 && isMovedFormula(cell.Formula, from, expected.Children[at].Formula, to) {
			respelt.Formula = expected.Children[at].Formula
		} else {
			respelt.Formula = movedFormula(cell.Formula, from, to)
		}
		moved.Children[i] = &respelt
	}
	return &moved
}

func movedFormula(formula string, from, to int) string {
	return rowNumber().ReplaceAllStringFunc(formula, func(reference string) string {
		if parts := rowNumber().FindStringSubmatch(reference); bound(parts[2], 0) == from {
			return parts[1] + strconv.Itoa(to)
		}
		return reference
	})
}

// isMovedFormula also allows for a fixed reference that happens to name the row's old place.
func isMovedFormula(formula string, from int, expected string, to int) bool {
	isMoved := func(own, other []string) bool {
		row, otherRow := bound(own[2], 0), bound(other[2], 0)
		return own[1] == other[1] && (row == otherRow || row == from && otherRow == to)
	}
	return slices.Equal(rowNumber().Split(formula, -1), rowNumber().Split(expected, -1)) &&
		slices.EqualFunc(rowNumber().FindAllStringSubmatch(formula, -1), rowNumber().FindAllStringSubmatch(expected, -1), isMoved)
}
