package analysis

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// argList is what ctx.actions.args returns. It is expanded at once, into the lines of a param file.
type argList struct {
	value.Base
	lines []string
}

var argMethods = map[string]*starlark.Builtin{
	"add":                   starlark.NewBuiltin("add", addArg),
	"add_all":               starlark.NewBuiltin("add_all", addAllArgs),
	"set_param_file_format": starlark.NewBuiltin("set_param_file_format", setParamFileFormat),
	"use_param_file":        starlark.NewBuiltin("use_param_file", useParamFile),
}

func makeArgs(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
	return &argList{lines: make([]string, 0, 32)}, nil
}

func (a *argList) String() string                           { return strings.Join(a.lines, " ") }
func (a *argList) Type() string                             { return "Args" }
func (a *argList) AttrNames() []string                      { return methodNames(argMethods) }
func (a *argList) Attr(name string) (starlark.Value, error) { return bind(argMethods, name, a) }

// write adds an argument, which the reader of a param file sees as several if it holds a newline.
func (a *argList) write(v starlark.Value, format string) error {
	var text string
	if file, ok := v.(*File); ok {
		text = file.Path
	} else {
		var err error
		if text, err = dialect.Str(v); err != nil {
			return err
		}
	}
	if format != "" {
		before, after, found := strings.Cut(format, "%s")
		if !found || strings.Contains(before, "%") || strings.Contains(after, "%") {
			return fmt.Errorf("the format %q must hold one %%s, and no other %%", format)
		}
		text = before + text + after
	}
	for line := range strings.SplitSeq(text, "\n") {
		a.lines = append(a.lines, line)
	}
	return nil
}

func addArg(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	a := b.Receiver().(*argList)
	var format string
	if len(kwargs) > 0 {
		if err := starlark.UnpackArgs(b.Name(), nil, kwargs, "format??", &format); err != nil {
			return nil, err
		}
	}
	last, err := lastArgument(args)
	if err != nil {
		return nil, err
	}
	if len(args) == 2 {
		if err := a.write(args[0], ""); err != nil {
			return nil, err
		}
	}
	if file, ok := last.(*File); ok && file.isFolder {
		return nil, errors.New("add takes no directory; use add_all")
	}
	return a, a.write(last, format)
}

// lastArgument returns the value of add or add_all, which may follow the name of a flag.
func lastArgument(args starlark.Tuple) (starlark.Value, error) {
	if len(args) != 1 && len(args) != 2 {
		return nil, errors.New("want a value, or a name and a value")
	}
	return args[len(args)-1], nil
}

func addAllArgs(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	a := b.Receiver().(*argList)
	var mapEach starlark.Callable
	var format string
	var beforeEach starlark.Value
	expand := true
	err := starlark.UnpackArgs(b.Name(), nil, kwargs, "map_each??", &mapEach, "expand_directories?", &expand, "format_each??", &format, "before_each??", &beforeEach)
	if err != nil {
		return nil, err
	}
	last, err := lastArgument(args)
	if err != nil {
		return nil, err
	}
	items, err := elements(last)
	if err != nil {
		return nil, fmt.Errorf("add_all: %w", err)
	}
	for _, item := range items {
		if file, ok := item.(*File); ok && file.isFolder && expand {
			return nil, dialect.NeedsBazel("the files of %s are listed", file.Path)
		}
	}
	if mapEach != nil {
		if items, err = mapItems(thread, mapEach, items); err != nil {
			return nil, err
		}
	}
	if len(args) == 2 && len(items) > 0 {
		err = a.write(args[0], "")
	}
	for _, item := range items {
		if beforeEach != nil && err == nil {
			err = a.write(beforeEach, "")
		}
		if err == nil {
			err = a.write(item, format)
		}
	}
	return a, err
}

func mapItems(thread *starlark.Thread, function starlark.Callable, items []starlark.Value) ([]starlark.Value, error) {
	mapped := make([]starlark.Value, 0, 2*len(items))
	for i := range items {
		result, err := starlark.Call(thread, function, items[i:i+1:i+1], nil)
		if err != nil {
			return nil, err
		}
		switch result := result.(type) {
		case starlark.NoneType:
		case starlark.String:
			mapped = append(mapped, result)
		case *starlark.List:
			for j := range result.Len() {
				mapped = append(mapped, result.Index(j))
			}
		default:
			return nil, fmt.Errorf("map_each returns a %s, not a string, a list or None", result.Type())
		}
	}
	return mapped, nil
}

func setParamFileFormat(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if len(args) != 1 || args[0] != starlark.String("multiline") {
		return nil, errors.New(`the only param file format is "multiline"`)
	}
	return b.Receiver(), nil
}

// useParamFile has nothing to do: the engine is handed the lines themselves.
func useParamFile(_ *starlark.Thread, b *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return b.Receiver(), nil
}
