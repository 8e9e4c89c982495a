package loading

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// foreignAttrs is attr in the user's files. Only which attributes name outputs matters.
type foreignAttrs struct{ value.Base }

func foreignAttrModule() starlark.Value { return foreignAttrs{} }

func (foreignAttrs) String() string      { return "<attr>" }
func (foreignAttrs) Type() string        { return "attr" }
func (foreignAttrs) AttrNames() []string { return nil }
func (foreignAttrs) VariesWithBazel()    {}

func (foreignAttrs) Attr(name string) (starlark.Value, error) {
	return starlark.NewBuiltin(name, func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		return &value.Attribute{Kind: value.Type(name)}, nil
	}), nil
}

// defineForeignRule is rule in the user's files.
func defineForeignRule(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	position := dialect.CallerPosition(thread)
	rule := &dialect.Unknown{Reason: "its rule is defined at " + position, Position: position, IsRule: true}
	if attributes, ok := argument(kwargs, "attrs").(*starlark.Dict); ok {
		for name, definition := range attributes.Entries() {
			if a, ok := definition.(*value.Attribute); ok && strings.HasPrefix(string(a.Kind), "output") {
				text, _ := starlark.AsString(name)
				rule.OutputAttributes = append(rule.OutputAttributes, text)
			}
		}
	}
	if outputs, ok := argument(kwargs, "outputs").(*starlark.Dict); ok {
		for _, template := range outputs.Entries() {
			text, _ := starlark.AsString(template)
			rule.OutputTemplates = append(rule.OutputTemplates, text)
		}
	}
	return rule.Value(), nil
}

func argument(kwargs []starlark.Tuple, name string) starlark.Value {
	for _, pair := range kwargs {
		if pair[0].(starlark.String) == starlark.String(name) {
			return pair[1]
		}
	}
	return nil
}

// CallForeign notes the targets that a foreign rule or macro declares, as far as its arguments tell.
func (e *evaluation) CallForeign(thread *starlark.Thread, callee *dialect.Unknown, kwargs []starlark.Tuple) error {
	p := e.pkg
	if p == nil {
		return nil
	}
	given := argument(kwargs, "name")
	name, named := starlark.AsString(given)
	if !named {
		if callee.IsRule && dialect.AsUnknown(given) == nil {
			return errors.New("a target needs a name, as a string")
		}
		p.unnamedCall = cmp.Or(p.unnamedCall, callee)
		return nil
	}
	position, kind := dialect.Position(thread), cmp.Or(callee.Name, "rule")
	declare := func(name, what string, isOutput bool) error {
		t := &Target{Package: p, Label: label.Label{Package: p.Name, Name: name}, Position: position, Foreign: kind, IsOutput: isOutput, guessed: !callee.IsRule}
		t.NeedsBazel = dialect.NeedsBazel("%s is %s", t.Label, what)
		tags, _ := stringList(argument(kwargs, "tags"))
		t.Manual = slices.Contains(tags, "manual")
		if t.guessed && (p.targets[name] != nil || label.CheckName(name) != nil) {
			return nil
		}
		return p.add(t)
	}
	if err := declare(name, fmt.Sprintf("not a target of our rules (%s)", callee.Reason), false); err != nil {
		return err
	}
	outputs, complete := foreignOutputs(callee, name, kwargs)
	if !complete {
		p.unnamedCall = cmp.Or(p.unnamedCall, callee)
	}
	for _, output := range outputs {
		// The attribute may be no output after all, so what is amiss with it is not ours to refuse.
		if parsed, err := e.loader.Scope(p.Name).Parse(output); err == nil && p.targets[parsed.Name] == nil {
			_ = declare(parsed.Name, fmt.Sprintf("made by //%s:%s (%s)", p.Name, name, callee.Reason), true)
		}
	}
	return nil
}

// foreignOutputs lists the files that a foreign target makes, which hide sources of the same name.
func foreignOutputs(callee *dialect.Unknown, name string, kwargs []starlark.Tuple) (outputs []string, complete bool) {
	complete = true
	for _, template := range callee.OutputTemplates {
		outputs = append(outputs, strings.ReplaceAll(template, "%{name}", name))
	}
	for _, pair := range kwargs {
		attribute, list := string(pair[0].(starlark.String)), pair[1]
		if !namesOutputs(attribute) && !slices.Contains(callee.OutputAttributes, attribute) {
			continue
		}
		if _, single := list.(starlark.String); single {
			list = starlark.Tuple{list}
		}
		named, err := stringList(list)
		outputs, complete = append(outputs, named...), complete && dialect.AsBazelOnly(err) == nil
	}
	return outputs, complete
}

func namesOutputs(attribute string) bool {
	for word := range strings.SplitSeq(attribute, "_") {
		if word == "out" || word == "outs" || word == "output" || word == "outputs" {
			return true
		}
	}
	return false
}

// mayDeclare explains how foreign code may have declared a target of this name, or returns nil.
// Macros and implicit outputs build their names from the name that they are given.
func (p *Package) mayDeclare(name string) error {
	l := label.Label{Package: p.Name, Name: name}
	for _, t := range p.Targets {
		if t.Foreign != "" && strings.Contains(name, t.Label.Name) {
			return dialect.NeedsBazel("%s is no file, but may be declared by the %s %s", l, t.Foreign, t.Label)
		}
	}
	if p.unnamedCall != nil {
		return dialect.NeedsBazel("%s is no file, but may be declared by code that we cannot run (%s)", l, p.unnamedCall.Reason)
	}
	return nil
}
