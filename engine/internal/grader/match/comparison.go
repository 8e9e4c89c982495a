package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Difference is one way in which a home is not as it should be.
type Difference struct {
	File, Address string
	Expected, Saw string

	// Values has the expected value and the actual one as they are, if both sides have one.
	Values []string
}

// Distance is the most by which a number in one of the two values differs from that in the other.
// ok is false if the values differ in more than their numbers.
func (d Difference) Distance() (distance float64, ok bool) {
	if d.Values == nil {
		return 0, false
	}
	return numberDistance(d.Values[0], d.Values[1])
}

func (d Difference) String() string {
	return strings.TrimSuffix(d.File+", "+d.Address, ", ") + ": expected " + d.Expected + ", saw " + d.Saw
}

// structural names the properties that say what new content is, as opposed to how it looks.
var structural = []string{"style", "list", "link", "page break", "hidden", "tracked", "span", "place", "page width", "page height"}

// terms is what holds throughout the comparison of two documents.
type terms struct {
	require []string
	rules   []rule
	// roots has the solution's document and the agent's, for what can only be judged as a whole. It is nil while a plan is made.
	roots *roots
}

type roots struct {
	expected, actual *document.Node
}

// comparison holds one document to its expectation.
type comparison struct {
	terms
	limit int // The comparison stops after this many differences. At 0, it only finds out whether there is one.
	found []Difference
}

func (c *comparison) requires(name string) bool { return slices.Contains(c.require, name) }

func (c *comparison) isDone() bool { return len(c.found) >= max(c.limit, 1) }

func (c *comparison) matches(expected *place, actual *document.Node, at *address, isNew bool) bool {
	probe := comparison{terms: c.terms}
	probe.node(expected, actual, at, isNew)
	return probe.found == nil
}

func (c *comparison) isFree(at *address) bool {
	return slices.ContainsFunc(c.rules, func(r rule) bool { return r.Kind == freeAt && r.covers(at.String()) })
}

func (c *comparison) isAllowed(address, expected, actual string, isChanged bool) bool {
	return slices.ContainsFunc(c.rules, func(r rule) bool { return r.covers(address) && r.allows(expected, actual, isChanged) })
}

func (c *comparison) add(d Difference) {
	if !c.isDone() {
		c.found = append(c.found, d)
	}
}

// unlike notes that a node is missing, is extra, or is another thing altogether.
func (c *comparison) unlike(expected, actual *document.Node, at *address) {
	if c.isFree(at) {
		return
	} else if c.limit == 0 {
		c.add(Difference{})
	} else {
		c.add(Difference{Address: at.String(), Expected: show(expected), Saw: show(actual)})
	}
}

func (c *comparison) node(expected *place, actual *document.Node, at *address, isNew bool) {
	// Most of a document is as it was, and finding that out this way allocates nothing.
	if identical(expected.Node, actual) {
		return
	}
	isNew = isNew || expected.marked().New
	if expected.Kind != actual.Kind {
		c.unlike(expected.Node, actual, at)
		return
	}
	if expected.Value != actual.Value || expected.Type != actual.Type || expected.Formula != actual.Formula {
		c.content(expected, actual, at, isNew || expected.marked().Changed)
	}
	if expected.Format != actual.Format && !c.isDone() {
		c.format(expected, actual, at, isNew)
	}
	if len(expected.children)+len(actual.Children) > 0 && !c.isDone() {
		c.children(expected, actual, at, isNew)
	}
}

func (c *comparison) content(expected *place, actual *document.Node, at *address, isChanged bool) {
	marks := expected.marked()
	if expected.Formula == actual.Formula || slices.Contains(marks.Also[formulaKey], actual.Formula) {
		if actual.Formula != "" && !c.requires("results") {
			return
		}
	} else if !c.mayCompute(expected, actual, at, isChanged) {
		c.unlike(expected.Node, actual, at)
		return
	}
	if marks.Volatile || sameValue(expected.Node, actual) || slices.Contains(marks.Also[valueKey], actual.Value) ||
		c.rules != nil && c.isAllowed(at.String(), expected.Value, actual.Value, isChanged) {
		return
	}
	d := Difference{Values: []string{expected.Value, actual.Value}}
	if c.limit > 0 {
		d.Address = at.String()
		d.Expected, d.Saw = showValues(expected.Node, actual)
	}
	c.add(d)
}

func (c *comparison) format(expected *place, actual *document.Node, at *address, isNew bool) {
	marks, wanted, got := expected.marked(), document.Unpack(expected.Format), document.Unpack(actual.Format)
	names := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(got))
	// A wrong style explains the rest, and so comes first.
	slices.SortFunc(names, func(a, b string) int {
		return strings.Compare(strings.TrimPrefix(a, "style"), strings.TrimPrefix(b, "style"))
	})
	text := ""
	if expected.Kind == document.Paragraph {
		text = expected.Value
	}
	for _, name := range slices.Compact(names) {
		isLook := !c.requires("formatting") && !slices.Contains(structural, name) && expected.Kind != "part"
		var fresh []int
		if isLook {
			fresh = marks.Fresh
		}
		isSame := func(value string) bool { return sameProperty(value, got[name], text, fresh) }
		// Ranges of characters cannot be compared between different texts.
		isShifted := text != "" && text != actual.Value && strings.Contains(wanted[name]+got[name], " at ")
		if isNew && isLook || isShifted || isSame(wanted[name]) || slices.ContainsFunc(marks.Also[name], isSame) {
			continue
		}
		if address := document.Below(at.String(), name); !c.isAllowed(address, wanted[name], got[name], false) {
			c.add(Difference{
				Address: address, Expected: cmp.Or(wanted[name], "none"), Saw: cmp.Or(got[name], "none"),
				Values: []string{wanted[name], got[name]},
			})
		}
	}
}
