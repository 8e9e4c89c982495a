package match

import (
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/formula"
)

// otherFormula judges a cell that has a formula which the solution does not have.
func (c *comparison) otherFormula(expected *place, actual *document.Node, at *address, isChanged bool) formula.Verdict {
	mustBeTheVeryOne := expected.marked().Exact || c.requires("formulas") || c.requires("absolute_references")
	// A formula may stand for a constant that the task types, but not for one that was there.
	hasNoResultToGive := expected.Formula == "" && !isChanged || expected.Formula != "" && expected.Value == ""
	row, sheet := at.above(), at.above().above()
	if actual.Formula == "" || mustBeTheVeryOne || hasNoResultToGive || c.roots == nil || sheet == nil {
		return formula.Verdict{}
	}
	if c.roots.judge == nil {
		c.roots.judge = formula.NewJudge(c.roots.expected, c.roots.actual)
		c.roots.verdicts = map[judged]formula.Verdict{}
	}
	// A row is compared once to find its partner, and again to say how it differs.
	key := judged{expected, actual.Formula, actual.Value}
	verdict, isKnown := c.roots.verdicts[key]
	if !isKnown {
		verdict = c.roots.judge.Compare(sheet.node.Name, row.position, expected.Node, actual, func(wanted, got *document.Node) bool {
			return c.isAllowed(at.String(), wanted.Value, got.Value, isChanged)
		})
		c.roots.verdicts[key] = verdict
	}
	return verdict
}

// judged is a cell of the solution, and a formula with its result that was held against it.
type judged struct {
	expected        *place
	formula, result string
}
