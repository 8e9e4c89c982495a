package starlark

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/internal/spell"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

// match is a target that a pattern matched, or what went wrong in looking for some.
type match struct {
	label label.Label // without a name if err concerns a whole package
	pkg   *loading.Package
	named bool // it was asked for by name, and not through a wildcard
	err   error
}

func (m match) position() string {
	if declared := m.pkg.Declared(m.label.Name); declared != nil {
		return declared.Position
	}
	return m.pkg.BuildFile
}

// locate puts the target's line before an error, and its label unless the error starts with that.
func (m match) locate(err error) error {
	if strings.HasPrefix(err.Error(), m.label.String()+" ") {
		return fmt.Errorf("%s: %w", m.position(), err)
	}
	return fmt.Errorf("%s: %s: %w", m.position(), m.label, err)
}

type matcher struct {
	*Workspace
	ctx        context.Context
	jobs       int
	withManual bool
	reuse      *reuse // If it is set, the packages that it keeps are left out.
}

// match loads the packages that the patterns need, and returns each match once, sorted.
func (w *Workspace) match(ctx context.Context, texts []string, jobs int, withManual bool) ([]match, error) {
	m := matcher{Workspace: w, ctx: ctx, jobs: jobs, withManual: withManual}
	patterns, err := m.parse(texts)
	if err != nil {
		return nil, err
	}
	return m.find(patterns), ctx.Err()
}

// Covers returns a test of whether the patterns take in a label, be there such a target or not.
func (w *Workspace) Covers(ctx context.Context, texts []string) (func(label string) bool, error) {
	patterns, err := matcher{Workspace: w, ctx: ctx}.parse(texts)
	return func(text string) bool {
		l, err := w.loader.Scope("").Parse(text)
		for _, p := range slices.Backward(patterns) {
			if err == nil && p.covers(l) {
				return !p.negated
			}
		}
		return false
	}, err
}

func (m matcher) parse(texts []string) ([]pattern, error) {
	patterns := make([]pattern, len(texts))
	for i, text := range texts {
		var err error
		if patterns[i], err = m.parsePattern(text); err != nil {
			return nil, err
		}
		m.settle(&patterns[i])
	}
	return patterns, nil
}

func (m matcher) find(patterns []pattern) []match {
	var matches []match
	for i, p := range patterns {
		if p.negated {
			matches = slices.DeleteFunc(matches, func(found match) bool { return p.covers(found.label) })
		} else {
			matches = append(matches, m.expand(p, patterns[i+1:])...)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return label.Compare(a.label, b.label) })
	unique := matches[:0]
	for _, found := range matches {
		if last := len(unique) - 1; last >= 0 && unique[last].label == found.label {
			unique[last].named = unique[last].named || found.named
		} else {
			unique = append(unique, found)
		}
	}
	return unique
}

// settle decides what a pattern means where that depends on the workspace.
func (m matcher) settle(p *pattern) {
	switch {
	case p.kind == onePath:
		whole, found := p.label.Package, m.loader.Top.Find(p.label.Package)
		p.kind = oneTarget
		switch {
		case found.Folder != nil && found.Folder.BuildFile() != "":
			p.label.Name = path.Base(whole)
		case found.Subpackage != nil:
			p.label.Package, p.label.Name = found.Subpackage.Path, whole[len(found.Subpackage.Path)+1:]
		case m.loader.Top.BuildFile() != "":
			p.label.Package, p.label.Name = "", whole
		default:
			p.label.Name = path.Base(whole)
		}
	case p.kind == wholePackage && p.label.Repo == "" && strings.Contains(p.text, "//"):
		// A target that is really called "all" wins.
		if pkg, err := m.loader.Package(m.ctx, p.label.Package); err == nil && pkg.Declared(p.label.Name) != nil {
			p.kind = oneTarget
		}
	}
}

func (m matcher) expand(p pattern, later []pattern) []match {
	switch {
	case p.label.Repo != "":
		return []match{{label: p.label, named: true, err: dialect.NeedsBazel("%s is in another repository", p.text)}}
	case p.kind == wholeTree:
		return m.tree(p, later)
	case p.kind == wholePackage:
		return m.wholePackage(p.label.Package)
	case m.reuse.keeps(p.label.Package):
		return nil
	}
	found := match{label: p.label, named: true}
	if found.pkg, found.err = m.loader.Package(m.ctx, p.label.Package); found.err == nil && found.pkg.Declared(p.label.Name) == nil {
		if found.err = found.pkg.CheckSource(p.label.Name); found.err == nil {
			found.err = found.pkg.CheckMentioned(p.label.Name)
		}
	}
	if found.err != nil && !strings.Contains(p.text, ":") {
		found.err = m.withColon(p.label, found.err)
	}
	return []match{found}
}

// withColon says what a pattern without a colon may have meant, if it names no target.
func (m matcher) withColon(l label.Label, err error) error {
	if pkg, loadErr := m.loader.Package(m.ctx, l.Package); loadErr == nil {
		if l.Name == path.Base(l.Package) && pkg.Declared(l.Name) == nil {
			return fmt.Errorf("%w; //%s:all is every target of the package", err, l.Package)
		}
		return err
	}
	parent := label.Label{Package: strings.TrimSuffix(strings.TrimSuffix(l.Package, l.Name), "/"), Name: l.Name}
	if found := m.loader.Top.Find(l.Package); found.Folder == nil || found.Folder.BuildFile() == "" {
		if pkg, loadErr := m.loader.Package(m.ctx, parent.Package); loadErr == nil && pkg.Declared(l.Name) != nil {
			return fmt.Errorf("there is no package //%s (did you mean %s?)", l.Package, parent)
		}
	}
	return err
}

func (m matcher) wholePackage(name string) []match {
	if m.reuse.keeps(name) {
		return nil
	}
	pkg, err := m.loader.Package(m.ctx, name)
	if err != nil {
		return []match{{label: label.Label{Package: name}, err: err}}
	}
	matches := make([]match, 0, len(pkg.Targets))
	for _, t := range pkg.Targets {
		if (t.Rule != nil || t.Foreign != "" && !t.IsOutput) && (m.withManual || !t.Manual) {
			matches = append(matches, match{label: t.Label, pkg: pkg})
		}
	}
	return matches
}

// tree walks the folders below a pattern's, and loads the packages among them.
func (m matcher) tree(p pattern, later []pattern) []match {
	failed := func(pkg string, err error) []match { return []match{{label: label.Label{Package: pkg}, err: err}} }
	start := m.loader.Top.Find(p.label.Package)
	if start.Folder == nil {
		return failed(p.label.Package, fmt.Errorf("%s: there is no such folder%s", p.text, spell.Hint(start.Missing, start.Parent.Names())))
	}
	var mutex sync.Mutex
	var matches []match
	hasPackage := false
	traverse(m.ctx, m.jobs, start.Folder, func(f *folder.Folder, visit func(*folder.Folder)) {
		excluded := slices.ContainsFunc(later, func(q pattern) bool {
			return q.negated && q.kind == wholeTree && q.covers(label.Label{Package: f.Path})
		})
		var found []match
		if !excluded {
			entries, err := f.Entries()
			if _, loops := errors.AsType[*folder.LoopError](err); err != nil && !loops {
				found = failed(f.Path, fmt.Errorf("%w; list the folder in .bazelignore if it holds no packages", err))
			}
			if f.BuildFile() != "" {
				found = m.wholePackage(f.Path)
			}
			for _, entry := range entries {
				if below := entry.Folder; below != nil && !below.Ignored && !below.IsBazelLink() && entry.Name != ".git" && !m.reuse.keepsAllIn(below.Path) {
					visit(below)
				}
			}
		}
		if excluded || found != nil {
			mutex.Lock()
			defer mutex.Unlock()
			hasPackage, matches = true, append(matches, found...)
		}
	})
	if !hasPackage && m.reuse != nil {
		m.reuse.abandoned = m.reuse.abandoned || !m.reuse.keepsAnyIn(p.label.Package)
	} else if !hasPackage {
		return failed(p.label.Package, fmt.Errorf("%s: there is no package here or below; a package is a folder with a BUILD.bazel file", p.text))
	}
	return matches
}
