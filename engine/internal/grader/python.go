package grader

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/process"
)

// pythonVariable names the interpreter. verify.py and the Python package set it to their own.
const pythonVariable = "AGENTPACK_PYTHON"

// PythonCheckTime is how long one check.python may run.
var PythonCheckTime = 60 * time.Second

// ownScriptTime is how long a verify.py that grades by itself may run.
const ownScriptTime = 10 * time.Minute

// python prepares a run of the task's verify.py.
func (t *Task) python(ctx context.Context, arguments ...string) (*exec.Cmd, error) {
	script, err := filepath.Abs(t.Script)
	if err != nil {
		return nil, err
	}
	interpreter, err := exec.LookPath(cmp.Or(os.Getenv(pythonVariable), "python3"))
	if err != nil {
		return nil, fmt.Errorf("%s needs Python 3.10 or later; install python3, or name one in $%s: %w", t.Script, pythonVariable, err)
	}
	command := exec.CommandContext(ctx, interpreter, append([]string{"-IB", script}, arguments...)...)
	// A program that the script has started may keep its output open.
	command.WaitDelay = time.Second
	return command, nil
}

// runPythonCheck shows a copy of the owned files to the check, so that the home looks the same through every door.
func (t *Task) runPythonCheck(ctx context.Context, c check.Check, home *match.Home) (grade CheckGrade, err error) {
	err = withCopy(home, func(folder string) error {
		grade, err = t.runPythonCheckOn(ctx, c, folder)
		return err
	})
	if unfit := unfitHome(""); errors.As(err, &unfit) {
		return undecided(c, string(unfit)), nil
	}
	return grade, err
}

func (t *Task) runPythonCheckOn(ctx context.Context, c check.Check, folder string) (CheckGrade, error) {
	limited, cancel := context.WithTimeout(ctx, PythonCheckTime)
	defer cancel()
	command, err := t.python(limited, "--home="+folder, "--python-check="+c.Script)
	if err != nil {
		return CheckGrade{}, err
	}
	defer process.Isolate(command)()
	command.Stderr = os.Stderr
	output, err := command.Output()
	// The script prints this line before it calls the check. What goes wrong later may be the home's doing.
	answer, started := bytes.CutPrefix(output, []byte("started\n"))
	grade := undecided(c, "")
	switch {
	case ctx.Err() != nil:
		return grade, ctx.Err()
	case json.Unmarshal(answer, &grade) == nil:
	case limited.Err() != nil:
		grade.Saw = fmt.Sprintf("that it ran for longer than the limit of %g s", PythonCheckTime.Seconds())
	case !started:
		return grade, fmt.Errorf("%s could not run %s, which needs Python 3.10 or later: %w", command.Path, t.Script, cmp.Or(err, errors.New("it printed nothing")))
	default:
		grade.Saw = "that it ended with no answer (" + command.ProcessState.String() + ")"
	}
	return grade, nil
}

// gradeByOwnScript runs a verify.py of selfGradingFormat.
func (t *Task) gradeByOwnScript(ctx context.Context, attempt Attempt) (grade Grade, err error) {
	if attempt.Folder != "" {
		return t.runOwnScript(ctx, attempt.Folder)
	}
	isCopied := func(name string) bool { return attempt.Home.Links[name] != "" }
	err = withCopy(attempt.Home, func(folder string) error {
		if err := addDeadLinks(folder, slices.DeleteFunc(slices.Clone(attempt.Home.Others), isCopied)); err != nil {
			return err
		}
		grade, err = t.runOwnScript(ctx, folder)
		return err
	})
	if unfit := unfitHome(""); errors.As(err, &unfit) {
		return t.Zero(string(unfit)), nil
	}
	return grade, err
}

// addDeadLinks stands in for whatever is no file, folder or link.
func addDeadLinks(folder string, names []string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o700), root.Symlink("/nonexistent/link", name)); err != nil {
			return err
		}
	}
	return nil
}

func (t *Task) runOwnScript(ctx context.Context, folder string) (Grade, error) {
	ctx, cancel := context.WithTimeout(ctx, ownScriptTime)
	defer cancel()
	command, err := t.python(ctx, "--home="+folder, "--json")
	if err != nil {
		return Grade{}, err
	}
	digest, err := tree.File(t.Script).Sum()
	if err != nil {
		return Grade{}, err
	}
	var complaints bytes.Buffer
	defer process.Isolate(command)()
	command.Stderr = &complaints
	// A score of 0 is a status of 1, so only the output tells it from a crash.
	output, err := command.Output()
	grade := Grade{Task: t.Name, Grader: digest.String()}
	if decodeErr := json.Unmarshal(output, &grade); decodeErr != nil {
		return Grade{}, fmt.Errorf("%s printed no grade; it needs Python 3.10 or later: %w\n%s", t.Script, cmp.Or(ctx.Err(), err, decodeErr), bytes.TrimSpace(complaints.Bytes()))
	}
	return grade, nil
}
