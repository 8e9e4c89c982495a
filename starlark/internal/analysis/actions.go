package analysis

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

// Action is a run of the engine.
type Action struct {
	Owner              *loading.Target
	Mnemonic, Progress string
	Args               []string // the lines of its param file
	Inputs, Outputs    []*File
}

// actionFactory is ctx.actions.
type actionFactory struct{ *ruleContext }

var actionMethods = map[string]*starlark.Builtin{
	"args":              starlark.NewBuiltin("args", makeArgs),
	"declare_directory": starlark.NewBuiltin("declare_directory", declare),
	"declare_file":      starlark.NewBuiltin("declare_file", declare),
	"run":               starlark.NewBuiltin("run", run),
	"symlink":           starlark.NewBuiltin("symlink", symlink),
	"write":             starlark.NewBuiltin("write", write),
}

func (f actionFactory) Type() string        { return "actions" }
func (f actionFactory) AttrNames() []string { return methodNames(actionMethods) }

func (f actionFactory) Attr(name string) (starlark.Value, error) { return bind(actionMethods, name, f) }

func methodNames(methods map[string]*starlark.Builtin) []string {
	return slices.Sorted(maps.Keys(methods))
}

func bind(methods map[string]*starlark.Builtin, name string, receiver starlark.Value) (starlark.Value, error) {
	if method, ok := methods[name]; ok {
		return method.BindReceiver(receiver), nil
	}
	return nil, nil
}

func declare(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	c := b.Receiver().(actionFactory)
	var name string
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &name); err != nil {
		return nil, err
	}
	if err := label.CheckName(name); err != nil || name == "." {
		return nil, fmt.Errorf("%q cannot be the name of an output", name)
	}
	path := loading.OutputFolder + "/" + label.Label{Package: c.target.Label.Package, Name: name}.Path()
	if slices.ContainsFunc(c.declared, func(file *File) bool { return file.Path == path }) {
		return nil, fmt.Errorf("two outputs would be called %s; rename the target", name)
	}
	file := &File{Path: path, owner: c.target.Label, isOutput: true, isFolder: b.Name() == "declare_directory"}
	c.declared = append(c.declared, file)
	return file, nil
}

func run(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	c := b.Receiver().(actionFactory)
	action := &Action{Owner: c.target}
	var outputs, inputs, arguments, unused starlark.Value
	var executable *File
	err := starlark.UnpackArgs(b.Name(), args, kwargs, "outputs", &outputs, "executable", &executable, "inputs?", &inputs,
		"arguments?", &arguments, "mnemonic??", &action.Mnemonic, "progress_message??", &action.Progress,
		"toolchain?", &unused, "execution_requirements?", &unused, "use_default_shell_env?", &unused)
	if err != nil {
		return nil, err
	}
	if !executable.IsEngine {
		return nil, dialect.NeedsBazel("%s runs %s", c.target.Label, executable.Path)
	}
	action.Progress = strings.ReplaceAll(action.Progress, "%{label}", c.target.Label.String())
	if action.Inputs, err = fileList(inputs); err != nil {
		return nil, fmt.Errorf("run: inputs: %w", err)
	}
	for _, input := range action.Inputs {
		if input.IsEngine {
			return nil, dialect.NeedsBazel("%s takes in the runnable target %s", c.target.Label, input.owner)
		}
		if input.isMarker {
			return nil, dialect.NeedsBazel("%s takes in the marker %s", c.target.Label, input.Path)
		}
	}
	if action.Outputs, err = fileList(outputs); err != nil {
		return nil, fmt.Errorf("run: outputs: %w", err)
	}
	for _, output := range action.Outputs {
		if !slices.Contains(c.declared, output) || output.Action != nil {
			return nil, fmt.Errorf("run: %s is not a new output of this target", output.Path)
		}
		output.Action = action
	}
	words, err := elements(arguments)
	for _, word := range words {
		if list, ok := word.(*argList); ok {
			action.Args = append(action.Args, list.lines...)
		}
	}
	c.actions = append(c.actions, action)
	return starlark.None, err
}

func symlink(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var output, target *File
	var unused starlark.Value
	err := starlark.UnpackArgs(b.Name(), args, kwargs, "output", &output, "target_file", &target, "is_executable?", &unused, "progress_message?", &unused)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(b.Receiver().(actionFactory).declared, output) {
		return nil, errors.New("symlink: the output is not one of this target")
	}
	if !target.IsEngine {
		return nil, dialect.NeedsBazel("%s links to %s", output.owner, target.Path)
	}
	output.IsEngine = true
	return starlark.None, nil
}

// write declares an empty marker. Rules only look at its name, so it is never created.
func write(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var output *File
	var content string
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "output", &output, "content", &content); err != nil {
		return nil, err
	}
	if content != "" {
		return nil, dialect.NeedsBazel("%s writes %s", output.owner, output.Path)
	}
	output.isMarker = true
	return starlark.None, nil
}
