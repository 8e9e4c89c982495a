// Package dialect runs Starlark as Bazel does. Where go.starlark.net differs, it
// matches Bazel, refuses what Bazel refuses, or gives an Unknown.
package dialect

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// BazelOnly is the error for what may well be right, but needs Bazel to tell.
type BazelOnly struct {
	Reason string // a clause, such as "//a:b is a genrule"
}

func (e *BazelOnly) Error() string { return e.Reason + "; build this with Bazel" }

// NeedsBazel makes a *BazelOnly.
func NeedsBazel(format string, args ...any) error { return &BazelOnly{fmt.Sprintf(format, args...)} }

// AsBazelOnly returns the *BazelOnly in err, or nil.
func AsBazelOnly(err error) *BazelOnly {
	only, _ := errors.AsType[*BazelOnly](err)
	return only
}

// Unknown is a value that only Bazel can compute, such as a symbol of another
// repository. What is computed from it is unknown too. It can be stored and
// passed on, but looking at it ends the evaluation: the methods that cannot
// return an error panic with the Unknown, and Run recovers.
type Unknown struct {
	Name     string // of the symbol, if it is one
	Reason   string // as in BazelOnly
	Position string // where it arose, if known

	// IsRule says that a call declares one target, and no other but its outputs.
	IsRule           bool
	OutputAttributes []string
	OutputTemplates  []string // such as "%{name}.txt"
}

// Err is the error for needing the value.
func (u *Unknown) Err() error { return &BazelOnly{u.Reason} }

func (u *Unknown) derived(name string) *Unknown {
	return &Unknown{Name: name, Reason: u.Reason, Position: u.Position}
}

func (u *Unknown) Freeze()                          {}
func (u *Unknown) String() string                   { panic(u) }
func (u *Unknown) Type() string                     { panic(u) }
func (u *Unknown) Truth() starlark.Bool             { panic(u) }
func (u *Unknown) Hash() (uint32, error)            { panic(u) }
func (u *Unknown) Has(starlark.Value) (bool, error) { panic(u) }
func (u *Unknown) AttrNames() []string              { panic(u) }

func (u *Unknown) CompareSameType(syntax.Token, starlark.Value, int) (bool, error) { panic(u) }

func (u *Unknown) Attr(name string) (starlark.Value, error) {
	return unknownCallable{u.derived(u.Name + "." + name)}, nil
}

func (u *Unknown) Get(starlark.Value) (starlark.Value, bool, error) {
	return u.derived("").Value(), true, nil
}

func (u *Unknown) Binary(syntax.Token, starlark.Value, starlark.Side) (starlark.Value, error) {
	return u.derived("").Value(), nil
}

// unknownCallable adds the methods of starlark.Callable, one of which is called Name.
type unknownCallable struct{ *Unknown }

// Value is the Unknown for use in Starlark.
func (u *Unknown) Value() starlark.Value { return unknownCallable{u} }

// AsUnknown returns the Unknown that v is, or nil.
func AsUnknown(v starlark.Value) *Unknown {
	u, _ := v.(unknownCallable)
	return u.Unknown
}

func (u unknownCallable) Name() string { return u.Unknown.Name }

func (u unknownCallable) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	named := false
	for _, pair := range kwargs {
		named = named || pair[0] == starlark.String("name")
	}
	// Rules and macros are taken to leave their arguments alone; other functions are not.
	if !named {
		for _, arg := range args {
			u.spoil(arg, 0)
		}
		for _, pair := range kwargs {
			u.spoil(pair[1], 0)
		}
	}
	result := u.derived("")
	result.Position = Position(thread)
	if client, ok := ClientOf(thread).(ForeignCaller); ok {
		return result.Value(), client.CallForeign(thread, u.Unknown, kwargs)
	}
	return result.Value(), nil
}

// ForeignCaller is a client that wants to know of calls to an Unknown, which may declare targets.
type ForeignCaller interface {
	CallForeign(thread *starlark.Thread, callee *Unknown, kwargs []starlark.Tuple) error
}

// spoiledKey marks a dict that foreign code may have changed.
const spoiledKey = starlark.String("\x00unknown")

// spoil makes the content of a list or dict unknown, since foreign code may
// have changed it. A frozen one refuses, as it would refuse that code.
func (u *Unknown) spoil(v starlark.Value, depth int) {
	if depth > maxDepth {
		panic(u)
	}
	switch v := v.(type) {
	case starlark.Tuple:
		for _, element := range v {
			u.spoil(element, depth+1)
		}
	case Struct:
		for _, name := range v.AttrNames() {
			field, _ := v.Attr(name)
			u.spoil(field, depth+1)
		}
	case *starlark.List:
		for i := range v.Len() {
			element := v.Index(i)
			if v.SetIndex(i, u.Value()) == nil {
				u.spoil(element, depth+1)
			}
		}
		_ = v.Append(u.Value())
	case *starlark.Dict:
		for _, item := range v.Items() {
			if v.SetKey(item[0], u.Value()) == nil {
				u.spoil(item[1], depth+1)
			}
		}
		_ = v.SetKey(spoiledKey, u.Value())
	}
}

// spoiled returns the Unknown that may have changed the length of a list or dict, or nil.
func spoiled(v starlark.Value) *Unknown {
	switch v := v.(type) {
	case *starlark.List:
		if v.Len() > 0 {
			return AsUnknown(v.Index(v.Len() - 1))
		}
	case *starlark.Dict:
		mark, _, _ := v.Get(spoiledKey)
		return AsUnknown(mark)
	}
	return nil
}

// Func is the body of a built-in function.
type Func = func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error)

// Pure makes a built-in that has no effects. Its result is unknown when it looks
// at an Unknown or fails with a *BazelOnly, so only the targets that use the result need Bazel.
func Pure(name string, body Func) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (result starlark.Value, err error) {
		defer func() {
			if u := recovered(recover()); u != nil {
				result, err = u.derived("").Value(), nil
			}
		}()
		result, err = body(thread, b, args, kwargs)
		if only, ok := err.(*BazelOnly); ok { //nolint:errorlint // A wrapped one comes from a callback, whose effects were cut short.
			return (&Unknown{Reason: only.Reason, Position: Position(thread)}).Value(), nil
		}
		return result, err
	})
}

func recovered(value any) *Unknown {
	u, ok := value.(*Unknown)
	if !ok && value != nil {
		panic(value)
	}
	return u
}
