package starlark

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// ErrPattern is wrapped by the error for a target pattern that is badly written.
var ErrPattern = errors.New("invalid target pattern")

type patternKind int

const (
	oneTarget    patternKind = iota // //a:b
	onePath                         // a/b, a target of the innermost package on that path
	wholePackage                    // //a:all
	wholeTree                       // //a/...
)

type pattern struct {
	text    string
	kind    patternKind
	label   label.Label // of onePath, the path is in Package
	negated bool
}

func (w *Workspace) parsePattern(text string) (pattern, error) {
	p, err := w.readPattern(text)
	if err != nil {
		return p, fmt.Errorf("%w %q: %w; write //package:name, //package:all or //package/...", ErrPattern, text, err) //nolint:staticcheck // The dots are a pattern.
	}
	return p, nil
}

func (w *Workspace) readPattern(text string) (p pattern, err error) {
	p.text, p.negated = strings.CutPrefix(text, "-")
	rest := p.text
	if strings.HasPrefix(rest, "@") {
		repo, tail, found := strings.Cut(rest, "//")
		if p.label.Repo, err = w.loader.Scope("").Repository(repo); err != nil {
			return p, err
		}
		if rest = "//" + tail; !found {
			rest = "//:" + strings.TrimLeft(repo, "@")
		}
	}
	rest, absolute := strings.CutPrefix(rest, "//")
	pkg, name, named := strings.Cut(rest, ":")
	if rest == "" {
		return p, errors.New("it is empty")
	}
	if !absolute && pkg != "/" {
		// Shells complete a folder with a slash, and Go's patterns start with "./".
		pkg = strings.TrimSuffix(strings.TrimPrefix(pkg, "./"), "/")
	}
	pkg, recursive := strings.CutSuffix(pkg, "/...")
	if pkg == "..." && !recursive {
		pkg, recursive = "", true
	}
	if err := label.CheckPackage(pkg); err != nil {
		return p, err
	}
	if !absolute {
		pkg = path.Join(w.current, pkg)
	}
	wildcard := name == "all" || name == "*" || name == "all-targets"
	p.label.Package, p.label.Name = pkg, name
	switch {
	case recursive && named && !wildcard:
		return p, errors.New(`only ":all" can follow "..."`)
	case recursive:
		p.kind = wholeTree
	case wildcard:
		p.kind = wholePackage
	case named:
		err = label.CheckName(name)
	case absolute:
		p.label.Name = path.Base(pkg)
	default:
		p.kind = onePath
	}
	return p, err
}

// covers reports whether the pattern, once its label is settled, takes in a target.
// A package that failed to load has an empty name.
func (p pattern) covers(l label.Label) bool {
	switch p.kind {
	case wholeTree:
		return p.label.Repo == l.Repo && label.Within(l.Package, p.label.Package)
	case wholePackage:
		return p.label.Repo == l.Repo && l.Package == p.label.Package
	}
	return l == p.label
}

func describePatterns(patterns []pattern) []string {
	descriptions := make([]string, len(patterns))
	for i, p := range patterns {
		descriptions[i] = fmt.Sprint(p.negated, p.kind, p.label)
	}
	return descriptions
}
