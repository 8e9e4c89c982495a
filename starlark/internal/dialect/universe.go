package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// Printer is a client that shows what print is given.
type Printer interface {
	Print(position, message string)
}

// Universe returns the built-ins that every file has. They hide go.starlark.net's own.
func Universe() starlark.StringDict {
	names := starlark.StringDict{
		"fail":    starlark.NewBuiltin("fail", fail),
		"print":   starlark.NewBuiltin("print", printMessage),
		"getattr": starlark.NewBuiltin("getattr", getattr),
		"hasattr": Pure("hasattr", hasattr),
		"str":     Pure("str", textWith(Str)),
		"repr":    Pure("repr", textWith(repr)),
		"json":    jsonModule(),
	}
	for _, name := range strings.Fields("abs all any bool dict enumerate float hash int len list max min range reversed sorted tuple type zip") {
		names[name] = Pure(name, standard)
	}
	for _, name := range []string{"dir", "set"} {
		names[name] = Pure(name, func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
			return nil, NeedsBazel("%s() is used", name)
		})
	}
	addOperators(names)
	return names
}

// standard calls go.starlark.net's function of the same name, where Bazel's would agree.
func standard(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	name := b.Name()
	for _, arg := range args {
		if u := unknownLength(arg); u != nil && (name != "type" || AsUnknown(arg) != nil) {
			return nil, u.Err()
		}
		if name != "len" && name != "type" && name != "bool" {
			if err := charge(thread, size(arg)); err != nil {
				return nil, err
			}
		}
	}
	switch name {
	case "enumerate":
		args, kwargs = positional(args, kwargs, "list", "start")
	case "sorted", "min", "max":
		kwargs = slices.DeleteFunc(slices.Clone(kwargs), func(pair starlark.Tuple) bool {
			return pair[0] == starlark.String("key") && pair[1] == starlark.None
		})
		if name == "sorted" && len(args) == 2 && args[1] == starlark.None {
			args = args[:1]
		}
	}
	if len(args) > 0 {
		if err := checkStandard(name, args); err != nil {
			return nil, err
		}
	} else if len(kwargs) > 0 && name != "dict" {
		return nil, fmt.Errorf("%s takes its first argument without a name", name)
	}
	return starlark.Universe[name].(*starlark.Builtin).CallInternal(thread, args, kwargs)
}

func checkStandard(name string, args starlark.Tuple) error {
	text, isText := args[0].(starlark.String)
	switch name {
	case "hash":
		if !isASCII(string(text)) {
			return NeedsBazel("hash is given text that is not ASCII")
		}
	case "float":
		if isText && strings.Trim(string(text), "0123456789+-.eE") != "" {
			return NeedsBazel("float is given %s", text)
		}
	case "range":
		for _, arg := range args {
			if _, err := starlark.AsInt32(arg); err != nil {
				return fmt.Errorf("range: %w", err)
			}
		}
	case "type":
		if kind := args[0].Type(); kind == "module" || kind == "attr" || kind == "builtin_function_or_method" {
			return NeedsBazel("type is given something built in")
		}
	}
	return nil
}

// positional moves the named arguments that Bazel takes, and go.starlark.net does not, to their places.
func positional(args starlark.Tuple, kwargs []starlark.Tuple, names ...string) (starlark.Tuple, []starlark.Tuple) {
	for len(kwargs) > 0 && len(args) < len(names) {
		at := slices.IndexFunc(kwargs, func(pair starlark.Tuple) bool { return pair[0] == starlark.String(names[len(args)]) })
		if at < 0 {
			break
		}
		args = append(slices.Clip(args), kwargs[at][1])
		kwargs = slices.Delete(slices.Clone(kwargs), at, at+1)
	}
	return args, kwargs
}

func textWith(format func(starlark.Value) (string, error)) Func {
	return func(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var v starlark.Value
		if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &v); err != nil {
			return nil, err
		}
		text, err := format(v)
		if err != nil {
			return nil, err
		}
		return starlark.String(text), charge(thread, len(text))
	}
}

// message joins the arguments of print or fail, which reach no output.
func message(args starlark.Tuple, separator string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = describe(arg)
	}
	return strings.Join(words, separator)
}

func describe(v starlark.Value) (text string) {
	defer func() {
		if recovered(recover()) != nil {
			text = "<known only to Bazel>"
		}
	}()
	text, err := Str(v)
	if AsBazelOnly(err) != nil {
		return v.String()
	}
	return text
}

func fail(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var first starlark.Value
	attribute, separator := "", " "
	if err := starlark.UnpackArgs(b.Name(), nil, kwargs, "msg??", &first, "attr??", &attribute, "sep?", &separator); err != nil {
		return nil, err
	}
	if first != nil {
		args = append(starlark.Tuple{first}, args...)
	}
	if attribute != "" {
		return nil, fmt.Errorf("attribute %s: %s", attribute, message(args, separator))
	}
	return nil, errors.New(message(args, separator))
}

func printMessage(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	separator := " "
	if err := starlark.UnpackArgs(b.Name(), nil, kwargs, "sep?", &separator); err != nil {
		return nil, err
	}
	text := message(args, separator)
	if client, ok := ClientOf(thread).(Printer); ok {
		client.Print(CallerPosition(thread), text)
	}
	// What is printed is kept until the end of the build.
	return starlark.None, charge(thread, len(text)+1000*bytesPerStep)
}
