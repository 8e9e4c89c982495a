package testrun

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

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/starlark"
)

const (
	flakyAttempts = 3
	// stopGrace is how long a test has to end its own processes after SIGTERM.
	stopGrace = 30 * time.Second
)

func (r *Runner) runOne(ctx context.Context, test starlark.Test, inventory *disk.Inventory) Result {
	began := time.Now()
	base := r.onDisk(test.Output)
	result := Result{Label: test.Label, Status: Failed, Log: base + ".log"}
	log, err := openLog(inventory, result.Log, base+".outputs")
	if err != nil {
		result.Output = err.Error()
		return result
	}
	defer log.Close()
	result.Status = r.attempt(ctx, test, log, base+".outputs")
	for attempt := 2; test.Flaky && attempt <= flakyAttempts && !result.Passed() && ctx.Err() == nil; attempt++ {
		fmt.Fprintf(log, "Attempt %d, since the test is marked flaky\n", attempt)
		if result.Status = r.attempt(ctx, test, log, base+".outputs"); result.Passed() {
			result.Status = Flaky
		}
	}
	// This removes the folder only if the test kept nothing in it.
	_ = os.Remove(base + ".outputs")
	kept, err := disk.FilesAt(base + ".outputs")
	if err := cmp.Or(err, inventory.Enter(kept...)); err != nil {
		fmt.Fprintln(log, "warning: `agentpack clean` will leave the files that the test kept:", err)
	}
	written, _ := os.ReadFile(result.Log)
	result.Output, result.Seconds = string(written), time.Since(began).Round(100*time.Millisecond).Seconds()
	if result.Passed() && strings.Contains("\n"+result.Output, "\n"+SkipMark) {
		result.Status = Skipped
	}
	return result
}

// openLog also empties the folder of outputs. Both may show private files, so only the user can read them.
// Whatever else is at either path is set aside, since an earlier release kept no list of its logs.
func openLog(inventory *disk.Inventory, path, outputs string) (*os.File, error) {
	var notes string
	for _, top := range []string{path, outputs} {
		strangers, _, err := inventory.Strangers(top)
		if err == nil && len(strangers) > 0 {
			var keptIn string
			keptIn, err = disk.SetAside(top, strangers)
			notes += fmt.Sprintf("warning: %s was in the way, and has been moved to %s\n", strangers[0], keptIn)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := inventory.Enter(path, outputs); err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.RemoveAll(path), os.RemoveAll(outputs), os.Mkdir(outputs, 0o700)); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		fmt.Fprint(log, notes)
	}
	return log, err
}

func (r *Runner) attempt(ctx context.Context, test starlark.Test, log *os.File, outputs string) (status string) {
	limit := cmp.Or(r.Timeout, test.Timeout)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := r.execute(timed, test, log, outputs)
	switch {
	case err == nil:
		return Passed
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		fmt.Fprintf(log, "The test was stopped after %s; a larger `size`, `timeout` or --test-timeout gives it longer.\n", limit)
		return TimedOut
	}
	// A test that exits by itself has said why.
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !exit.Exited() {
		fmt.Fprintln(log, err)
	}
	return Failed
}

// execute runs the test in a process of its own, as Bazel does.
func (r *Runner) execute(ctx context.Context, test starlark.Test, log *os.File, outputs string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args, err := r.argumentsOf(test)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "agentpack-")
	if err != nil {
		return err
	}
	defer func() { _ = disk.RemoveAll(scratch) }()
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.Workspace, log, log, stopGrace
	cmd.Env = append(r.environmentOf(test, scratch), OutputsVariable+"="+outputs)
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}
	return cmd.Run()
}

// argumentsOf reads what rules/private/launcher.bzl wrote. There is no runfiles
// tree, so each file is named where the build left it.
func (r *Runner) argumentsOf(test starlark.Test) ([]string, error) {
	var words []struct {
		Text      string
		ShortPath string `json:"short_path"`
	}
	if err := json.Unmarshal([]byte(test.Environment[LaunchVariable]), &words); err != nil {
		return nil, fmt.Errorf("its rule does not say how to run it: %w", err)
	}
	var args []string
	for _, word := range words {
		if word.ShortPath != "" {
			word.Text = r.onDisk(test.Runfiles[word.ShortPath])
		}
		args = append(args, word.Text)
	}
	for _, name := range r.Policy.Allow {
		args = append(args, "--allow="+name)
	}
	if r.Policy.FailOnWarning {
		args = append(args, "--fail-on-warning")
	}
	return slices.Concat(args, test.Args, r.ExtraArgs), nil
}

// environmentOf gives a test as few of the user's variables as Bazel would, so that both agree on the result.
func (r *Runner) environmentOf(test starlark.Test, scratch string) []string {
	env := []string{"HOME=" + scratch, "TEST_TMPDIR=" + scratch, "TEST_TARGET=" + test.Label, "TZ=UTC"}
	// Programs on Windows do not start without the last four.
	always := []string{"PATH", "TMPDIR", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP"}
	for _, variable := range slices.Concat(always, r.Variables, test.Inherited) {
		if strings.Contains(variable, "=") {
			env = append(env, variable)
		} else if value, ok := os.LookupEnv(variable); ok {
			env = append(env, variable+"="+value)
		}
	}
	for name, value := range test.Environment {
		if name != LaunchVariable {
			env = append(env, name+"="+value)
		}
	}
	return env
}
