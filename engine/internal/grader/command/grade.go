package command

import (
	"context"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// gradeHome is `verify.py --home`.
func gradeHome(ctx context.Context, arguments []string, std streams) error {
	script, home, format := arguments[0], arguments[1], arguments[2]
	t, err := grader.ReadTask(script)
	if err != nil {
		return err
	}
	grade, err := catalog.Grade(ctx, t, home, check.AsReply(arguments[3]))
	if err != nil {
		return err
	}
	printed, err := render(grade, format)
	if err != nil {
		return err
	}
	if _, err := std.out.Write(printed); err != nil || grade.Score == 1 {
		return err
	}
	return errScoredZero
}

func render(grade grader.Grade, format string) ([]byte, error) {
	if format == "json" {
		return text.JSON(grade)
	}
	var lines []byte
	for _, c := range grade.Checks {
		lines = fmt.Appendf(lines, "%-9s  %s  %s\n", c.Verdict, c.ID, c.Sentence())
	}
	return fmt.Appendf(lines, "score %d\n", grade.Score), nil
}
