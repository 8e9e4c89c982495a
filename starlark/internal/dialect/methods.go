package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/internal/spell"
)

var methodNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, name := range slices.Concat(starlark.String("").AttrNames(), new(starlark.List).AttrNames(), new(starlark.Dict).AttrNames()) {
		names[name] = true
	}
	return names
})

// isMethodName reports whether a string, list or dict has a method of this name.
func isMethodName(name string) bool { return methodNames()[name] }

// attribute is x.name as in Bazel, or nil.
func attribute(x starlark.Value, name string) starlark.Value {
	holder, ok := x.(starlark.HasAttrs)
	if !ok {
		return nil
	}
	found, err := holder.Attr(name)
	if err != nil || found == nil {
		return nil
	}
	switch x.(type) {
	case starlark.String:
		if strings.HasPrefix(name, "codepoint") || name == "elem_ords" {
			return nil
		}
		return Pure(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			result, err := stringMethod(thread, found.(*starlark.Builtin), args, kwargs)
			if err != nil {
				return nil, err
			}
			return result, charge(thread, size(result))
		})
	case *starlark.List, *starlark.Dict:
		return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return collectionMethod(thread, found.(*starlark.Builtin), args, kwargs)
		})
	}
	return found
}

func getattr(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) != 2 && len(args) != 3 || len(kwargs) > 0 {
		return nil, errors.New("getattr takes a value, a name and perhaps a default, all without keywords")
	}
	x := args[0]
	name, ok := starlark.AsString(args[1])
	if !ok {
		return nil, fmt.Errorf("getattr needs a string as the name, not a %s", args[1].Type())
	}
	if found := attribute(x, name); found != nil {
		return found, nil
	}
	if len(args) == 3 {
		if _, varies := x.(Varying); varies {
			return nil, NeedsBazel("getattr asks whether this version of Bazel has %s", name)
		}
		return args[2], nil
	}
	hint := ""
	if holder, ok := x.(starlark.HasAttrs); ok {
		hint = spell.Hint(name, slices.Values(holder.AttrNames()))
	}
	return nil, fmt.Errorf("%s has no .%s field or method%s", x.Type(), name, hint)
}

// Varying is a value whose fields depend on the version of Bazel.
type Varying interface{ VariesWithBazel() }

func hasattr(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var x starlark.Value
	var name string
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 2, &x, &name); err != nil {
		return nil, err
	}
	if u := AsUnknown(x); u != nil {
		return nil, u.Err()
	}
	if _, varies := x.(Varying); varies || name == "to_json" || name == "to_proto" {
		return nil, NeedsBazel("hasattr asks what this version of Bazel has")
	}
	return starlark.Bool(attribute(x, name) != nil), nil
}

func collectionMethod(thread *starlark.Thread, method *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	receiver, name := method.Receiver(), method.Name()
	u := spoiled(receiver)
	if (name == "extend" || name == "update") && len(args) == 1 && u == nil {
		u = unknownLength(args[0])
		if err := charge(thread, size(args[0])); err != nil {
			return nil, err
		}
	}
	if u != nil {
		// The method is not run, so whatever it would have changed is unknown.
		u.spoil(receiver, 0)
		return u.derived("").Value(), nil
	}
	switch name {
	case "get", "pop", "setdefault":
		args, kwargs = positional(args, kwargs, "", "default")
		// An empty dict does not look at the key here, and does in Bazel.
		if len(args) > 0 {
			if _, err := args[0].Hash(); err != nil {
				return nil, err
			}
		}
	case "keys", "values", "items":
		if err := charge(thread, size(receiver)); err != nil {
			return nil, err
		}
	}
	return method.CallInternal(thread, args, kwargs)
}
