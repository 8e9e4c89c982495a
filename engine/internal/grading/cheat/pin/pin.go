// Package pin writes checks that hold a part of a changed file to its later
// state. They are proposals: callers decide them before they offer them.
package pin

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

const (
	// Apps write 12.3 as 12.300000000000001 and the like.
	tolerance = 0.001

	maxWholeList  = 100
	maxKeptText   = 160
	maxWholeText  = 4000
	maxKeptCells  = 8
	maxRecordKeys = 6
)

// Leaf proposes checks of a leaf, the clearest first.
func Leaf(leaf *change.Node) []check.Check {
	proposals := []check.Check{value(leaf)}
	if c, ok := named(leaf); ok {
		return append([]check.Check{c}, proposals...)
	}
	if leaf.Kind == change.Text && !leaf.IsWholeText && len(check.WholeText(leaf.Parent.Value)) <= maxWholeText {
		return append(proposals, wholeText(leaf.Parent))
	}
	return proposals
}

func value(leaf *change.Node) check.Check {
	switch {
	case leaf.Kind == change.Cell:
		return rowWith(leaf)
	case leaf.Kind == change.Line, leaf.Kind == change.Scalar && leaf.IsListed() && isShortList(leaf.Parent):
		return wholeList(leaf.Parent)
	}
	c := check.Check{Kind: check.ValueEquals, Pointer: Pointer(leaf), Value: leaf.Value}
	if number, ok := Decimal(leaf); ok {
		c.Value, c.Tolerance = number, new(tolerance)
	} else if leaf.Kind == change.Text {
		c.Kind, c.NormalizeWhitespace = check.TextEquals, true
		text := []rune(check.Collapse(leaf.Value.(string)))
		if leaf.Status == change.Same && len(text) > maxKeptText {
			text, c.Kind = text[:maxKeptText], check.TextContains
		} else if !leaf.IsWholeText {
			c.Kind = check.TextContains
		}
		c.Value = string(text)
	}
	return c
}

// Decimal reads a leaf with a fraction, without the error of its binary form.
func Decimal(leaf *change.Node) (float64, bool) {
	number, ok := check.Number(leaf.Value)
	if !ok || number == math.Trunc(number) || math.Abs(number) < 10*tolerance || leaf.Kind == change.Text && !leaf.IsWholeText {
		return 0, false
	}
	return math.Round(number*1e6) / 1e6, true
}

func isShortList(list *change.Node) bool {
	members := membersOf(list)
	return len(members) <= maxWholeList && !slices.ContainsFunc(members, func(member any) bool { return !check.IsScalar(member) }) &&
		!slices.ContainsFunc(list.Children, func(child *change.Node) bool { return child.Ignored && child.Kind != change.Line })
}

// wholeList is the only way to ask for a scalar wherever it stands, since selectors pick objects.
func wholeList(list *change.Node) check.Check {
	return check.Check{Kind: check.ValueEquals, Pointer: Pointer(list) + listOf(list), Value: membersOf(list)}
}

// Record pins that an added node is there as often as it is, or a removed one is gone.
func Record(n *change.Node) check.Check {
	switch {
	case n.Kind == change.Row:
		return rowRecord(n)
	case n.Kind == change.Member:
		return count(n.Parent, "[name="+n.Name+"]")
	case n.Kind == change.Line, n.Kind == change.Scalar && n.IsListed() && isShortList(n.Parent):
		return wholeList(n.Parent)
	case n.Kind == change.Text && n.Status == change.Removed:
		return wholeText(n.Parent)
	case n.IsListed() && n.Kind != change.Text:
		var wanted []*change.Node
		if n.Status == change.Added {
			wanted = slices.DeleteFunc(Telling(n), func(leaf *change.Node) bool { _, ok := Decimal(leaf); return ok })
		}
		selector, _ := narrow(n, wanted)
		return count(n.Parent, selector)
	case n.Status == change.Removed:
		return check.Check{Kind: check.ValueAbsent, Pointer: Pointer(n)}
	case n.Kind == change.Table:
		return check.Check{Kind: check.ValueEquals, Pointer: Pointer(n) + "/columns", Value: check.Member[any](n.Value, "columns")}
	}
	return value(n)
}

// named pins that a member with the content of one of its leaves is there. It
// serves where the pointer to the leaf would only repeat its value.
func named(leaf *change.Node) (check.Check, bool) {
	for n := leaf.Parent; n != nil && n.Kind != change.Row; n = n.Parent {
		if n.IsListed() {
			selector, _ := narrow(n, nil)
			if own := condition(n, leaf); own != "" && strings.Contains(selector, own) {
				return count(n.Parent, selector), true
			}
		}
	}
	return check.Check{}, false
}

// Count pins how many siblings like n there are.
func Count(n *change.Node) check.Check {
	switch n.Kind {
	case change.Row:
		return rowCount(n.Parent, nil)
	case change.Element:
		c := count(n.Parent, "[name="+n.Name+"]")
		// The agent need not add the empty paragraphs or cells that the solution happens to have.
		if n.Parent.Was != nil && fillers(n.Parent, n) > fillers(n.Parent.Was, n) {
			c.Bound.Comparison = check.AtMost
		}
		return c
	}
	return count(n.Parent, "")
}

func fillers(parent, like *change.Node) int {
	return len(slices.DeleteFunc(slices.Clone(parent.Children), func(n *change.Node) bool { return !n.Ignored || !n.IsLike(like) }))
}

func count(parent *change.Node, selector string) check.Check {
	return check.Check{
		Kind: check.MemberCount, Pointer: Pointer(parent) + listOf(parent), Matching: selector,
		Bound: check.Exactly(matches(selector, parent)),
	}
}

// Order proposes checks of the order of a node's children.
func Order(n *change.Node) []check.Check {
	var proposals []check.Check
	if n.Kind == change.Element && len(check.WholeText(n.Value)) <= maxWholeText {
		proposals = append(proposals, wholeText(n))
	} else if n.Kind == change.Array && len(n.Children) <= maxWholeList {
		proposals = append(proposals, wholeList(n))
	}
	for _, child := range n.Untouched() {
		if best := Best(child); best != nil && child.IsListed() && child.Was.Position != child.Position {
			c := value(best)
			c.Pointer = byPosition(child) + strings.TrimPrefix(c.Pointer, Pointer(child))
			return append(proposals, c)
		}
	}
	return proposals
}

func wholeText(element *change.Node) check.Check {
	return check.Check{Kind: check.TextEquals, Pointer: Pointer(element), Value: check.Collapse(check.WholeText(element.Value)), NormalizeWhitespace: true}
}

// IsWordy reports whether a leaf holds words, as opposed to a number or a flag.
func IsWordy(leaf *change.Node) bool {
	text, _ := leaf.Value.(string)
	return strings.ContainsFunc(text, unicode.IsLetter) && !isDefault(leaf) && !strings.EqualFold(text, "true")
}

func isDefault(leaf *change.Node) bool {
	text, _ := leaf.Value.(string)
	return leaf.Value == nil || leaf.Value == false || leaf.Value == 0.0 || leaf.Value == "" || text == "0" || strings.EqualFold(text, "false")
}

// Best is the leaf at or below n that says most, or nil.
func Best(n *change.Node) *change.Node {
	var best *change.Node
	highest := 0
	for leaf := range n.Leaves() {
		if worth := worth(leaf); worth > highest {
			best, highest = leaf, worth
		}
	}
	return best
}

func worth(leaf *change.Node) int {
	worth := 1
	if !check.IsScalar(leaf.Value) {
		return 0 // a blob
	}
	if !isDefault(leaf) {
		worth++
	}
	if IsWordy(leaf) {
		worth += 2
	}
	if leaf.Kind == change.Text {
		worth += 4
	}
	return worth
}

// Telling lists the leaves of an added record that somebody chose: not those
// that are empty, or that all its siblings have too.
func Telling(record *change.Node) []*change.Node {
	var siblings []*change.Node
	if record.IsListed() {
		siblings = slices.DeleteFunc(record.Parent.Untouched(), func(other *change.Node) bool { return !other.IsLike(record) })
	}
	leaves := slices.DeleteFunc(slices.Collect(record.Leaves()), func(leaf *change.Node) bool {
		if leaf == record || leaf.IsLabel() {
			return false
		}
		return worth(leaf) <= 1 || len(siblings) > 1 && !slices.ContainsFunc(siblings, func(sibling *change.Node) bool {
			other := record.Counterpart(leaf, sibling)
			return other == nil || !check.Equal(other.Value, leaf.Value)
		})
	})
	for len(leaves) > maxRecordKeys {
		least := len(leaves) - 1
		for i, leaf := range slices.Backward(leaves) {
			if !leaf.IsLabel() && worth(leaf) < worth(leaves[least]) {
				least = i
			}
		}
		leaves = slices.Delete(leaves, least, least+1)
	}
	return leaves
}
