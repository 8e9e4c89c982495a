package value

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
)

// Depset is Bazel's nested set, in the default order.
type Depset struct {
	Base
	direct     []starlark.Value
	transitive []*Depset // none is empty
}

// NewDepset keeps the slices that it is given.
func NewDepset(direct []starlark.Value, transitive ...*Depset) *Depset {
	transitive = slices.DeleteFunc(transitive, func(d *Depset) bool { return !bool(d.Truth()) })
	if len(direct) == 0 && len(transitive) == 1 {
		return transitive[0]
	}
	return &Depset{direct: direct, transitive: transitive}
}

// MakeDepset is the function depset.
func MakeDepset(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var direct, transitive starlark.Indexable
	order := "default"
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "direct??", &direct, "order?", &order, "transitive??", &transitive); err != nil {
		return nil, err
	}
	if order != "default" {
		return nil, dialect.NeedsBazel("a depset has the order %q", order)
	}
	if _, isText := direct.(starlark.String); isText {
		return nil, mismatch(direct, "a list")
	}
	elements := Elements(direct)
	for _, element := range elements {
		if _, err := element.Hash(); err != nil {
			return nil, fmt.Errorf("a depset cannot hold a %s, which can change", element.Type())
		}
		if element.Type() != elements[0].Type() {
			return nil, fmt.Errorf("a depset cannot hold both a %s and a %s", elements[0].Type(), element.Type())
		}
	}
	var sets []*Depset
	for _, element := range Elements(transitive) {
		set, ok := element.(*Depset)
		if !ok {
			return nil, fmt.Errorf("depset: transitive: %w", mismatch(element, "a depset"))
		}
		sets = append(sets, set)
	}
	return NewDepset(elements, sets...), nil
}

// Elements copies a list or tuple, which may be nil.
func Elements(list starlark.Indexable) []starlark.Value {
	if list == nil {
		return nil
	}
	elements := make([]starlark.Value, list.Len())
	for i := range elements {
		elements[i] = list.Index(i)
	}
	return elements
}

func (d *Depset) String() string       { return "depset(" + starlark.NewList(d.List()).String() + ")" }
func (d *Depset) Type() string         { return "depset" }
func (d *Depset) Truth() starlark.Bool { return d != nil && len(d.direct)+len(d.transitive) > 0 }
func (d *Depset) AttrNames() []string  { return []string{"to_list"} }

func (d *Depset) Hash() (uint32, error) { return 1, nil }

// CompareSameType gives up unless it is sure, since Bazel compares how depsets were built.
func (d *Depset) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	if d == other && (op == syntax.EQL || op == syntax.NEQ) {
		return op == syntax.EQL, nil
	}
	return false, dialect.NeedsBazel("depsets are compared")
}

func (d *Depset) Attr(name string) (starlark.Value, error) {
	if name != "to_list" {
		return nil, nil
	}
	return starlark.NewBuiltin(name, func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		return starlark.NewList(slices.Clone(d.List())), nil
	}), nil
}

// List is each element once, those of the nested sets first. The caller must not change it. d may be nil.
func (d *Depset) List() []starlark.Value {
	if d == nil {
		return nil
	}
	if len(d.transitive) == 0 && len(d.direct) <= 1 {
		return d.direct
	}
	f := flattener{seen: map[any]bool{}}
	f.add(d)
	return f.list
}

type flattener struct {
	list []starlark.Value
	seen map[any]bool
	rest *starlark.Set // of the elements that Go cannot compare
}

// Keyed is an element of depsets that is the same as another when their keys are.
type Keyed interface{ Key() any }

func (f *flattener) add(d *Depset) {
	for _, nested := range d.transitive {
		if !f.seen[nested] {
			f.seen[nested] = true
			f.add(nested)
		}
	}
	for _, element := range d.direct {
		if f.isNew(element) {
			f.list = append(f.list, element)
		}
	}
}

func (f *flattener) isNew(element starlark.Value) bool {
	if keyed, ok := element.(Keyed); ok {
		before := len(f.seen)
		f.seen[keyed.Key()] = true
		return len(f.seen) > before
	}
	if f.rest == nil {
		f.rest = new(starlark.Set)
	}
	before := f.rest.Len()
	return f.rest.Insert(element) != nil || f.rest.Len() > before
}
