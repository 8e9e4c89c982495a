package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
	"github.com/agentpack/rules_agentpack/starlark"
)

// There is one more job than CPUs, so that no CPU idles while a job waits for the disk.
var defaultJobs = runtime.GOMAXPROCS(0) + 1

// buildRun is one `agentpack build`.
type buildRun struct {
	*terminal
	out, check                         string
	jobs                               int
	keepGoing, dryRun, explain, update bool
	forTests                           bool // The tests that it builds are run next.

	callerDir string
	workspace *starlark.Workspace
	root      string // The folder of the outputs, absolute or from the workspace's root.
	problems
}

func buildCommand(term *terminal) *cobra.Command {
	b := &buildRun{terminal: term}
	cmd := &cobra.Command{
		Use:   "build PATTERN...",
		Short: "Build targets into agentpack-bin, without Bazel",
		Example: `  agentpack build //envs:mousepad
  agentpack build //... --check agentpack.lock --out dist`,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			switch {
			case len(patterns) == 0 && b.check == "":
				return usagef("name what to build, such as //envs:mousepad or //...")
			case b.jobs < 1:
				return usagef("--jobs is %d; it must be at least 1", b.jobs)
			case b.update && b.check == "":
				return usagef("--update rewrites a lock file; name it with --check LOCKFILE")
			}
			return b.run(cmd.Context(), patterns)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&b.out, "out", "", "also write synced copies and SHA256SUMS to `DIR`: new, empty or an earlier --out")
	flags.StringVar(&b.check, "check", "", "fail unless each digest is the one pinned in `LOCKFILE`; with no pattern, build what it pins")
	flags.BoolVar(&b.update, "update", false, "with --check, pin the digests instead")
	flags.IntVarP(&b.jobs, "jobs", "j", defaultJobs, "run `N` actions at a time")
	flags.BoolVarP(&b.keepGoing, "keep-going", "k", false, "build all that can be built after a failure")
	flags.BoolVar(&b.dryRun, "dry-run", false, "check everything and report digests, but keep nothing")
	flags.BoolVar(&b.explain, "explain", false, "say why each action ran")
	addOutputRoot(cmd, term)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "out")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "update")
	return cmd
}

func (b *buildRun) run(ctx context.Context, patterns []string) error {
	began := time.Now()
	targets, result, err := b.build(ctx, patterns)
	if _, isUsage := errors.AsType[*exitError](err); isUsage || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		b.failTarget(err)
	}
	if result == nil && !b.json {
		return errReportedWithFindings
	}
	if err := b.report(targets, cmp.Or(result, new(runner.Result)), time.Since(began)); err != nil || b.failures == 0 {
		return err
	}
	return errReportedWithFindings
}

// build prints the failures of targets, and returns any other. The result is nil if no action was tried.
func (b *buildRun) build(ctx context.Context, patterns []string) ([]builtTarget, *runner.Result, error) {
	store, err := cache.Locate(b.cacheDir)
	if err != nil {
		return nil, nil, err
	}
	if err := b.enterWorkspace(); err != nil {
		return nil, nil, err
	}
	warnOfOtherRules(b.findings, b.workspace)
	if err := b.findings.Err(); err != nil {
		return nil, nil, err
	}
	pins, patterns, err := b.readPins(patterns)
	if err != nil {
		return nil, nil, err
	}
	graph, stored, err := b.recallOrAnalyze(ctx, patterns, runner.Options{Store: store, Jobs: b.jobs, DryRun: b.dryRun})
	defer stored()
	if errors.Is(err, starlark.ErrPattern) {
		return nil, nil, usagef("%w", err)
	} else if err != nil {
		return nil, nil, err
	}
	if b.describeGraph(graph); b.failures > 0 && !b.keepGoing {
		return nil, nil, nil
	}
	result, err := b.execute(ctx, graph, store)
	if err != nil {
		return nil, nil, err
	}
	targets := b.describe(graph, result)
	if pins != nil {
		err = b.applyPins(ctx, pins, patterns, graph, targets)
	}
	if err = cmp.Or(err, b.findings.Err()); err == nil && b.out != "" && b.failures == 0 {
		err = b.export(ctx, targets)
	}
	return targets, result, err
}

// enterWorkspace moves to the workspace's root, where actions run.
func (b *buildRun) enterWorkspace() (err error) {
	if b.callerDir, err = os.Getwd(); err != nil {
		return err
	}
	for _, path := range []*string{&b.out, &b.check} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(b.callerDir, *path)
		}
	}
	if b.workspace, err = starlark.Open(b.callerDir); err != nil {
		return err
	}
	if b.root, err = b.locateOutputs(b.workspace); err != nil {
		return err
	}
	return os.Chdir(b.workspace.Root())
}

func (b *buildRun) execute(ctx context.Context, graph *starlark.Graph, store *cache.Store) (*runner.Result, error) {
	policy := action.PolicyLines(b.policy)
	steps := make([]runner.Step, len(graph.Actions))
	for i, a := range graph.Actions {
		steps[i] = runner.Step{Label: a.Label, Args: slices.Concat(a.Args, policy), Inputs: a.Inputs, Outputs: a.Outputs}
	}
	progress := startProgress(b.stderr, len(steps))
	defer progress.stop()
	return runner.Run(ctx, steps, runner.Options{
		Builders: builders, Store: store, Root: b.root, Jobs: b.jobs, KeepGoing: b.keepGoing, DryRun: b.dryRun,
		Waiting:  b.noteWaiting,
		Started:  func(step int) { progress.begin(graph.Actions[step].Progress) },
		Finished: func(int) { progress.finish() },
	})
}

func (b *buildRun) export(ctx context.Context, targets []builtTarget) error {
	outcomes := make([]runner.Outcome, len(targets))
	for i, target := range targets {
		if outcomes[i] = target.outcome; target.Private {
			b.findings.Add(finding.PrivateOutput, "%s holds a private capture; do not upload it unless its owner agrees", target.Label)
		}
	}
	if err := b.findings.Err(); err != nil {
		return err
	}
	return runner.Export(ctx, outcomes, b.root, b.out)
}
