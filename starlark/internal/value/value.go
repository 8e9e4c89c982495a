// Package value holds the values that Bazel adds to Starlark, and the
// definitions of attributes and providers.
package value

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// Base gives a type the methods of a value that is true, unhashable, and has nothing to freeze.
type Base struct{}

func (Base) Freeze()               {}
func (Base) Truth() starlark.Bool  { return true }
func (Base) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable type") }

// Struct is the function struct.
func Struct(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return instantiate(starlarkstruct.Default, args, kwargs)
}

func instantiate(constructor starlark.Value, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) > 0 {
		return nil, fmt.Errorf("%s takes only named arguments", constructor)
	}
	if err := CheckRepeats(kwargs); err != nil {
		return nil, err
	}
	return starlarkstruct.FromKeywords(constructor, kwargs), nil
}

// CheckRepeats refuses an argument that is given both by name and through **.
func CheckRepeats(kwargs []starlark.Tuple) error {
	for i, pair := range kwargs[:min(len(kwargs), 100)] {
		for _, later := range kwargs[i+1:] {
			if pair[0].(starlark.String) == later[0].(starlark.String) {
				return fmt.Errorf("the argument %s is given twice", pair[0])
			}
		}
	}
	return nil
}

// Label is a label as a Starlark value.
type Label struct {
	Base
	label.Label
}

func (l Label) Type() string          { return "Label" }
func (l Label) Hash() (uint32, error) { return starlark.String(l.Path()).Hash() }
func (l Label) AttrNames() []string   { return []string{"name", "package", "repo_name"} }

func (l Label) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	return starlark.Compare(op, starlark.MakeInt(label.Compare(l.Label, other.(Label).Label)), starlark.MakeInt(0))
}

func (l Label) Attr(name string) (starlark.Value, error) {
	switch name {
	case "name":
		return starlark.String(l.Name), nil
	case "package":
		return starlark.String(l.Package), nil
	case "repo_name", "workspace_name", "workspace_root":
		if l.Repo == "" {
			return starlark.String(""), nil
		}
	case "relative", "same_package_label":
		return starlark.NewBuiltin(name, l.relative), nil
	default:
		return nil, nil
	}
	return (&dialect.Unknown{Reason: fmt.Sprintf("the %s of %s is used", name, l.Label)}).Value(), nil
}

func (l Label) relative(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text string
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &text); err != nil {
		return nil, err
	}
	if b.Name() == "same_package_label" {
		text = ":" + text
	}
	parsed, err := label.Scope{Repo: l.Repo, Package: l.Package}.Parse(text)
	return Label{Label: parsed}, err
}

// ToLabel reads a Label, or a string that is written in this scope.
func ToLabel(v starlark.Value, scope label.Scope) (label.Label, error) {
	switch v := v.(type) {
	case Label:
		return v.Label, nil
	case starlark.String:
		return scope.Parse(string(v))
	}
	return label.Label{}, mismatch(v, "a label")
}

func mismatch(v starlark.Value, want string) error {
	if u := dialect.AsUnknown(v); u != nil {
		return u.Err()
	}
	switch v.(type) {
	case starlark.NoneType:
		return fmt.Errorf("got None, want %s", want)
	case starlark.String, starlark.Int, starlark.Bool, starlark.Float:
		return fmt.Errorf("got the %s %.80s, want %s", v.Type(), v, want)
	}
	return fmt.Errorf("got a %s, want %s", v.Type(), want)
}
