// Package label parses and checks Bazel labels.
package label

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// RulesRepo is the repository of the embedded rules, whatever a workspace calls it.
const RulesRepo = "rules_agentpack+"

// Label names a target. Repo is empty in the user's own repository.
type Label struct{ Repo, Package, Name string }

func (l Label) String() string {
	if l.Repo == "" {
		return "//" + l.Package + ":" + l.Name
	}
	return "@" + strings.TrimSuffix(l.Repo, "+") + "//" + l.Package + ":" + l.Name
}

// Path is where a file of this name lies in its repository.
func (l Label) Path() string {
	switch {
	case l.Package == "":
		return l.Name
	case l.Name == ".":
		return l.Package
	}
	return l.Package + "/" + l.Name
}

// Compare orders labels by package, then by name.
func Compare(a, b Label) int {
	return cmp.Or(strings.Compare(a.Repo, b.Repo), strings.Compare(a.Package, b.Package), strings.Compare(a.Name, b.Name))
}

// Scope is the place where a label is written.
type Scope struct {
	Repo, Package string
	Repos         map[string]string // name after "@" to Label.Repo; any other name stands for itself
}

// Parse reads an absolute or relative label.
func (s Scope) Parse(text string) (Label, error) {
	l, err := s.parse(text)
	if err != nil {
		return Label{}, fmt.Errorf("invalid label %q: %w", text, err)
	}
	return l, nil
}

func (s Scope) parse(text string) (Label, error) {
	if !strings.HasPrefix(text, "@") && !strings.HasPrefix(text, "//") {
		name := strings.TrimPrefix(text, ":")
		if name == text && strings.Contains(name, ":") {
			return Label{}, errors.New(`a name cannot hold ":", and a label of another package starts with "//"`)
		}
		if name == text && (name == "..." || strings.HasSuffix(name, "/...")) {
			return Label{}, errors.New(`"..." is for the command line`)
		}
		return Label{s.Repo, s.Package, name}, CheckName(name)
	}
	repo, rest, hasPackage := strings.Cut(text, "//")
	l := Label{Repo: s.Repo}
	if repo != "" {
		var err error
		if l.Repo, err = s.Repository(repo); err != nil {
			return l, err
		}
	}
	if !hasPackage {
		l.Name = strings.TrimLeft(repo, "@")
		return l, CheckName(l.Name)
	}
	var named bool
	if l.Package, l.Name, named = strings.Cut(rest, ":"); !named {
		l.Name = l.Package[strings.LastIndexByte(l.Package, '/')+1:]
	}
	return l, cmp.Or(CheckPackage(l.Package), CheckName(l.Name))
}

// Repository resolves "@name" or "@@name".
func (s Scope) Repository(text string) (string, error) {
	name := strings.TrimPrefix(text[1:], "@")
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+~") != "" {
		return "", fmt.Errorf(`%q is no repository name; write a file that starts with "@" as ":%s"`, name, text)
	}
	if repo, ok := s.Repos[name]; ok && !strings.HasPrefix(text, "@@") {
		return repo, nil
	}
	return name, nil
}

// CheckName reports why a target cannot have this name.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is empty")
	}
	if name == "." {
		return nil
	}
	return checkSegments("name", name, func(segment string) bool { return segment == "." || segment == ".." })
}

// CheckPackage reports why a package cannot have this name.
func CheckPackage(name string) error {
	if name == "" {
		return nil
	}
	return checkSegments("package", name, func(segment string) bool { return strings.Trim(segment, ".") == "" })
}

func checkSegments(what, path string, reserved func(string) bool) error {
	for i := range len(path) {
		if c := path[i]; c < ' ' || c == 0x7f || c == ':' || c == '\\' {
			return fmt.Errorf("a %s cannot hold %q", what, string(c))
		}
	}
	for segment := range strings.SplitSeq(path, "/") {
		if segment == "" {
			return fmt.Errorf(`a %s cannot start or end with "/", or hold "//"`, what)
		}
		if reserved(segment) {
			return fmt.Errorf("a %s cannot have the part %q", what, segment)
		}
	}
	return nil
}

// Within reports whether pkg is parent or lies below it.
func Within(pkg, parent string) bool {
	return parent == "" || pkg == parent || strings.HasPrefix(pkg, parent) && pkg[len(parent)] == '/'
}
