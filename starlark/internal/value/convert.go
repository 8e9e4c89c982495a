package value

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
)

// Given is the value of an attribute: *Labels if it HoldsLabels, else a frozen starlark.Value.
type Given any

// Labels is the dependencies that an attribute names.
type Labels struct {
	List   []label.Label
	Values []starlark.Value // of a dict, one for each label
}

// Convert checks and copies what a target gives for the attribute. None gives nil.
func (a *Attribute) Convert(v starlark.Value, scope label.Scope) (Given, error) {
	if selected, ok := v.(*Select); ok {
		if a.Fixed {
			return nil, errors.New("it cannot be a select")
		}
		var err error
		if v, err = selected.resolve(); err != nil {
			return nil, err
		}
	}
	if v == starlark.None {
		return nil, nil
	}
	if a.HoldsLabels() {
		return a.convertLabels(v, scope)
	}
	plain, err := convertPlain(a.Kind, v)
	if err != nil {
		return nil, err
	}
	plain.Freeze()
	return plain, nil
}

func convertPlain(kind Type, v starlark.Value) (starlark.Value, error) {
	switch kind {
	case Bool:
		if n, err := asInt(v); err == nil && (n == 0 || n == 1) {
			return starlark.Bool(n == 1), nil
		}
		if _, ok := v.(starlark.Bool); !ok {
			return nil, mismatch(v, "True or False")
		}
	case Int:
		_, err := asInt(v)
		return v, err
	case String:
		if _, ok := v.(starlark.String); !ok {
			return nil, mismatch(v, "a string")
		}
	case IntList:
		return convertList(Int, v)
	case StringList:
		return convertList(String, v)
	case StringDict:
		return convertDict(String, v)
	case StringListDict:
		return convertDict(StringList, v)
	}
	return v, nil
}

func asInt(v starlark.Value) (int, error) {
	if _, ok := v.(starlark.Int); ok {
		if n, err := starlark.AsInt32(v); err == nil {
			return n, nil
		}
	}
	return 0, mismatch(v, "an integer of 32 bits")
}

func listElements(v starlark.Value) ([]starlark.Value, error) {
	switch v := v.(type) {
	case *starlark.List:
		return Elements(v), nil
	case starlark.Tuple:
		return slices.Clone(v), nil
	case *Depset, starlark.Iterable:
		return nil, dialect.NeedsBazel("a %s is given as a list", v.Type())
	}
	return nil, mismatch(v, "a list")
}

func convertList(kind Type, v starlark.Value) (starlark.Value, error) {
	elements, err := listElements(v)
	if err != nil {
		return nil, err
	}
	for i, element := range elements {
		if _, err := convertPlain(kind, element); err != nil {
			return nil, fmt.Errorf("element %d: %w", i, err)
		}
	}
	return starlark.NewList(elements), nil
}

func convertDict(kind Type, v starlark.Value) (starlark.Value, error) {
	dict, ok := v.(*starlark.Dict)
	if !ok {
		return nil, mismatch(v, "a dict")
	}
	result := starlark.NewDict(dict.Len())
	for key, element := range dict.Entries() {
		if _, err := convertPlain(String, key); err != nil {
			return nil, fmt.Errorf("a key: %w", err)
		}
		converted, err := convertPlain(kind, element)
		if err != nil {
			return nil, fmt.Errorf("at %s: %w", key, err)
		}
		if err := result.SetKey(key, converted); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (a *Attribute) convertLabels(v starlark.Value, scope label.Scope) (*Labels, error) {
	labels := new(Labels)
	var names []starlark.Value
	switch a.Kind {
	case OneLabel:
		names = []starlark.Value{v}
	case LabelList:
		var err error
		if names, err = listElements(v); err != nil {
			return nil, err
		}
	default:
		dict, ok := v.(*starlark.Dict)
		if !ok {
			return nil, mismatch(v, "a dict")
		}
		for key, element := range dict.Entries() {
			if _, err := convertPlain(String, element); err != nil {
				return nil, fmt.Errorf("at %s: %w", key, err)
			}
			names, labels.Values = append(names, key), append(labels.Values, element)
		}
	}
	labels.List = make([]label.Label, len(names))
	for i, name := range names {
		var err error
		if labels.List[i], err = ToLabel(name, scope); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

// Repeated returns a label that is named twice, which Bazel refuses.
func (l *Labels) Repeated() (label.Label, bool) {
	sorted := l.List
	if !slices.IsSortedFunc(sorted, label.Compare) {
		sorted = slices.SortedFunc(slices.Values(sorted), label.Compare)
	}
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return sorted[i], true
		}
	}
	return label.Label{}, false
}
