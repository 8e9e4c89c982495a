package value

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// Select is a select with the default condition alone, or a sum with one in it.
// Any other select is unknown, since we have no configuration.
type Select struct {
	Base
	parts []starlark.Value
}

// MakeSelect is the function select.
func MakeSelect(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var branches *starlark.Dict
	var noMatch string
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "x", &branches, "no_match_error?", &noMatch); err != nil {
		return nil, err
	}
	if branches.Len() == 0 {
		return nil, errors.New("select needs at least one condition")
	}
	var chosen starlark.Value
	for condition, branch := range branches.Entries() {
		if condition != starlark.String("//conditions:default") && condition != (Label{Label: label.Label{Package: "conditions", Name: "default"}}) {
			return nil, dialect.NeedsBazel("a select has the condition %s", condition)
		}
		chosen = branch
	}
	return &Select{parts: []starlark.Value{chosen}}, nil
}

func (s *Select) String() string { return "select(...)" }
func (s *Select) Type() string   { return "select" }

func (s *Select) Freeze() { starlark.Tuple(s.parts).Freeze() }

// CompareSameType gives up, since Bazel compares the conditions too.
func (s *Select) CompareSameType(syntax.Token, starlark.Value, int) (bool, error) {
	return false, dialect.NeedsBazel("selects are compared")
}

func (s *Select) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	if op != syntax.PLUS && op != syntax.PIPE || dialect.AsUnknown(other) != nil {
		return nil, nil
	}
	left, right := s.parts, []starlark.Value{other}
	if other, ok := other.(*Select); ok {
		right = other.parts
	}
	if _, isDict := right[0].(*starlark.Dict); isDict != (op == syntax.PIPE) {
		return nil, nil
	}
	if side == starlark.Right {
		left, right = right, left
	}
	if len(left)+len(right) > 10_000 {
		return nil, dialect.NeedsBazel("over 10000 selects are added")
	}
	return &Select{parts: append(left[:len(left):len(left)], right...)}, nil
}

// resolve is the value that an attribute gets.
func (s *Select) resolve() (starlark.Value, error) {
	sum := s.parts[0]
	for _, part := range s.parts[1:] {
		op := syntax.PLUS
		switch part.(type) {
		case *starlark.Dict:
			op = syntax.PIPE
		case *starlark.List, starlark.String:
		default:
			if dialect.AsUnknown(part) == nil {
				return nil, dialect.NeedsBazel("a %s is added to a select", part.Type())
			}
		}
		var err error
		if sum, err = starlark.Binary(op, sum, part); err != nil {
			return nil, dialect.NeedsBazel("a select is part of a sum of several types")
		}
	}
	if _, nested := sum.(*Select); nested {
		return nil, fmt.Errorf("a select cannot hold another")
	}
	return sum, nil
}
