package loading

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

type nativeFunction func(e *evaluation, thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error)

func (f nativeFunction) body(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	e, err := building(thread, b.Name())
	if err != nil {
		return nil, err
	}
	return f(e, thread, args, kwargs)
}

// nativeFunctions is what a BUILD file has at its top level, and a macro in native.
func nativeFunctions() starlark.StringDict {
	names := starlark.StringDict{}
	text := func(get func(*evaluation) string) nativeFunction {
		return func(e *evaluation, _ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return starlark.String(get(e)), starlark.UnpackPositionalArgs("this function", args, kwargs, 0)
		}
	}
	for name, function := range map[string]nativeFunction{
		"exports_files":   (*evaluation).exportsFiles,
		"licenses":        (*evaluation).licenses,
		"package":         (*evaluation).setDefaults,
		"package_group":   (*evaluation).packageGroup,
		"package_name":    text(func(e *evaluation) string { return e.pkg.Name }),
		"repo_name":       text(func(*evaluation) string { return "" }),
		"repository_name": text(func(*evaluation) string { return "@" }),
	} {
		names[name] = starlark.NewBuiltin(name, function.body)
	}
	names["glob"] = dialect.Pure("glob", nativeFunction((*evaluation).glob).body)
	names["package_relative_label"] = dialect.Pure("package_relative_label", nativeFunction((*evaluation).relativeLabel).body)
	for _, rule := range nativeRules() {
		names[rule.Kind] = rule
	}
	return names
}

// stringList reads a list or tuple of strings. nil and None give none.
func stringList(v starlark.Value) ([]string, error) {
	if v == nil {
		return nil, nil
	}
	given, err := (&value.Attribute{Kind: value.StringList, Fixed: true}).Convert(v, label.Scope{})
	if given == nil || err != nil {
		return nil, err
	}
	list := given.(*starlark.List)
	texts := make([]string, list.Len())
	for i := range texts {
		texts[i] = string(list.Index(i).(starlark.String))
	}
	return texts, nil
}

// labelList reads a list or tuple of labels. nil and None give nil.
func labelList(v starlark.Value, scope label.Scope) (*value.Labels, error) {
	if v == nil {
		return nil, nil
	}
	given, err := (&value.Attribute{Kind: value.LabelList, Fixed: true}).Convert(v, scope)
	labels, _ := given.(*value.Labels)
	return labels, err
}

func (e *evaluation) relativeLabel(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text starlark.Value
	if err := starlark.UnpackArgs("package_relative_label", args, kwargs, "input", &text); err != nil {
		return nil, err
	}
	parsed, err := value.ToLabel(text, e.loader.Scope(e.pkg.Name))
	return value.Label{Label: parsed}, err
}

func (e *evaluation) exportsFiles(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var files, visibility, licenses starlark.Value
	if err := starlark.UnpackArgs("exports_files", args, kwargs, "srcs", &files, "visibility??", &visibility, "licenses??", &licenses); err != nil {
		return nil, err
	}
	names, err := stringList(files)
	if err != nil {
		return nil, fmt.Errorf("exports_files: %w", err)
	}
	visible, err := labelList(visibility, e.loader.Scope(e.pkg.Name))
	if err != nil {
		return nil, fmt.Errorf("exports_files: visibility: %w", err)
	}
	if visible == nil {
		visible = &value.Labels{List: []label.Label{public}}
	}
	position := dialect.Position(thread)
	for _, name := range names {
		if earlier := e.pkg.targets[name]; earlier != nil && earlier.IsFile() {
			if visibility != nil {
				return nil, fmt.Errorf("the visibility of %s is set twice, first at %s; export it once", earlier.Label, earlier.Position)
			}
			earlier.visibility = visible
			continue
		}
		if err := e.pkg.add(&Target{Package: e.pkg, Label: label.Label{Package: e.pkg.Name, Name: name}, Position: position, visibility: visible}); err != nil {
			return nil, err
		}
	}
	return starlark.None, nil
}

func (e *evaluation) licenses(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var list starlark.Value
	return starlark.None, starlark.UnpackArgs("licenses", args, kwargs, "license_strings", &list)
}

// packageDefaults is what package() or repo() sets.
type packageDefaults struct {
	visibility *value.Labels
	testOnly   bool
}

func (e *evaluation) setDefaults(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if e.pkg.hasDefaults {
		return nil, errors.New("package can be called only once in a BUILD file; merge the calls")
	}
	e.pkg.hasDefaults = true
	if len(kwargs) == 0 {
		return nil, errors.New("package needs a named argument, such as default_visibility")
	}
	if argument(kwargs, "default_testonly") != nil && slices.ContainsFunc(e.pkg.Targets, func(t *Target) bool { return t.Rule != nil }) {
		return nil, dialect.NeedsBazel("package sets default_testonly after a target")
	}
	return starlark.None, e.pkg.defaults.set("package", args, kwargs, e.loader.Scope(e.pkg.Name))
}

func (d *packageDefaults) set(function string, args starlark.Tuple, kwargs []starlark.Tuple, scope label.Scope) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes only named arguments", function)
	}
	var visibility, testOnly, environments, unused starlark.Value
	err := starlark.UnpackArgs(function, nil, kwargs, "default_visibility??", &visibility, "default_testonly??", &testOnly,
		"default_compatible_with?", &environments, "default_restricted_to?", &environments,
		"default_deprecation?", &unused, "default_applicable_licenses?", &unused, "default_package_metadata?", &unused,
		"default_hdrs_check?", &unused, "features?", &unused, "licenses?", &unused)
	if err != nil {
		return err
	}
	if environments != nil {
		return dialect.NeedsBazel("%s restricts its targets to environments", function)
	}
	if testOnly != nil {
		given, err := (&value.Attribute{Kind: value.Bool, Fixed: true}).Convert(testOnly, scope)
		if err != nil {
			return fmt.Errorf("%s: default_testonly: %w", function, err)
		}
		d.testOnly = given == starlark.True
	}
	if visibility != nil {
		if d.visibility, err = labelList(visibility, scope); err != nil {
			return fmt.Errorf("%s: default_visibility: %w", function, err)
		}
	}
	return nil
}
