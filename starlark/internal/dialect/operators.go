package dialect

import (
	"cmp"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The functions that adapt puts into a program. No source can spell their names.
const (
	attributeName = "$attribute"
	knownName     = "$known"
	numberName    = "$number"
	operandName   = "$operand"
	spreadName    = "$spread"
)

var operatorNames = map[syntax.Token]string{
	syntax.PLUS: "$+", syntax.STAR: "$*", syntax.PERCENT: "$%", syntax.IN: "$in", syntax.NOT_IN: "$not in",
	syntax.PIPE: "$|", syntax.EQL: "$==", syntax.NEQ: "$!=",
}

func addOperators(names starlark.StringDict) {
	for op, name := range operatorNames {
		names[name] = Pure(op.String(), func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return binary(thread, op, args[0], args[1])
		})
	}
	names[attributeName] = starlark.NewBuiltin("getattr", getattr)
	names[knownName] = starlark.NewBuiltin("", known)
	names[numberName] = starlark.NewBuiltin("", number)
	names[operandName] = starlark.NewBuiltin("", operand)
	names[spreadName] = starlark.NewBuiltin("", spread)
}

func binary(thread *starlark.Thread, op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	if u := cmp.Or(spoiled(x), spoiled(y)); u != nil {
		return nil, u.Err()
	}
	var cost int
	switch op {
	case syntax.EQL, syntax.NEQ:
		result, err := starlark.Compare(op, x, y)
		return starlark.Bool(result), err
	case syntax.PLUS, syntax.PIPE:
		cost = size(x) + size(y)
		if _, ok := x.(Struct); ok {
			return nil, NeedsBazel("structs are added")
		}
	case syntax.STAR:
		cost = productSize(x, y) + productSize(y, x)
	case syntax.PERCENT:
		if format, ok := x.(starlark.String); ok {
			text, err := interpolate(string(format), y)
			if err != nil {
				return nil, err
			}
			return starlark.String(text), charge(thread, len(text))
		}
	case syntax.IN, syntax.NOT_IN:
		switch y.(type) {
		case *starlark.Dict:
			if _, err := x.Hash(); err != nil {
				return nil, err
			}
		case *starlark.List, starlark.Tuple, starlark.String:
			// A search makes nothing, and is quick for its size.
			cost = size(y) / bytesPerStep
		default:
			if _, ok := x.(starlark.Int); !ok && y.Type() == "range" {
				return nil, NeedsBazel("a range is searched for a %s", x.Type())
			}
		}
	}
	if err := charge(thread, cost); err != nil {
		return nil, err
	}
	return starlark.Binary(op, x, y)
}

// productSize is the size of x * count, when count is an integer.
func productSize(x, count starlark.Value) int {
	n, ok := count.(starlark.Int)
	if !ok {
		return 0
	}
	times, small := n.Int64()
	if _, isInt := x.(starlark.Int); isInt && !small {
		// Multiplying takes more than linear time.
		words := n.BigInt().BitLen() / 64
		return words * words
	}
	return size(x) * int(min(max(times, 0), maxValueBytes+1))
}

// known passes on a value whose truth or length is needed.
func known(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if u := unknownLength(args[0]); u != nil {
		return nil, u.Err()
	}
	return args[0], nil
}

// spread passes on what follows * or ** in a call.
func spread(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if err := charge(thread, size(args[0])); err != nil {
		return nil, err
	}
	return known(thread, b, args, nil)
}

func unknownLength(v starlark.Value) *Unknown {
	if u := AsUnknown(v); u != nil {
		return u
	}
	return spoiled(v)
}

// number passes on the right side of `x[i] %= y` and `x[i] *= y`, whose left side cannot be looked at.
func number(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if _, err := starlark.AsInt32(args[0]); err != nil {
		return nil, NeedsBazel("an element is changed with %%= or *=")
	}
	return args[0], nil
}

// operand passes on the right side of += or |=, given the left side if it is a variable.
func operand(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	left, right := args[0], args[1]
	if u := cmp.Or(unknownLength(left), spoiled(right)); u != nil {
		return inPlace{u.Value()}, nil
	}
	cost := size(right)
	switch left.(type) {
	case starlark.String, starlark.Tuple:
		cost += size(left)
	}
	if _, isTuple := right.(starlark.Tuple); isTuple || AsUnknown(right) != nil {
		right = inPlace{right}
	} else if _, iterable := right.(starlark.Iterable); iterable && left.Type() == "list" && right.Type() != "list" {
		right = inPlace{right}
	}
	return right, charge(thread, cost)
}

// inPlace is a right side with which a list is not simply extended, as go.starlark.net would with any iterable.
type inPlace struct{ starlark.Value }

func (p inPlace) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	u := AsUnknown(p.Value)
	if u == nil {
		return starlark.Binary(op, left, p.Value)
	}
	// Other variables may hold the same list.
	u.spoil(left, 0)
	return u.derived("").Value(), nil
}
