package match

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/formula"
)

// Difference is one way in which a home is not as it should be.
type Difference struct {
	File     string `json:"file"`
	Address  string `json:"address"`
	Expected string `json:"expected"`
	Saw      string `json:"saw"`

	// Values has the expected value and the actual one as they are, if both sides have one.
	Values   []string `json:"-"`
	Property string   `json:"-"` // Property is empty unless the difference is in one property of the place.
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

// terms is what holds throughout the comparison of two documents.
type terms struct {
	require  []string
	rules    []rule
	ordinary ordinaryLooks
	// isUndecided, if it is set, names places whose values are passed over while keys are being paired.
	isUndecided func(*address) bool
	// roots has the solution's document and the agent's, for what can only be judged as a whole. It is nil while places are marked.
	roots *roots
}

type roots struct {
	expected, actual *document.Node

	judge    *formula.Judge // judge is made when the first formula differs.
	verdicts map[judged]formula.Verdict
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
	if document.Identical(expected.Node, actual) {
		return
	}
	startsNew := !isNew && (expected.marked().New || expected.marked().Fresh != nil)
	isNew = isNew || expected.marked().New
	before := len(c.found)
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
	if startsNew && len(c.found) == before {
		c.legible(expected, actual, at)
	}
}

func (c *comparison) content(expected *place, actual *document.Node, at *address, isChanged bool) {
	marks := expected.marked()
	if expected.Formula == actual.Formula || slices.Contains(marks.Also[formulaKey], actual.Formula) {
		if actual.Formula != "" && !c.requires("results") {
			return
		}
	} else if verdict := c.otherFormula(expected, actual, at, isChanged); !verdict.IsSame {
		c.unlike(expected.Node, actual, at)
		return
	} else if verdict.ReadsClock && !c.requires("results") {
		return
	}
	if c.isUndecided != nil && c.isUndecided(at) || isChanged && expected.Type == document.Stamp {
		return
	}
	if sameValue(expected.Node, actual) || marks.varies() && expected.variation().MatchString(actual.Value) || slices.Contains(marks.Also[valueKey], actual.Value) ||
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
