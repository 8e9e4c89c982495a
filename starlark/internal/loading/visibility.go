package loading

import (
	"context"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

var (
	public  = label.Label{Package: "visibility", Name: "public"}
	private = label.Label{Package: "visibility", Name: "private"}
)

// packageSpec is one entry of a package group, or of the visibility of a .bzl file.
type packageSpec struct {
	repo, pkg                 string
	below, negated, everybody bool
}

type packageGroup struct {
	specs    []packageSpec
	includes []label.Label
}

// packageSpecs never returns nil without an error.
func packageSpecs(list starlark.Value, scope label.Scope) ([]packageSpec, error) {
	texts, err := stringList(list)
	if err != nil {
		return nil, err
	}
	specs := []packageSpec{}
	for _, text := range texts {
		if text == "private" {
			continue
		}
		spec := packageSpec{repo: scope.Repo, everybody: text == "public"}
		if !spec.everybody {
			var rest string
			rest, spec.negated = strings.CutPrefix(text, "-")
			repo, pkg, absolute := strings.Cut(rest, "//")
			if pkg, spec.below = strings.CutSuffix("/"+pkg, "/..."); pkg != "" {
				spec.pkg = pkg[1:]
			}
			if strings.HasPrefix(repo, "@") {
				spec.repo, err = scope.Repository(repo)
			} else if repo != "" {
				absolute = false
			}
			if !absolute || err != nil || label.CheckPackage(spec.pkg) != nil {
				return nil, fmt.Errorf(`%q names no packages; write "//a", "//a/...", "public" or "private"`, text)
			}
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func contains(specs []packageSpec, l label.Label) bool {
	found := false
	for _, spec := range specs {
		if spec.everybody || spec.repo == l.Repo && (spec.pkg == l.Package || spec.below && label.Within(l.Package, spec.pkg)) {
			if spec.negated {
				return false
			}
			found = true
		}
	}
	return found
}

func (e *evaluation) packageGroup(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 0 {
		return nil, fmt.Errorf("package_group takes only named arguments")
	}
	var name string
	var packages, includes starlark.Value
	if err := starlark.UnpackArgs("package_group", nil, kwargs, "name", &name, "packages?", &packages, "includes?", &includes); err != nil {
		return nil, err
	}
	scope := e.loader.Scope(e.pkg.Name)
	t := &Target{Package: e.pkg, Label: label.Label{Package: e.pkg.Name, Name: name}, Position: dialect.Position(thread), group: new(packageGroup)}
	var err error
	if t.group.specs, err = packageSpecs(packages, scope); err != nil {
		return nil, fmt.Errorf("%s: packages: %w", t.Label, err)
	}
	included, err := labelList(includes, scope)
	if err != nil {
		return nil, fmt.Errorf("%s: includes: %w", t.Label, err)
	}
	if included != nil {
		t.group.includes = included.List
	}
	return starlark.None, e.pkg.add(t)
}

// Visible reports whether a package may depend on a target of p. t is nil for a file that is not exported.
// Asked about p itself, it checks that the target's visibility makes sense.
func (l *Loader) Visible(ctx context.Context, p *Package, t *Target, from string) (bool, error) {
	visibility := p.defaults.visibility
	if t != nil && t.visibility != nil {
		visibility = t.visibility
	}
	visible, err := l.grants(ctx, p, visibility, from)
	if visible = visible || from == p.Name; visible && dialect.AsBazelOnly(err) != nil {
		err = nil
	}
	return visible, err
}

// grants may be true along with the error for a group that only Bazel can read.
func (l *Loader) grants(ctx context.Context, owner *Package, visibility *value.Labels, from string) (visible bool, doubt error) {
	if visibility == nil {
		return false, nil
	}
	for _, entry := range visibility.List {
		switch {
		case entry.Package == public.Package && (entry.Name == public.Name || entry.Name == private.Name):
			visible = visible || entry.Name == public.Name
		case entry.Name == "__pkg__":
			visible = visible || entry.Repo == "" && entry.Package == from
		case entry.Name == "__subpackages__":
			visible = visible || entry.Repo == "" && label.Within(from, entry.Package)
		case entry.Package == public.Package && entry.Repo == "":
			return false, &MissingError{fmt.Errorf("there is no %s; write %s or %s", entry, public, private)}
		default:
			member, err := l.inGroup(ctx, owner, entry, from, nil)
			if dialect.AsBazelOnly(err) != nil {
				doubt = err
			} else if err != nil {
				return false, err
			}
			visible = visible || member
		}
	}
	return visible, doubt
}

// inGroup reports whether a package is a member of a group that the package user names.
func (l *Loader) inGroup(ctx context.Context, user *Package, group label.Label, pkg string, chain []label.Label) (bool, error) {
	if group.Repo != "" {
		return false, dialect.NeedsBazel("the package group %s is in another repository", group)
	}
	for i, earlier := range chain {
		if earlier == group {
			return false, &MissingError{fmt.Errorf("the package groups include each other in a cycle: %s", Cycle(chain[i:]))}
		}
	}
	l.NoteUse(user.Name, group.Package)
	p, err := l.Package(ctx, group.Package)
	if err != nil {
		return false, err
	}
	t := p.targets[group.Name]
	switch {
	case t != nil && t.guessed:
		return false, t.NeedsBazel
	case t == nil && p.mayDeclare(group.Name) != nil:
		return false, p.mayDeclare(group.Name)
	case t == nil || t.group == nil:
		return false, &MissingError{fmt.Errorf("%s is no package_group; for a package, write //%s:__pkg__", group, group.Package)}
	}
	member := contains(t.group.specs, label.Label{Package: pkg})
	for _, included := range t.group.includes {
		inner, err := l.inGroup(ctx, p, included, pkg, append(chain, group))
		if err != nil {
			return false, err
		}
		member = member || inner
	}
	return member, nil
}
