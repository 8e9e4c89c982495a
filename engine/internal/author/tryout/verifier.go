package tryout

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/task"
)

// verify grades a home with a bundle's own verify.py, which is the code that will grade an agent.
func verify(ctx context.Context, verifier, home string) (task.Grade, error) {
	var stderr bytes.Buffer
	// -I keeps the user's Python settings out, and -B keeps Python from writing into the bundle.
	cmd := exec.CommandContext(ctx, "python3", "-I", "-B", verifier, "--home", home, "--json")
	cmd.Stderr = &stderr
	// The status is 1 both for a score of 0 and for a crash, so the output decides.
	printed, err := cmd.Output()
	var grade task.Grade
	if json.Unmarshal(printed, &grade) != nil || len(grade.Checks) == 0 {
		if err == nil {
			return grade, fmt.Errorf("%s printed no grade; build the bundle again with this agentpack", verifier)
		}
		return grade, fmt.Errorf("%s failed (%w):\n%s", verifier, err, strings.TrimSpace(stderr.String()))
	}
	return grade, nil
}

// failures describes the checks that did not pass, each on a line of its own.
func failures(grade task.Grade) string {
	var lines strings.Builder
	for _, c := range grade.Checks {
		if c.Verdict != check.Pass {
			fmt.Fprintf(&lines, "\n  %s  %s  %s: expected %s; saw %s", c.Verdict, c.ID, c.File, c.Expected, c.Saw)
		}
	}
	return lines.String()
}
