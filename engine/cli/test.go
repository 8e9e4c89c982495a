package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/runner/testrun"
	"github.com/agentpack/rules_agentpack/starlark"
)

// testRun is one `agentpack test`.
type testRun struct {
	*terminal
	testrun.Runner
	output string
}

type testReport struct {
	Tests   []testrun.Result `json:"tests"`
	Passed  int              `json:"passed"`
	Skipped int              `json:"skipped"`
	Failed  int              `json:"failed"`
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
			case t.Jobs < 1:
				return usagef("--jobs is %d; it must be at least 1", t.Jobs)
			case t.Timeout < 0:
				return usagef("--test-timeout is %s; give a time such as 10m", t.Timeout)
			case !slices.Contains([]string{"summary", "errors", "all"}, t.output):
				return usagef("there is no --test-output %q; choose summary, errors or all", t.output)
			}
			ctx, stop := untilHangUp(cmd.Context())
			defer stop()
			return t.run(ctx, patterns)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&t.Jobs, "jobs", "j", runtime.NumCPU(), "run `N` tests at a time")
	flags.StringArrayVar(&t.ExtraArgs, "test-arg", nil, "pass `WORD` to every test (repeatable)")
	flags.StringArrayVar(&t.Variables, "test-env", nil, "give every test the variable `NAME[=VALUE]`; without a value, yours (repeatable)")
	flags.StringVar(&t.output, "test-output", "errors", "print the logs of `WHICH` tests: summary (none), errors or all")
	flags.DurationVar(&t.Timeout, "test-timeout", 0, "stop each test after `TIME`, such as 10m (default: by its size or timeout)")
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
	tests, err := workspace.Tests(ctx, patterns)
	if err != nil {
		return err
	}
	if len(tests) == 0 {
		return usagef("%s matches no test that can run without Bazel; name a desktop_test, mcpb_test or digest_test", strings.Join(patterns, " "))
	}
	t.Workspace, t.Outputs, t.Policy = workspace.Root(), build.root, t.policy
	t.Started = func(label string) { t.notef("Testing %s", label) }
	t.Finished = t.showLog
	results, err := t.Run(ctx, tests)
	if err != nil {
		return err
	}
	return t.report(results, callerDir)
}

// showLog prints all of a log if that was asked for, and otherwise its warnings and any reason for a skip.
func (t *testRun) showLog(result testrun.Result) {
	if t.output == "all" || t.output == "errors" && !result.Passed() {
		t.notef("==== %s ====\n%s", result.Label, strings.TrimRight(result.Output, "\n"))
		return
	}
	for line := range strings.Lines(result.Output) {
		if warning, ok := strings.CutPrefix(line, "warning: "); ok {
			t.notef("warning: %s: %s", result.Label, strings.TrimSpace(warning))
		} else if reason, ok := strings.CutPrefix(line, testrun.SkipMark); ok {
			t.notef("%s is skipped: %s", result.Label, strings.TrimSpace(reason))
		}
	}
}

func (t *testRun) report(results []testrun.Result, callerDir string) error {
	report := testReport{Tests: results}
	for i, result := range results {
		if relative, err := filepath.Rel(callerDir, result.Log); err == nil {
			results[i].Log = relative
		}
		switch {
		case result.Status == testrun.Skipped:
			report.Skipped++
		case result.Passed():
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
