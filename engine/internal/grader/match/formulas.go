package match

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

var formulaToken = pattern(`"[^"]*"|[0-9.]+(?:E[+-]?[0-9]+)?|([A-Z_][A-Z0-9_.]*\(?)`)

// mayCompute reports whether a formula that the solution does not have is judged by its result.
func (c *comparison) mayCompute(expected *place, actual *document.Node, _ *address, isChanged bool) bool {
	if actual.Formula == "" || expected.marked().Exact || c.requires("formulas") || c.requires("absolute_references") {
		return false
	} else if expected.Formula == "" {
		return isChanged
	}
	return expected.Value != "" && refersToCells(actual.Formula)
}

// refersToCells tells a formula that computes from one that only spells a constant.
func refersToCells(formula string) bool {
	return slices.ContainsFunc(formulaToken().FindAllStringSubmatch(formula, -1), func(token []string) bool {
		return token[1] != "" && !strings.HasSuffix(token[1], "(") && token[1] != "TRUE" && token[1] != "FALSE"
	})
}
