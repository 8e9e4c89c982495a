package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/starlark"
)

type builtTarget struct {
	Label    string        `json:"label"`
	Path     string        `json:"path"`
	Digest   string        `json:"digest"`
	Changed  bool          `json:"changed"`
	Status   runner.Status `json:"status"`
	Reason   string        `json:"reason,omitempty"`
	Private  bool          `json:"private"`
	Warnings []string      `json:"warnings"`
	NextStep string        `json:"next_step,omitempty"`

	outcome runner.Outcome
}

type buildReport struct {
	Targets  []builtTarget `json:"targets"`
	Built    int           `json:"built"`
	Restored int           `json:"restored"`
	UpToDate int           `json:"up_to_date"`
	Failed   int           `json:"failed"`
	DryRun   bool          `json:"dry_run"`
	Errors   []problem     `json:"errors"`
	Skipped  []problem     `json:"skipped"`
}

// problem is why a target was not built. It has no label if it concerns the whole build.
type problem struct {
	Label   string `json:"label"`
	Message string `json:"message"`
}

type problems struct {
	failures        int // An error that stops several targets counts once.
	failed, skipped []problem
}

// failTarget prints a failure, after the BUILD line of the target at fault if there is one.
func (b *buildRun) failTarget(err error) { b.failFor("", err) }

// failFor is failTarget for the action of a target, in which another may be at fault.
func (b *buildRun) failFor(label string, err error) {
	if blamed, ok := errors.AsType[*action.TargetError](err); ok {
		label = cmp.Or(label, blamed.Label)
		if position := b.workspace.Position(blamed.Label); position != "" {
			err = fmt.Errorf("%s: %w", position, err)
		}
	}
	b.failures++
	b.failed = append(b.failed, problem{label, err.Error()})
	b.fail(err)
}

// describeGraph prints what the evaluation of the BUILD files had to say.
func (b *buildRun) describeGraph(graph *starlark.Graph) {
	for _, notice := range graph.Notices {
		b.notef("%s", notice)
	}
	for _, target := range graph.Targets {
		if target.Test && target.Named && !b.forTests {
			b.notef("%s is a test, and was not run; use `agentpack test`", target.Label)
		}
	}
	for i, err := range graph.Errors {
		if b.failures++; i == 0 || b.keepGoing {
			b.fail(err)
		}
	}
	if more := len(graph.Errors) - 1; more > 0 && !b.keepGoing {
		b.notef("and %d more error%s, which --keep-going shows", more, text.Plural(more))
	}
	for _, failed := range graph.Failed {
		b.failed = append(b.failed, problem{failed.Label, failed.Message})
	}
	for _, skipped := range graph.Skipped {
		b.skipped = append(b.skipped, problem{skipped.Label, skipped.Message})
	}
}

// describe prints what the actions had to say, and lists the artifacts that were asked for.
func (b *buildRun) describe(graph *starlark.Graph, result *runner.Result) []builtTarget {
	wanted := map[string]bool{}
	for _, target := range graph.Targets {
		for _, file := range target.Files {
			wanted[file] = true
		}
	}
	toRoot, err := filepath.Rel(b.callerDir, b.workspace.Root())
	if err != nil {
		toRoot = b.workspace.Root()
	}
	if filepath.IsAbs(b.root) {
		toRoot = ""
	}
	var targets []builtTarget
	for i, outcome := range result.Outcomes {
		label := graph.Actions[i].Label
		b.warnAbout(label, outcome.Warnings)
		switch outcome.Status {
		case runner.Failed:
			b.failFor(label, outcome.Err)
			continue
		case runner.Skipped:
			b.skipped = append(b.skipped, problem{label, "not tried, since another target failed"})
			continue
		}
		if b.explain && outcome.Status != runner.UpToDate {
			b.notef("%s: %s because %s", label, outcome.Status, outcome.Reason)
		}
		if slices.ContainsFunc(graph.Actions[i].Outputs, func(output string) bool { return wanted[output] }) {
			targets = append(targets, builtTarget{
				Label: label, Path: filepath.Join(toRoot, outcome.Outputs.Artifact), Digest: outcome.Digest.String(),
				Changed: outcome.Changed, Status: outcome.Status, Reason: outcome.Reason, Private: outcome.Private,
				Warnings: append([]string{}, outcome.Warnings...), NextStep: outcome.NextStep, outcome: outcome,
			})
		}
	}
	for _, outcome := range result.Outcomes {
		for _, note := range outcome.Notes {
			b.findings.Add(finding.FilesSetAside, "%s", note)
		}
	}
	if result.CacheErr != nil {
		b.findings.Add(finding.CacheNotWritten, "the cache could not be written (%v); make room with `agentpack cache gc`, or use another --cache-dir", result.CacheErr)
	}
	return targets
}

func (b *buildRun) report(targets []builtTarget, result *runner.Result, took time.Duration) error {
	counts := map[runner.Status]int{}
	for _, outcome := range result.Outcomes {
		counts[outcome.Status]++
	}
	report := buildReport{
		Targets: append([]builtTarget{}, targets...), Built: counts[runner.Built], Restored: counts[runner.Restored], UpToDate: counts[runner.UpToDate],
		Failed: b.failures, DryRun: b.dryRun, Errors: append([]problem{}, b.failed...), Skipped: append([]problem{}, b.skipped...),
	}
	if b.json {
		return b.printJSON(report)
	}
	stdout := bufio.NewWriter(b.stdout)
	for _, target := range targets {
		change := "unchanged"
		if target.Changed && b.dryRun {
			change = "would change"
		} else if target.Changed {
			change = "changed"
		}
		fmt.Fprintf(stdout, "%s  %s  %s  %s\n", target.Label, target.Path, target.Digest, change)
	}
	if err := stdout.Flush(); err != nil {
		return err
	}
	for _, target := range targets {
		if target.NextStep != "" && target.Changed {
			b.notef("%s: %s", target.Label, target.NextStep)
		}
	}
	summary := fmt.Sprintf("%d built, %d restored from the cache, %d up to date", report.Built, report.Restored, report.UpToDate)
	if b.failures > 0 {
		summary += fmt.Sprintf(", %d error%s", b.failures, text.Plural(b.failures))
	}
	if skipped := counts[runner.Skipped]; skipped > 0 {
		summary += fmt.Sprintf(", %d not tried", skipped)
	}
	if b.dryRun {
		summary += "; a dry run, so nothing was kept"
	}
	b.notef("%s (%.2fs)", summary, took.Seconds())
	return nil
}
