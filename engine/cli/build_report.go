package cli

import (
	"bufio"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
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
	targets := []builtTarget{}
	for i, outcome := range result.Outcomes {
		label := graph.Actions[i].Label
		b.warnAbout(label, outcome.Warnings)
		if outcome.Status == runner.Failed {
			b.failTarget(outcome.Err)
		}
		if outcome.Status == runner.Failed || outcome.Status == runner.Skipped {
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
		Targets: targets, Built: counts[runner.Built], Restored: counts[runner.Restored], UpToDate: counts[runner.UpToDate],
		Failed: b.failures, DryRun: b.dryRun,
	}
	if b.json {
		return b.printJSON(report)
	}
	stdout := bufio.NewWriter(b.stdout)
	for _, target := range targets {
		state := "unchanged"
		if target.Changed && b.dryRun {
			state = "would change"
		} else if target.Changed {
			state = "changed"
		}
		fmt.Fprintf(stdout, "%s  %s  %s  %s\n", target.Label, target.Path, target.Digest, state)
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
