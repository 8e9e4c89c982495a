// Package testrun runs test targets without Bazel, once they have been built.
//
// Each test is the engine itself, started in a process of its own with the arguments that its
// rule wrote and with as few of the user's variables as Bazel would give it. Its log and the
// files that it keeps go to the output root.
package testrun

import (
	"context"
	"path/filepath"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/internal/parallel"
	"github.com/agentpack/rules_agentpack/starlark"
)

// The statuses of a test.
const (
	Passed   = "passed"
	Flaky    = "flaky"   // The test passed, but not at the first attempt.
	Skipped  = "skipped" // The test could not run on this machine, and printed SkipMark.
	Failed   = "failed"
	TimedOut = "timed-out"
)

const (
	// LaunchVariable holds the arguments of a runnable target or test.
	LaunchVariable = "AGENTPACK_LAUNCH"
	// OutputsVariable names the folder for what a test keeps. The name is Bazel's.
	OutputsVariable = "TEST_UNDECLARED_OUTPUTS_DIR"
	// SkipMark starts the line in which a test says why it did not run.
	SkipMark = "SKIPPED: "
)

// Runner runs the tests of one workspace.
type Runner struct {
	Workspace string // Workspace is the absolute path of its root.
	Outputs   string // Outputs is the output root, absolute or from Workspace.

	Jobs      int
	ExtraArgs []string
	Variables []string      // Each variable is NAME=VALUE, or a NAME whose value is the user's.
	Timeout   time.Duration // Zero leaves each test the limit of its size.
	Policy    finding.Policy

	// These are called from any goroutine.
	Started  func(label string)
	Finished func(Result)
}

// Result is what became of one test.
type Result struct {
	Label   string  `json:"label"`
	Status  string  `json:"status"`
	Seconds float64 `json:"seconds"`
	Log     string  `json:"log"` // Log is the path of the file that holds Output.
	Output  string  `json:"-"`
}

// Passed is also true of a flaky or a skipped test.
func (r Result) Passed() bool { return r.Status != Failed && r.Status != TimedOut }

// Run gives a result for each test. It runs the exclusive tests last, one at a time.
func (r *Runner) Run(ctx context.Context, tests []starlark.Test) ([]Result, error) {
	inventory, err := runner.OpenInventory(ctx, r.absolute(r.Outputs))
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(tests))
	runEach := func(exclusive bool, jobs int) {
		parallel.Each(len(tests), jobs, func(i int) {
			if tests[i].Exclusive == exclusive && ctx.Err() == nil {
				r.Started(tests[i].Label)
				results[i] = r.runOne(ctx, tests[i], inventory)
				r.Finished(results[i])
			}
		})
	}
	runEach(false, r.Jobs)
	runEach(true, 1)
	return results, ctx.Err()
}

// onDisk is the absolute path of a source or an output.
func (r *Runner) onDisk(path string) string { return r.absolute(runner.OnDisk(r.Outputs, path)) }

func (r *Runner) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Workspace, path)
}
