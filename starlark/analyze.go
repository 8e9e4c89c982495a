package starlark

import (
	"context"
	"fmt"

	"github.com/agentpack/rules_agentpack/starlark/internal/analysis"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
)

// Options steers Analyze.
type Options struct {
	Jobs      int  // at most this many files or targets at once; 0 is one for each processor
	KeepGoing bool // collect errors in the Graph, and leave out only the targets that they concern
}

// Graph is the work that some targets need. Its paths have slashes and start at
// the root; an output is agentpack-bin/<package>/<name>.
type Graph struct {
	Actions []Action   // dependencies first, in the same order on every run
	Targets []Analyzed // sorted by package and name
	Notices []string   // what was skipped, and what print was given
	Errors  []error    // only with KeepGoing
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
}

// Analyze works out the actions for the targets that match. One that needs Bazel
// is an error when it is named, and a notice when a wildcard matched it.
func (w *Workspace) Analyze(ctx context.Context, patterns []string, options Options) (*Graph, error) {
	matches, err := w.match(ctx, patterns, options.Jobs, false)
	if err != nil {
		return nil, err
	}
	analyzer := analysis.New(ctx, w.loader)
	nodes := make([]*analysis.Node, len(matches))
	forEach(ctx, options.Jobs, len(matches), func(i int) {
		if m := &matches[i]; m.err == nil {
			nodes[i], m.err = analyzer.Analyze(m.pkg, m.label.Name)
			if dialect.AsBazelOnly(m.err) != nil {
				m.err = m.locate(m.err)
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	graph := &Graph{Notices: w.loader.Printed()}
	graph.addTargets(matches, nodes)
	graph.addFailures(matches)
	if len(graph.Errors) > 0 && !options.KeepGoing {
		return nil, graph.Errors[0]
	}
	return graph, nil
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
	if clashes := findClashes(all.actions); len(clashes) > 0 {
		all = newSchedule(clashes)
		for i, node := range nodes {
			if node != nil {
				matches[i].err = all.add(needed[i], node.Validations())
			}
		}
	}
	for i, m := range matches {
		if m.err == nil {
			g.Targets = append(g.Targets, Analyzed{Label: m.label.String(), Files: paths(needed[i])})
		}
	}
	g.Actions = make([]Action, len(all.actions))
	for i, a := range all.actions {
		g.Actions[i] = Action{a.Owner.Label.String(), a.Mnemonic, a.Progress, a.Args, paths(a.Inputs), paths(a.Outputs)}
	}
}

func paths(files []*analysis.File) []string {
	list := make([]string, len(files))
	for i, file := range files {
		list[i] = file.Path
	}
	return list
}

// addFailures adds each error once, however many targets it stopped.
func (g *Graph) addFailures(matches []match) {
	seen := map[string]bool{}
	var foreign []match
	for _, m := range matches {
		switch {
		case m.err == nil:
		case m.named || dialect.AsBazelOnly(m.err) == nil:
			if message := m.err.Error(); !seen[message] {
				seen[message] = true
				g.Errors = append(g.Errors, m.err)
			}
		case m.pkg == nil:
			g.Notices = append(g.Notices, fmt.Sprintf("skipped the package //%s: %v", m.label.Package, m.err))
		case m.pkg.Declared(m.label.Name).Foreign != "":
			foreign = append(foreign, m)
		default:
			g.Notices = append(g.Notices, fmt.Sprintf("skipped %v", m.err))
		}
	}
	// A large repository has thousands of these, and none is news to its owner.
	switch len(foreign) {
	case 0:
	case 1:
		g.Notices = append(g.Notices, fmt.Sprintf("skipped %s, a target of another rule; build this with Bazel", foreign[0].label))
	default:
		g.Notices = append(g.Notices, fmt.Sprintf("skipped %s and %d more of other rules; build these with Bazel", foreign[0].label, len(foreign)-1))
	}
}
