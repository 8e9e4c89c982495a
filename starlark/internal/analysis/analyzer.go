// Package analysis runs the implementations of rules, which turn targets into actions.
package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// Analyzer analyses targets. It is safe for concurrent use.
//
// Nobody waits for a target that another goroutine is analysing, which with a
// cycle could be for ever. Both do the work, and both use the first result.
type Analyzer struct {
	ctx     context.Context
	loader  *loading.Loader
	results sync.Map // *loading.Target to *result
	sources sync.Map // *loading.Package to *sources
}

type result struct {
	node *Node
	err  error
}

type sources struct {
	mutex sync.Mutex
	nodes map[string]*Node
}

// New makes an Analyzer that works until ctx ends.
func New(ctx context.Context, loader *loading.Loader) *Analyzer {
	return &Analyzer{ctx: ctx, loader: loader}
}

// Analyze analyses a target of this package, or a source file. A target whose
// dependency failed has that dependency's very error. A *dialect.BazelOnly has no position.
func (a *Analyzer) Analyze(p *loading.Package, name string) (*Node, error) {
	return a.analyze(p, name, nil)
}

// chain is the targets that wait for this one.
func (a *Analyzer) analyze(p *loading.Package, name string, chain []label.Label) (*Node, error) {
	t := p.Declared(name)
	if t == nil || t.IsFile() {
		return a.source(p, name)
	}
	stored, ok := a.results.Load(t)
	if !ok {
		if start := slices.Index(chain, t.Label); start >= 0 {
			return nil, a.cycleError(chain[start:])
		}
		node, err := a.target(t, append(chain, t.Label))
		stored, _ = a.results.LoadOrStore(t, &result{node, err})
	}
	return stored.(*result).node, stored.(*result).err
}

func (a *Analyzer) cycleError(members []label.Label) error {
	first := slices.MinFunc(members, label.Compare)
	p, err := a.loader.Package(a.ctx, first.Package)
	if err != nil {
		return err
	}
	wayOut := "remove one of these dependencies"
	if len(members) == 1 {
		wayOut = "if a file or folder of that name is meant, rename the target, which hides it"
	}
	return fmt.Errorf("%s: %s: the targets depend on each other in a cycle: %s; %s",
		p.Declared(first.Name).Position, first, loading.Cycle(members), wayOut)
}

func (a *Analyzer) source(p *loading.Package, name string) (*Node, error) {
	stored, ok := a.sources.Load(p)
	if !ok {
		stored, _ = a.sources.LoadOrStore(p, &sources{nodes: map[string]*Node{}})
	}
	known := stored.(*sources)
	known.mutex.Lock()
	defer known.mutex.Unlock()
	if node := known.nodes[name]; node != nil {
		return node, nil
	}
	if err := p.CheckSource(name); err != nil {
		return nil, err
	}
	l := label.Label{Package: p.Name, Name: name}
	file := &File{Path: l.Path(), owner: l}
	node := &Node{Label: l, source: file, files: value.NewDepset([]starlark.Value{file})}
	known.nodes[name] = node
	return node, nil
}

func (a *Analyzer) target(t *loading.Target, chain []label.Label) (*Node, error) {
	if t.NeedsBazel != nil {
		return nil, t.NeedsBazel
	}
	if t.Rule == nil {
		return &Node{Label: t.Label, files: value.NewDepset(nil)}, nil
	}
	if _, err := a.loader.Visible(a.ctx, t.Package, t, t.Package.Name); err != nil {
		return nil, blame(t, "visibility", err)
	}
	c := &ruleContext{target: t, dependencies: make([][]*Node, len(t.Rule.Attributes))}
	var needsBazel error
	for i, attribute := range t.Rule.Attributes {
		if attribute.Common {
			continue
		}
		labels, _ := t.Value(i).(*value.Labels)
		if attribute.NonEmpty && isEmpty(t.Value(i)) {
			return nil, blame(t, attribute.Name, refusef("it cannot be empty"))
		}
		if labels == nil || len(labels.List) == 0 {
			continue
		}
		c.dependencies[i] = make([]*Node, len(labels.List))
		for j, l := range labels.List {
			node, err := a.dependency(t, l, chain)
			if err == nil {
				err = checkFit(attribute, l, node)
			}
			// A mistake further on is still worth reporting.
			if only := dialect.AsBazelOnly(err); only != nil && needsBazel == nil {
				needsBazel = err
			} else if only == nil && err != nil {
				return nil, blame(t, attribute.Name, err)
			}
			c.dependencies[i][j] = node
		}
	}
	if needsBazel != nil {
		return nil, needsBazel
	}
	return c.evaluate(a.ctx)
}

func isEmpty(given value.Given) bool {
	if labels, ok := given.(*value.Labels); ok {
		return len(labels.List) == 0
	}
	return !bool(given.(starlark.Value).Truth())
}

// refusal is a fault of the target being analysed, and not of a dependency.
type refusal struct{ error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// blame gives a position to an error that has none yet.
func blame(t *loading.Target, attribute string, err error) error {
	_, missing := errors.AsType[*loading.MissingError](err)
	if _, refused := errors.AsType[refusal](err); missing || refused {
		return fmt.Errorf("%s: %s: %s: %s", t.Position, t.Label, attribute, err.Error())
	}
	return err
}

func (a *Analyzer) dependency(t *loading.Target, l label.Label, chain []label.Label) (*Node, error) {
	if l.Repo != "" {
		return nil, dialect.NeedsBazel("%s is in another repository", l)
	}
	p := t.Package
	if l.Package != p.Name {
		a.loader.NoteUse(p.Name, l.Package)
		var err error
		if p, err = a.loader.Package(a.ctx, l.Package); err != nil {
			return nil, err
		}
	}
	node, err := a.analyze(p, l.Name, chain)
	if err != nil {
		return nil, err
	}
	declared := p.Declared(l.Name)
	if declared != nil && declared.Rule == nil && !declared.IsFile() {
		return nil, refusef("%s is a package_group, which belongs in visibility", l)
	}
	if node.testOnly && !t.TestOnly() && t.Rule.Kind != loading.Alias {
		return nil, refusef("%s is only for tests; set testonly = True here too", l)
	}
	if p == t.Package {
		return node, nil
	}
	if declared == nil {
		if err := p.CheckMentioned(l.Name); err != nil {
			return nil, err
		}
	}
	visible, err := a.loader.Visible(a.ctx, p, declared, t.Package.Name)
	switch {
	case err != nil || visible:
		return node, err
	case declared == nil:
		return nil, refusef("%s is not visible from //%s; add exports_files([%q]) to %s", l, t.Package.Name, l.Name, p.BuildFile)
	}
	return nil, refusef(`%s is not visible from //%s; add "//%[2]s:__pkg__" to its visibility at %s`, l, t.Package.Name, declared.Position)
}

// checkFit reports why an attribute does not take a dependency.
func checkFit(attribute *value.Attribute, l label.Label, node *Node) error {
	provides := func(all []*value.Provider) bool {
		return !slices.ContainsFunc(all, func(p *value.Provider) bool { return node.provider(p) == nil })
	}
	switch {
	case node.source != nil && !attribute.AllowFiles:
		return refusef("%s is a file, but a target%s is wanted", l, wantedProviders(attribute))
	case node.source == nil && attribute.Providers != nil && !slices.ContainsFunc(attribute.Providers, provides):
		return refusef("%s is of the wrong kind: a target%s is wanted", l, wantedProviders(attribute))
	case attribute.Executable && node.source == nil && node.executable == nil:
		return refusef("%s is not executable", l)
	case !attribute.SingleFile && attribute.Extensions == nil:
		return nil
	}
	files, _ := fileList(node.files)
	if attribute.SingleFile && len(files) != 1 {
		return refusef("%s has %d files, but exactly one is wanted", l, len(files))
	}
	fits := func(file *File) bool {
		return file.isFolder || slices.ContainsFunc(attribute.Extensions, func(e string) bool { return strings.HasSuffix(file.Path, e) })
	}
	if attribute.Extensions != nil && !slices.ContainsFunc(files, fits) && (node.source != nil || attribute.Providers == nil) {
		return refusef("%s has no file that ends in %s", l, strings.Join(attribute.Extensions, " or "))
	}
	return nil
}

func wantedProviders(attribute *value.Attribute) string {
	var choices []string
	for _, all := range attribute.Providers {
		var names []string
		for _, p := range all {
			names = append(names, p.Name())
		}
		choices = append(choices, strings.Join(names, " and "))
	}
	if choices == nil {
		return ""
	}
	return " that provides " + strings.Join(choices, " or ")
}
