// Package command is the grader as a program. `agentpack-grader ...` and the engine's
// hidden `agentpack grader ...` both run it. Its callers are programs of ours, of this
// release or an older one, so a command keeps its arguments and its messages.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// streams are a command's standard input and output.
type streams struct {
	in  io.Reader
	out io.Writer
}

// commands lists every command, with the arguments that it takes.
var commands = []struct {
	name      string
	arguments []string
	run       func(ctx context.Context, arguments []string, std streams) error
}{
	{"id", nil, printID},
	{"grade", []string{"VERIFY_PY", "HOME", "text|json", "ANSWER"}, gradeHome},
	{"remote", []string{"VERIFY_PY", "AGENT_LOGS_DIR"}, gradeRemoteHome},
	{"collect", []string{"APP_JSON", "HOME", "ARCHIVE"}, collectHome},
	{"harbor", []string{"VERIFY_PY", "ARCHIVE", "LOGS_DIR"}, gradeTrial},
	{"serve", []string{"BUNDLE_OR_DATASET"}, serve},
}

// errScoredZero ends a command that has printed a grade below full marks.
var errScoredZero = errors.New("the score is 0")

// Run runs the command that the arguments name. The status is 0 for success,
// 1 if `grade` gave a score of 0, and 2 with an error.
func Run(ctx context.Context, arguments []string, in io.Reader, out io.Writer) (status int, err error) {
	err = dispatch(ctx, arguments, streams{in, out})
	switch {
	case errors.Is(err, errScoredZero):
		return 1, nil
	case err != nil:
		return 2, err
	}
	return 0, nil
}

func dispatch(ctx context.Context, arguments []string, std streams) error {
	usage := "give one of these commands:"
	for _, c := range commands {
		if len(arguments) == 1+len(c.arguments) && arguments[0] == c.name {
			return c.run(ctx, arguments[1:], std)
		}
		usage += "\n  " + strings.Join(append([]string{c.name}, c.arguments...), " ")
	}
	return errors.New(usage)
}

func printID(_ context.Context, _ []string, std streams) error {
	_, err := fmt.Fprintln(std.out, match.Source)
	return err
}
