package cli

import (
	"context"

	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/starlark"
)

// recallOrAnalyze evaluates the BUILD files that are concerned by a change since the last
// evaluation for these patterns. The caller must call stored before the process ends.
func (b *buildRun) recallOrAnalyze(ctx context.Context, patterns []string, options runner.Options) (_ *starlark.Graph, stored func(), _ error) {
	memo := runner.OpenMemo(options, append([]string{b.workspace.Root(), b.callerDir}, patterns...)...)
	var earlier *starlark.Earlier
	if lines, changed := memo.Recall(); lines != nil {
		earlier = &starlark.Earlier{Graph: starlark.GraphOfLines(lines), Changed: changed, Listed: memo.Listed}
		if len(changed) == 0 {
			return earlier.Graph, memo.Wait, nil
		}
	}
	memo.HashEngineMeanwhile()
	// This workspace is not kept: its listings and targets are most of a build's memory.
	workspace, err := b.workspace.Reopen(memo)
	if err != nil {
		return nil, memo.Wait, err
	}
	graph, err := workspace.Analyze(ctx, patterns, starlark.Options{Jobs: b.jobs, KeepGoing: true, Earlier: earlier})
	if err == nil && len(graph.Errors) == 0 {
		memo.Keep(graph.Lines, graph.Reused)
	}
	return graph, memo.Wait, err
}
