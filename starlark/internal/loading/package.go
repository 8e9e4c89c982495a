package loading

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/internal/spell"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// Package is a BUILD file that has been run.
type Package struct {
	Name      string
	BuildFile string // from the root
	Folder    *folder.Folder
	Targets   []*Target // as declared

	targets     map[string]*Target
	defaults    packageDefaults
	hasDefaults bool
	unnamedCall *dialect.Unknown // foreign code that may have declared anything
	mentioned   func() map[string]bool
}

// Target is a rule's target, a foreign one, a package group, or an exported file.
type Target struct {
	Package  *Package
	Label    label.Label
	Position string

	Rule       *Rule
	Foreign    string // the kind of a foreign target
	IsOutput   bool   // it is a file that a foreign target makes
	NeedsBazel error  // set for every foreign target, and for one of ours with an unknown attribute
	Manual     bool

	given      []value.Given // by Rule.Index; nil stands for the default
	visibility *value.Labels // nil stands for the package's default
	group      *packageGroup
	guessed    bool // a foreign macro was given this name, and need not have declared it
}

// IsFile reports whether the target is a source file that exports_files names.
func (t *Target) IsFile() bool { return t.Rule == nil && t.Foreign == "" && t.group == nil }

// Kind is the name of the target's rule, or what it is instead.
func (t *Target) Kind() string {
	switch {
	case t.Rule != nil:
		return t.Rule.Kind
	case t.IsOutput:
		return "generated file"
	case t.Foreign != "":
		return t.Foreign
	case t.group != nil:
		return "package_group"
	}
	return SourceFile
}

// SourceFile is the Kind of a source file.
const SourceFile = "source file"

// Value is the value of the rule's attribute with this index.
func (t *Target) Value(index int) value.Given {
	if given := t.given[index]; given != nil {
		return given
	}
	return t.Rule.Attributes[index].Default
}

// TestOnly reports whether only tests may depend on the target.
func (t *Target) TestOnly() bool {
	if t.Rule == nil {
		return false
	}
	if given := t.given[t.Rule.index["testonly"]]; given != nil {
		return given == starlark.True
	}
	return t.Rule.Test || t.Package.defaults.testOnly
}

func (l *Loader) loadPackage(ctx context.Context, name string) (*Package, error) {
	dir, err := l.PackageFolder(name)
	if err != nil {
		return nil, &MissingError{err}
	}
	l.uses.add(Unit(name))
	p := &Package{Name: name, BuildFile: dir.Join(dir.BuildFile()), Folder: dir, targets: map[string]*Target{}, defaults: l.defaults}
	if err := label.CheckPackage(name); err != nil {
		return nil, fmt.Errorf("%s: %w; rename the folder, or list it in .bazelignore", p.BuildFile, err)
	}
	p.mentioned = sync.OnceValue(p.findMentioned)
	source, err := dir.Read(dir.BuildFile())
	if err != nil {
		return nil, err
	}
	program, err := dialect.Compile(p.BuildFile, source, dialect.Build, l.buildNames)
	if err != nil {
		return nil, err
	}
	e := &evaluation{loader: l, ctx: ctx, file: p.BuildFile, pkg: p}
	if _, err := e.run(program, l.buildNames, l.Scope(name), nil); err != nil {
		return nil, err
	}
	return p, nil
}

// MissingError is a label that names nothing. Unlike other errors it has no
// position, since the fault lies with whoever wrote the label.
type MissingError struct{ error }

func (p *Package) add(t *Target) error {
	if err := label.CheckName(t.Label.Name); err != nil {
		return fmt.Errorf("invalid target name %q: %w", t.Label.Name, err)
	}
	if crossed := p.subpackageOf(t.Label.Name); crossed != nil && !t.guessed {
		return crossingError(t.Label, crossed.Path)
	}
	if t.Label.Name == p.Folder.BuildFile() && !t.IsFile() && !t.guessed {
		return fmt.Errorf("%s is the name of the BUILD file; rename the target", t.Label)
	}
	if earlier := p.targets[t.Label.Name]; earlier != nil {
		if !earlier.guessed && !earlier.IsOutput {
			return fmt.Errorf("%s is declared twice, first at %s; rename one", t.Label, earlier.Position)
		}
		p.Targets = slices.DeleteFunc(p.Targets, func(other *Target) bool { return other == earlier })
	}
	p.targets[t.Label.Name] = t
	p.Targets = append(p.Targets, t)
	return nil
}

func (p *Package) subpackageOf(name string) *folder.Folder { return p.Folder.Find(name).Subpackage }

// Declared returns the target of this name, or nil.
func (p *Package) Declared(name string) *Target { return p.targets[name] }

// CheckSource reports why a name that no target has is not a source file or folder either.
func (p *Package) CheckSource(name string) error {
	l := label.Label{Package: p.Name, Name: name}
	found := p.Folder.Find(name)
	switch {
	case found.Subpackage != nil:
		return &MissingError{crossingError(l, found.Subpackage.Path)}
	case found.Found && label.Within(l.Path(), OutputFolder):
		return &MissingError{fmt.Errorf("%s is an output; name the target that makes it", l)}
	case found.Found && found.Folder != nil:
		if inner := found.Folder.FirstPackage(); inner != nil {
			return &MissingError{fmt.Errorf("the folder %s holds the package //%s; list its files with glob, or rename %s", l, inner.Path, inner.Join(inner.BuildFile()))}
		}
		return nil
	case found.Found:
		return nil
	}
	if _, err := found.Parent.Entries(); err != nil {
		return &MissingError{fmt.Errorf("cannot look for %s: %w", l, err)}
	}
	if err := p.mayDeclare(name); err != nil {
		return err
	}
	hint := spell.Hint(name, p.names())
	if hint == "" {
		hint = spell.Hint(found.Missing, found.Parent.Names())
	}
	if strings.Contains(name, "*") {
		hint = fmt.Sprintf("; a pattern needs glob([%q])", name)
	}
	return &MissingError{fmt.Errorf("there is no target or file %s%s", l, hint)}
}

func (p *Package) names() iter.Seq[string] { return maps.Keys(p.targets) }

// CheckMentioned reports why a source file that is not exported is no target
// for those outside the package: Bazel knows only the files that a rule names.
func (p *Package) CheckMentioned(name string) error {
	if name == p.Folder.BuildFile() || p.mentioned()[name] {
		return nil
	}
	l := label.Label{Package: p.Name, Name: name}
	if p.unnamedCall != nil || slices.ContainsFunc(p.Targets, func(t *Target) bool { return t.NeedsBazel != nil }) {
		return dialect.NeedsBazel("%s is not in exports_files, but a foreign rule may name it", l)
	}
	return &MissingError{fmt.Errorf("%s is not a target; add exports_files([%q]) to %s", l, name, p.BuildFile)}
}

func (p *Package) findMentioned() map[string]bool {
	names := map[string]bool{}
	for _, t := range p.Targets {
		for i, given := range t.given {
			if labels, ok := given.(*value.Labels); ok && !t.Rule.Attributes[i].Common {
				for _, l := range labels.List {
					if l.Repo == "" && l.Package == p.Name {
						names[l.Name] = true
					}
				}
			}
		}
	}
	return names
}
