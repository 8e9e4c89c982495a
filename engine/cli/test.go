package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/internal/parallel"
	"github.com/agentpack/rules_agentpack/starlark"
)

// testRun is one `agentpack test`.
type testRun struct {
	*terminal
	jobs      int
	extraArgs []string
	variables []string
	output    string
	timeout   time.Duration // Zero leaves each test the limit of its size.

	root    string
	outputs string // The output root, absolute or from root.
}

type testReport struct {
	Tests   []testResult `json:"tests"`
	Passed  int          `json:"passed"`
	Skipped int          `json:"skipped"`
	Failed  int          `json:"failed"`
}

func testCommand(term *terminal) *cobra.Command {
	t := &testRun{terminal: term}
	cmd := &cobra.Command{
		Use:   "test PATTERN...",
		Short: "Build targets and run the tests among them, without Bazel",
		Long: `Build the targets that match, and run each desktop_test, mcpb_test and digest_test
among them. A test's log is agentpack-bin/PACKAGE/NAME.log, and the files that it
keeps, such as screenshots, are in NAME.outputs beside it.`,
		Example: "  agentpack test //...\n  agentpack test //envs:mousepad_test --test-output all",
		RunE: func(cmd *cobra.Command, patterns []string) error {
			switch {
			case len(patterns) == 0:
				return usagef("name what to test, such as //envs:mousepad_test or //...")
			case t.jobs < 1:
				return usagef("--jobs is %d; it must be at least 1", t.jobs)
			case t.timeout < 0:
				return usagef("--test-timeout is %s; give a time such as 10m", t.timeout)
			case !slices.Contains([]string{"summary", "errors", "all"}, t.output):
				return usagef("there is no --test-output %q; choose summary, errors or all", t.output)
			}
			ctx, stop := untilHangUp(cmd.Context())
			defer stop()
			return t.run(ctx, patterns)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&t.jobs, "jobs", "j", runtime.NumCPU(), "run `N` tests at a time")
	flags.StringArrayVar(&t.extraArgs, "test-arg", nil, "pass `WORD` to every test (repeatable)")
	flags.StringArrayVar(&t.variables, "test-env", nil, "give every test the variable `NAME[=VALUE]`; without a value, yours (repeatable)")
	flags.StringVar(&t.output, "test-output", "errors", "print the logs of `WHICH` tests: summary (none), errors or all")
	flags.DurationVar(&t.timeout, "test-timeout", 0, "stop each test after `TIME`, such as 10m (default: by its size or timeout)")
	addOutputRoot(cmd, term)
	return cmd
}

func (t *testRun) run(ctx context.Context, patterns []string) error {
	// The build moves to the workspace's root, and patterns start at the caller's folder.
	callerDir, err := os.Getwd()
	if err != nil {
		return err
	}
	// The build's list of artifacts is not this command's result.
	quiet := *t.terminal
	quiet.stdout, quiet.json = io.Discard, false
	build := &buildRun{terminal: &quiet, jobs: defaultJobs, forTests: true}
	if err := build.run(ctx, patterns); err != nil {
		return err
	}
	workspace, err := starlark.Open(callerDir)
	if err != nil {
		return err
	}
	t.root, t.outputs = workspace.Root(), build.root
	tests, err := workspace.Tests(ctx, patterns)
	if err != nil {
		return err
	}
	if len(tests) == 0 {
		return usagef("%s matches no test that can run without Bazel; name a desktop_test, mcpb_test or digest_test", strings.Join(patterns, " "))
	}
	results := t.runAll(ctx, tests)
	if err := ctx.Err(); err != nil {
		return err
	}
	return t.report(results, callerDir)
}

// runAll runs the exclusive tests last, one at a time.
func (t *testRun) runAll(ctx context.Context, tests []starlark.Test) []testResult {
	results := make([]testResult, len(tests))
	runEach := func(exclusive bool, jobs int) {
		parallel.Each(len(tests), jobs, func(i int) {
			if tests[i].Exclusive == exclusive && ctx.Err() == nil {
				t.notef("Testing %s", tests[i].Label)
				results[i] = t.runOne(ctx, tests[i])
				t.showLog(results[i])
			}
		})
	}
	runEach(false, t.jobs)
	runEach(true, 1)
	return results
}

// showLog prints all of a log if that was asked for, and otherwise its warnings and any reason for a skip.
func (t *testRun) showLog(result testResult) {
	if t.output == "all" || t.output == "errors" && !result.passed() {
		t.notef("==== %s ====\n%s", result.Label, strings.TrimRight(result.log, "\n"))
		return
	}
	for line := range strings.Lines(result.log) {
		if warning, ok := strings.CutPrefix(line, "warning: "); ok {
			t.notef("warning: %s: %s", result.Label, strings.TrimSpace(warning))
		} else if reason, ok := strings.CutPrefix(line, skipMark); ok {
			t.notef("%s is skipped: %s", result.Label, strings.TrimSpace(reason))
		}
	}
}

func (t *testRun) report(results []testResult, callerDir string) error {
	report := testReport{Tests: results}
	for i, result := range results {
		if relative, err := filepath.Rel(callerDir, result.Log); err == nil {
			results[i].Log = relative
		}
		switch {
		case result.Status == testSkipped:
			report.Skipped++
		case result.passed():
			report.Passed++
		default:
			report.Failed++
		}
	}
	return t.verdict(report.Failed == 0, report, func() {
		for _, result := range results {
			t.linef("%s  %s  %.1fs  %s", result.Label, result.Status, result.Seconds, result.Log)
		}
		t.notef("%d passed, %d skipped, %d failed", report.Passed, report.Skipped, report.Failed)
	})
}
