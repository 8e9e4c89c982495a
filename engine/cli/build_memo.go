package cli

import (
	"context"
	"strconv"

	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/starlark"
)

// recallOrAnalyze evaluates the BUILD files, unless all that an earlier evaluation read is the same.
func (b *buildRun) recallOrAnalyze(ctx context.Context, patterns []string, options runner.Options) (*starlark.Graph, error) {
	memo := runner.OpenMemo(options, append([]string{b.workspace.Root(), b.callerDir}, patterns...)...)
	if lines, ok := memo.Recall(); ok {
		return graphOfLines(lines), nil
	}
	defer memo.HashEngineMeanwhile()()
	// This workspace is not kept: its listings and targets are most of a build's memory.
	workspace, err := b.workspace.Reopen(pacedDisk{memo, b.pacer})
	if err != nil {
		return nil, err
	}
	graph, err := workspace.Analyze(ctx, patterns, starlark.Options{Jobs: b.jobs, KeepGoing: b.keepGoing})
	if err == nil && len(graph.Errors) == 0 {
		memo.Keep(func() []string { return linesOfGraph(graph) })
	}
	return graph, err
}

// linesOfGraph flattens a graph without errors. Each list comes after its length.
func linesOfGraph(graph *starlark.Graph) (lines []string) {
	count := func(n int) { lines = append(lines, strconv.Itoa(n)) }
	lists := func(lists ...[]string) {
		for _, list := range lists {
			count(len(list))
			lines = append(lines, list...)
		}
	}
	lists(graph.Notices)
	count(len(graph.Actions))
	for _, a := range graph.Actions {
		lines = append(lines, a.Label, a.Mnemonic, a.Progress)
		lists(a.Args, a.Inputs, a.Outputs)
	}
	count(len(graph.Targets))
	for _, target := range graph.Targets {
		lines = append(lines, target.Label)
		lists(target.Files)
	}
	return lines
}

// graphOfLines trusts its input, which this very program wrote and the store has verified.
func graphOfLines(lines []string) *starlark.Graph {
	take := func(n int) (taken []string) {
		taken, lines = lines[:n:n], lines[n:]
		return taken
	}
	line := func() string { return take(1)[0] }
	count := func() int {
		n, _ := strconv.Atoi(line())
		return n
	}
	list := func() []string { return take(count()) }
	graph := &starlark.Graph{Notices: list()}
	graph.Actions = make([]starlark.Action, count())
	for i := range graph.Actions {
		graph.Actions[i] = starlark.Action{Label: line(), Mnemonic: line(), Progress: line(), Args: list(), Inputs: list(), Outputs: list()}
	}
	graph.Targets = make([]starlark.Analyzed, count())
	for i := range graph.Targets {
		graph.Targets[i] = starlark.Analyzed{Label: line(), Files: list()}
	}
	return graph
}
