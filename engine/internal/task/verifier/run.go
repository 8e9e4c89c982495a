package verifier

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"

	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// Run grades a home folder with the shipped script itself.
func Run(ctx context.Context, script, home string) (task.Grade, error) {
	command := exec.CommandContext(ctx, "python3", "-I", script, "--home", home, "--json")
	var errorOutput bytes.Buffer
	command.Stderr = &errorOutput
	// A score of 0 is a status of 1, so only the output tells it from a crash.
	output, err := command.Output()
	var grade task.Grade
	if json.Unmarshal(output, &grade) != nil || len(grade.Checks) == 0 {
		return grade, fmt.Errorf("%s printed no grade; it needs python3, 3.10 or later: %w\n%s", script, cmp.Or(err, errors.New("it may be from an older agentpack")), bytes.TrimSpace(errorOutput.Bytes()))
	}
	return grade, nil
}
