package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/starlark"
)

// The statuses of a test.
const (
	testPassed   = "passed"
	testFlaky    = "flaky"   // It passed, but not at the first attempt.
	testSkipped  = "skipped" // It could not run on this machine, and printed skipMark.
	testFailed   = "failed"
	testTimedOut = "timed-out"
)

const (
	// testOutputsVariable names the folder for what a test keeps. The name is Bazel's.
	testOutputsVariable = "TEST_UNDECLARED_OUTPUTS_DIR"
	skipMark            = "SKIPPED: "
	flakyAttempts       = 3
	// testStopGrace is how long a test has to end its own processes after SIGTERM.
	testStopGrace = 30 * time.Second
)

type testResult struct {
	Label   string  `json:"label"`
	Status  string  `json:"status"`
	Seconds float64 `json:"seconds"`
	Log     string  `json:"log"` // the path

	log string // the content
}

func (r testResult) passed() bool { return r.Status != testFailed && r.Status != testTimedOut }

// onDisk is the absolute path of a source or an output.
func (t *testRun) onDisk(path string) string {
	if path = runner.OnDisk(t.outputs, path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(t.root, path)
}

func (t *testRun) runOne(ctx context.Context, test starlark.Test) testResult {
	began := time.Now()
	base := t.onDisk(test.Output)
	result := testResult{Label: test.Label, Status: testFailed, Log: base + ".log"}
	log, err := openTestLog(result.Log, base+".outputs")
	if err != nil {
		result.log = err.Error()
		return result
	}
	defer log.Close()
	result.Status = t.attempt(ctx, test, log, base+".outputs")
	for attempt := 2; test.Flaky && attempt <= flakyAttempts && !result.passed() && ctx.Err() == nil; attempt++ {
		fmt.Fprintf(log, "Attempt %d, since the test is marked flaky\n", attempt)
		if result.Status = t.attempt(ctx, test, log, base+".outputs"); result.passed() {
			result.Status = testFlaky
		}
	}
	// This removes the folder only if the test kept nothing in it.
	_ = os.Remove(base + ".outputs")
	written, _ := os.ReadFile(result.Log)
	result.log, result.Seconds = string(written), time.Since(began).Round(100*time.Millisecond).Seconds()
	if result.passed() && strings.Contains("\n"+result.log, "\n"+skipMark) {
		result.Status = testSkipped
	}
	return result
}

// openTestLog also empties the folder of outputs. Both may show private files, so only the user can read them.
func openTestLog(path, outputs string) (*os.File, error) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.RemoveAll(outputs), os.Mkdir(outputs, 0o700)); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

func (t *testRun) attempt(ctx context.Context, test starlark.Test, log *os.File, outputs string) (status string) {
	limit := cmp.Or(t.timeout, test.Timeout)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := t.execute(timed, test, log, outputs)
	switch {
	case err == nil:
		return testPassed
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		fmt.Fprintf(log, "The test was stopped after %s; a larger `size`, `timeout` or --test-timeout gives it longer.\n", limit)
		return testTimedOut
	}
	// A test that exits by itself has said why.
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !exit.Exited() {
		fmt.Fprintln(log, err)
	}
	return testFailed
}

// execute runs the test in a process of its own, as Bazel does.
func (t *testRun) execute(ctx context.Context, test starlark.Test, log *os.File, outputs string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args, err := t.argumentsOf(test)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "agentpack-")
	if err != nil {
		return err
	}
	defer func() { _ = x11.RemoveAll(scratch) }()
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.root, log, log, testStopGrace
	cmd.Env = append(t.environmentOf(test, scratch), testOutputsVariable+"="+outputs)
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}
	return cmd.Run()
}

// argumentsOf reads what rules/private/launcher.bzl wrote. There is no runfiles
// tree, so each file is named where the build left it.
func (t *testRun) argumentsOf(test starlark.Test) ([]string, error) {
	var words []struct {
		Text      string
		ShortPath string `json:"short_path"`
	}
	if err := json.Unmarshal([]byte(test.Environment[launchVariable]), &words); err != nil {
		return nil, fmt.Errorf("its rule does not say how to run it: %w", err)
	}
	var args []string
	for _, word := range words {
		if word.ShortPath != "" {
			word.Text = t.onDisk(test.Runfiles[word.ShortPath])
		}
		args = append(args, word.Text)
	}
	for _, name := range t.policy.Allow {
		args = append(args, "--allow="+name)
	}
	if t.policy.FailOnWarning {
		args = append(args, "--fail-on-warning")
	}
	return slices.Concat(args, test.Args, t.extraArgs), nil
}

// environmentOf gives a test as few of the user's variables as Bazel would, so that both agree on the result.
func (t *testRun) environmentOf(test starlark.Test, scratch string) []string {
	env := []string{"HOME=" + scratch, "TEST_TMPDIR=" + scratch, "TEST_TARGET=" + test.Label, "TZ=UTC"}
	// Programs on Windows do not start without the last four.
	always := []string{"PATH", "TMPDIR", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP"}
	for _, variable := range slices.Concat(always, t.variables, test.Inherited) {
		if strings.Contains(variable, "=") {
			env = append(env, variable)
		} else if value, ok := os.LookupEnv(variable); ok {
			env = append(env, variable+"="+value)
		}
	}
	for name, value := range test.Environment {
		if name != launchVariable {
			env = append(env, name+"="+value)
		}
	}
	return env
}
