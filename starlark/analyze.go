package starlark

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/starlark/internal/analysis"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

// Options steers Analyze.
type Options struct {
	Jobs      int  // at most this many files or targets at once; 0 is one for each processor
	KeepGoing bool // collect errors in the Graph, and leave out only the targets that they concern

	// Earlier, if set, spares evaluating the packages that no change concerns. The Graph is the same.
	Earlier *Earlier
}

// Graph is the work that some targets need. Its paths have slashes and start at
// the root; an output is agentpack-bin/<package>/<name>.
type Graph struct {
	Actions []Action   // dependencies first, in the same order on every run
	Targets []Analyzed // sorted by package and name
	Notices []string   // what was skipped or not checked, and what print was given
	Errors  []error    // only with KeepGoing; each once, however many targets it stopped

	Skipped []Problem // the targets that a wildcard matched and that need Bazel
	Failed  []Problem // the targets that Errors stopped
	Reused  bool      // parts of it come from Options.Earlier

	patterns []string // These say what the patterns meant in this workspace.
	printed  bool
	uses     func() map[loading.Unit][]loading.Unit
}

// Problem says why a target is not in a Graph. A whole package has the label //package:all.
type Problem struct {
	Label, Message string

	foreign bool // The target is of another project's rule.
}

// Action is one run of the engine.
type Action struct {
	Label, Mnemonic, Progress string
	Args                      []string // the lines of its param file, as Bazel would write them
	Inputs, Outputs           []string
}

// Analyzed is a matched target.
type Analyzed struct {
	Label string
	Files []string // those of its DefaultInfo; of a runnable target or test, its runfiles
	Named bool     // it was asked for by name, and not through a wildcard
	Test  bool

	validations []string // The files that must be built too.
	isPart      bool     // See analysis.Node.
	parts       []string
}

// Analyze works out the actions for the targets that match. A target that needs Bazel
// is an error when it is named, and a notice when a wildcard matched it.
func (w *Workspace) Analyze(ctx context.Context, patterns []string, options Options) (*Graph, error) {
	m := matcher{Workspace: w, ctx: ctx, jobs: options.Jobs}
	settled, err := m.parse(patterns)
	if err != nil {
		return nil, err
	}
	m.reuse = w.planReuse(options.Earlier, settled)
	graph := m.analyze(settled)
	if m.reuse != nil && !m.reuse.complete(graph) {
		m.reuse = nil
		graph = m.analyze(settled)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(graph.Errors) > 0 && !options.KeepGoing {
		return nil, graph.Errors[0]
	}
	graph.noteSkipped()
	graph.noteUnusedParts()
	return graph, nil
}

// analyze gives the graph of the matches, but for those of the packages that m.reuse keeps.
func (m matcher) analyze(patterns []pattern) *Graph {
	matches := m.find(patterns)
	analyzer := analysis.New(m.ctx, m.loader)
	nodes := make([]*analysis.Node, len(matches))
	forEach(m.ctx, m.jobs, len(matches), func(i int) {
		if found := &matches[i]; found.err == nil {
			nodes[i], found.err = analyzer.Analyze(found.pkg, found.label.Name)
			if dialect.AsBazelOnly(found.err) != nil {
				found.err = found.locate(found.err)
			}
		}
	})
	uses, printed := m.loader.Uses(), m.loader.Printed()
	graph := &Graph{
		Notices: printed, printed: len(printed) > 0, patterns: describePatterns(patterns),
		uses: func() map[loading.Unit][]loading.Unit { return uses },
	}
	if m.ctx.Err() == nil {
		graph.addTargets(matches, nodes)
		graph.addFailures(matches)
	}
	return graph
}

// addTargets adds the analysed targets and their actions, and fails those whose outputs clash.
func (g *Graph) addTargets(matches []match, nodes []*analysis.Node) {
	needed := make([][]*analysis.File, len(nodes))
	all := newSchedule(nil)
	for i, node := range nodes {
		if node != nil {
			needed[i] = node.Outputs()
			_ = all.add(needed[i], node.Validations())
		}
	}
	g.Actions = all.flatten()
	if clashes := findClashes(g.Actions); len(clashes) > 0 {
		all = newSchedule(all.explain(clashes))
		for i, node := range nodes {
			if node != nil {
				matches[i].err = all.add(needed[i], node.Validations())
			}
		}
		g.Actions = all.flatten()
	}
	for i, m := range matches {
		if m.err != nil {
			continue
		}
		target := Analyzed{Label: m.label.String(), Files: paths(needed[i]), Named: m.named, validations: paths(nodes[i].Validations())}
		// An alias has the node of another target.
		target.isPart = nodes[i].IsPart && nodes[i].Label == m.label
		if len(target.Files) > 0 {
			target.parts = nodes[i].Parts()
		}
		if declared := m.pkg.Declared(m.label.Name); declared != nil && declared.Rule != nil {
			target.Test = declared.Rule.Test
		}
		g.Targets = append(g.Targets, target)
	}
}

func paths(files []*analysis.File) []string {
	list := slices.Grow([]string(nil), len(files))
	for _, file := range files {
		list = append(list, file.Path)
	}
	return list
}

func (g *Graph) addFailures(matches []match) {
	seen := map[string]bool{}
	for _, m := range matches {
		if m.err == nil {
			continue
		}
		problem := Problem{Label: m.label.String(), Message: m.err.Error()}
		if m.label.Name == "" {
			problem.Label = "//" + m.label.Package + ":all"
		}
		switch {
		case m.named || dialect.AsBazelOnly(m.err) == nil:
			if g.Failed = append(g.Failed, problem); !seen[problem.Message] {
				seen[problem.Message], g.Errors = true, append(g.Errors, m.err)
			}
			continue
		case m.pkg == nil:
			problem.Message = fmt.Sprintf("the package //%s: %v", m.label.Package, m.err)
		default:
			problem.foreign = m.pkg.Declared(m.label.Name).Foreign != ""
		}
		g.Skipped = append(g.Skipped, problem)
	}
}

func (g *Graph) noteSkipped() {
	var foreign []string
	for _, skipped := range g.Skipped {
		if skipped.foreign {
			foreign = append(foreign, skipped.Label)
		} else {
			g.Notices = append(g.Notices, "skipped "+skipped.Message)
		}
	}
	// A large repository has thousands of these, and none is news to its owner.
	switch len(foreign) {
	case 0:
	case 1:
		g.Notices = append(g.Notices, fmt.Sprintf("skipped %s, a target of another rule; build this with Bazel", foreign[0]))
	default:
		g.Notices = append(g.Notices, fmt.Sprintf("skipped %s and %d more of other rules; build these with Bazel", foreign[0], len(foreign)-1))
	}
}

// noteUnusedParts names the targets that no action checks, such as a task that no environment lists.
func (g *Graph) noteUnusedParts() {
	if len(g.Errors) > 0 {
		return // The target that uses one may be among the failed.
	}
	used := make(map[string]bool, len(g.Targets))
	for _, target := range g.Targets {
		for _, part := range target.parts {
			used[part] = true
		}
	}
	for _, target := range g.Targets {
		if target.isPart && !used[target.Label] {
			g.Notices = append(g.Notices, target.Label+" makes nothing by itself and no target of this build uses it, so it was not checked")
		}
	}
}
