package loading

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/internal/spell"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// Rule is one of our rules, or a native one that we offer.
type Rule struct {
	value.Base
	Kind           string
	Doc            string
	Implementation *starlark.Function // nil for a native rule
	Attributes     []*value.Attribute
	Provides       []*value.Provider
	Executable     bool
	Test           bool

	index map[string]int
}

// The native rules that we offer.
const (
	Filegroup = "filegroup"
	Alias     = "alias"
)

func newRule(kind string, own ...*value.Attribute) *Rule {
	r := &Rule{Kind: kind, index: map[string]int{}}
	for _, a := range own {
		r.add(a)
	}
	return r
}

func (r *Rule) add(a *value.Attribute) {
	r.index[a.Name] = len(r.Attributes)
	r.Attributes = append(r.Attributes, a)
}

// addCommon adds the attributes that Bazel gives every rule of this sort.
func (r *Rule) addCommon() *Rule {
	add := func(kind value.Type, fixed bool, names string) {
		for name := range strings.FieldsSeq(names) {
			if _, own := r.index[name]; !own {
				a := value.NewAttribute(name, kind)
				a.Common, a.Fixed, a.Mandatory = true, fixed, name == "name"
				r.add(a)
			}
		}
	}
	add(value.String, true, "name deprecation")
	add(value.Bool, true, "testonly")
	add(value.StringList, true, "tags")
	add(value.StringList, false, "features")
	add(value.StringDict, false, "exec_properties")
	add(value.LabelList, true, "visibility compatible_with restricted_to exec_compatible_with applicable_licenses package_metadata")
	add(value.LabelList, false, "target_compatible_with toolchains aspect_hints")
	if r.Executable {
		add(value.StringList, false, "args")
	}
	if r.Test {
		add(value.String, true, "size timeout")
		add(value.Bool, true, "flaky local")
		add(value.Int, false, "shard_count")
	}
	return r
}

func nativeRules() []*Rule {
	dependency := func(name string, kind value.Type) *value.Attribute {
		a := value.NewAttribute(name, kind)
		a.AllowFiles, a.Mandatory = true, kind == value.OneLabel
		return a
	}
	return []*Rule{
		newRule(Filegroup, dependency("srcs", value.LabelList), dependency("data", value.LabelList),
			value.NewAttribute("output_group", value.String), value.NewAttribute("licenses", value.StringList)).addCommon(),
		newRule(Alias, dependency("actual", value.OneLabel)).addCommon(),
	}
}

// defineRule is rule in our own files.
func defineRule(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	r := newRule("")
	attributes := new(starlark.Dict)
	var provides, toolchains starlark.Indexable
	err := starlark.UnpackArgs(b.Name(), args, kwargs, "implementation", &r.Implementation, "attrs?", &attributes, "doc??", &r.Doc,
		"executable?", &r.Executable, "test?", &r.Test, "provides?", &provides, "toolchains?", &toolchains)
	if err != nil {
		return nil, err
	}
	r.Executable = r.Executable || r.Test
	for name, definition := range attributes.Entries() {
		a, ok := definition.(*value.Attribute)
		if !ok {
			return nil, fmt.Errorf("rule: %s is no attribute", name)
		}
		// One definition may serve several rules, under several names.
		named := *a
		named.Name, _ = starlark.AsString(name)
		r.add(&named)
	}
	for _, provided := range value.Elements(provides) {
		if provider, ok := provided.(*value.Provider); ok {
			r.Provides = append(r.Provides, provider)
		}
	}
	return r.addCommon(), nil
}

func (r *Rule) Name() string   { return r.Kind }
func (r *Rule) String() string { return "<rule " + r.Kind + ">" }
func (r *Rule) Type() string   { return "rule" }

// Index is the place of an attribute in Attributes.
func (r *Rule) Index(name string) (int, bool) {
	i, ok := r.index[name]
	return i, ok
}

// CallInternal declares a target.
func (r *Rule) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	e, err := building(thread, r.Kind)
	if err != nil {
		return nil, err
	}
	if len(args) > 0 {
		return nil, fmt.Errorf("%s takes only named arguments, as in %[1]s(name = \"x\")", r.Kind)
	}
	given := argument(kwargs, "name")
	if u := dialect.AsUnknown(given); u != nil {
		return nil, u.Err()
	}
	name, ok := starlark.AsString(given)
	if !ok {
		return nil, fmt.Errorf("%s needs a name, as a string", r.Kind)
	}
	t := &Target{Package: e.pkg, Label: label.Label{Package: e.pkg.Name, Name: name}, Position: dialect.Position(thread), Rule: r}
	if err := t.set(kwargs, e.loader.Scope(e.pkg.Name)); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Label, err)
	}
	return starlark.None, e.pkg.add(t)
}

func (t *Target) set(kwargs []starlark.Tuple, scope label.Scope) error {
	if err := value.CheckRepeats(kwargs); err != nil {
		return err
	}
	r := t.Rule
	t.given = make([]value.Given, len(r.Attributes))
	for _, pair := range kwargs {
		name := string(pair[0].(starlark.String))
		i, ok := r.index[name]
		if !ok || name[0] == '_' {
			return fmt.Errorf("%s has no attribute %q%s", r.Kind, name, spell.Hint(name, maps.Keys(r.index)))
		}
		given, err := r.Attributes[i].Convert(pair[1], scope)
		if only := dialect.AsBazelOnly(err); only != nil {
			t.needBazel("in the %s of %s, %s", name, t.Label, only.Reason)
			t.given[i] = r.Attributes[i].Default
			continue
		}
		if err == nil {
			err = t.accept(r.Attributes[i], given)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		t.given[i] = given
	}
	for i, a := range r.Attributes {
		if a.Mandatory && t.given[i] == nil {
			return fmt.Errorf("%s needs the attribute %q", r.Kind, a.Name)
		}
	}
	return nil
}

func (t *Target) needBazel(format string, args ...any) {
	if t.NeedsBazel == nil {
		t.NeedsBazel = dialect.NeedsBazel(format, args...)
	}
}

// accept checks a value of the right type, and takes note of those that the driver acts on.
func (t *Target) accept(a *value.Attribute, given value.Given) error {
	plain, _ := given.(starlark.Value)
	if plain != nil && len(a.Values) > 0 {
		if allowed, _ := starlark.Tuple(a.Values).Has(plain); !allowed {
			return fmt.Errorf("got %s, want one of %s", plain, starlark.NewList(a.Values))
		}
	}
	labels, _ := given.(*value.Labels)
	if labels != nil {
		if repeated, ok := labels.Repeated(); ok {
			return fmt.Errorf("%s is listed twice; remove one", repeated)
		}
	}
	if given == nil || !a.Common {
		return nil
	}
	switch a.Name {
	case "tags":
		manual, _ := plain.(*starlark.List).Has(starlark.String("manual"))
		t.Manual = manual
	case "visibility":
		t.visibility = labels
	case "size":
		return oneOf(plain, "small", "medium", "large", "enormous")
	case "timeout":
		return oneOf(plain, "short", "moderate", "long", "eternal")
	case "target_compatible_with", "exec_compatible_with", "compatible_with", "restricted_to", "toolchains":
		if len(labels.List) > 0 {
			t.needBazel("%s sets %s", t.Label, a.Name)
		}
	}
	return nil
}

func oneOf(v starlark.Value, allowed ...string) error {
	if text, _ := starlark.AsString(v); !slices.Contains(allowed, text) {
		return fmt.Errorf("got %s, want one of %q", v, allowed)
	}
	return nil
}

// building returns the evaluation of the BUILD file that the thread runs.
func building(thread *starlark.Thread, function string) (*evaluation, error) {
	if e, ok := dialect.ClientOf(thread).(*evaluation); ok && e.pkg != nil {
		return e, nil
	}
	return nil, errors.New(function + " can be called only while a BUILD file runs; call it from a macro")
}
