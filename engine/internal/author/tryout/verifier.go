package tryout

import (
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// failures describes the checks that did not pass, each on a line of its own.
func failures(grade grader.Grade) string {
	var lines strings.Builder
	for _, c := range grade.Checks {
		if c.Verdict != check.Pass {
			fmt.Fprintf(&lines, "\n  %s  %s  %s: expected %s; saw %s", c.Verdict, c.ID, c.File, c.Expected, c.Saw)
		}
	}
	return lines.String()
}
