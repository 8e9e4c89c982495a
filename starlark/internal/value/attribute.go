package value

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// Type is the type of an attribute, by the name of its function in attr.
type Type string

// The types that rules may use.
const (
	Bool                 Type = "bool"
	Int                  Type = "int"
	IntList              Type = "int_list"
	String               Type = "string"
	StringList           Type = "string_list"
	StringDict           Type = "string_dict"
	StringListDict       Type = "string_list_dict"
	OneLabel             Type = "label"
	LabelList            Type = "label_list"
	LabelKeyedStringDict Type = "label_keyed_string_dict"
)

// Attribute is the definition of an attribute.
type Attribute struct {
	Base
	Name string
	Kind Type
	Doc  string

	Default   Given
	Mandatory bool
	NonEmpty  bool
	Fixed     bool             // it takes no select
	Common    bool             // Bazel adds it to the rule
	Values    []starlark.Value // if any, the only ones allowed

	AllowFiles bool
	SingleFile bool
	Executable bool
	Extensions []string      // if any, a file must end in one
	Providers  [][]*Provider // if any, a rule must have all of one list
}

func (a *Attribute) String() string { return "<attr." + string(a.Kind) + ">" }
func (a *Attribute) Type() string   { return "Attribute" }

// HoldsLabels reports whether the attribute names dependencies.
func (a *Attribute) HoldsLabels() bool {
	return a.Kind == OneLabel || a.Kind == LabelList || a.Kind == LabelKeyedStringDict
}

// NewAttribute defines an attribute whose default is the empty value of its type.
func NewAttribute(name string, kind Type) *Attribute {
	a := &Attribute{Name: name, Kind: kind}
	var empty starlark.Value
	switch kind {
	case Bool:
		empty = starlark.False
	case Int:
		empty = starlark.MakeInt(0)
	case String:
		empty = starlark.String("")
	case IntList, StringList:
		empty = starlark.NewList(nil)
	case StringDict, StringListDict:
		empty = new(starlark.Dict)
	default:
		a.Default = &Labels{}
		return a
	}
	empty.Freeze()
	a.Default = empty
	return a
}

// AttrModule is attr. scope tells where the running file is, for labels in defaults.
func AttrModule(scope func(*starlark.Thread) label.Scope) starlark.Value {
	members := starlark.StringDict{}
	for _, kind := range []Type{Bool, Int, IntList, String, StringList, StringDict, StringListDict, OneLabel, LabelList, LabelKeyedStringDict} {
		members[string(kind)] = starlark.NewBuiltin("attr."+string(kind), func(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			if len(args) > 0 {
				return nil, fmt.Errorf("%s takes only named arguments", b.Name())
			}
			return defineAttribute(kind, kwargs, scope(thread))
		})
	}
	return &starlarkstruct.Module{Name: "attr", Members: members}
}

func defineAttribute(kind Type, kwargs []starlark.Tuple, scope label.Scope) (*Attribute, error) {
	a := NewAttribute("", kind)
	var fallback, files, singleFile starlark.Value
	var values, providers starlark.Indexable
	var configuration string
	allowEmpty := true
	err := starlark.UnpackArgs("attr."+string(kind), nil, kwargs, "doc??", &a.Doc, "default??", &fallback, "mandatory?", &a.Mandatory,
		"allow_empty?", &allowEmpty, "values?", &values, "allow_files??", &files, "allow_single_file??", &singleFile,
		"providers?", &providers, "executable?", &a.Executable, "cfg??", &configuration)
	if err != nil {
		return nil, err
	}
	a.NonEmpty, a.Values = !allowEmpty, Elements(values)
	if singleFile != nil {
		a.SingleFile, files = true, singleFile
	}
	a.AllowFiles = files != nil && bool(files.Truth())
	if extensions, ok := files.(starlark.Indexable); ok {
		for _, extension := range Elements(extensions) {
			text, _ := starlark.AsString(extension)
			a.Extensions = append(a.Extensions, text)
		}
	}
	if a.Providers, err = providerChoices(Elements(providers)); err != nil {
		return nil, err
	}
	if fallback != nil {
		a.Default, err = a.Convert(fallback, scope)
	}
	return a, err
}

// providerChoices reads [A, B] as one choice, and [[A], [B]] as two.
func providerChoices(list []starlark.Value) ([][]*Provider, error) {
	var choices [][]*Provider
	var all []*Provider
	for _, element := range list {
		switch element := element.(type) {
		case *Provider:
			all = append(all, element)
		case *starlark.List:
			nested, err := providerChoices(Elements(element))
			if err != nil {
				return nil, err
			}
			if nested == nil {
				return nil, nil
			}
			choices = append(choices, nested...)
		default:
			return nil, fmt.Errorf("providers: %w", mismatch(element, "a provider"))
		}
	}
	if all != nil {
		choices = append(choices, all)
	}
	return choices, nil
}
