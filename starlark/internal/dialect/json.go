package dialect

import (
	stdjson "encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

func jsonModule() starlark.Value {
	unknown := func(name string) starlark.Value {
		return Pure(name, func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
			return nil, NeedsBazel("json.%s is used", name)
		})
	}
	return &starlarkstruct.Module{Name: "json", Members: starlark.StringDict{
		"encode":        Pure("json.encode", encodeJSON),
		"decode":        Pure("json.decode", decodeJSON),
		"indent":        unknown("indent"),
		"encode_indent": unknown("encode_indent"),
	}}
}

func decodeJSON(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text string
	var fallback starlark.Value
	args, kwargs = positional(args, kwargs, "", "default")
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &text, &fallback); err != nil {
		return nil, err
	}
	if !decodesAlike(text) {
		return nil, NeedsBazel(`json.decode is given an escape above \u007f, or text that is not UTF-8`)
	}
	// go.starlark.net's decoder is lenient in places, and Bazel's is not.
	if err := stdjson.Unmarshal([]byte(text), new(stdjson.RawMessage)); err != nil {
		if fallback != nil {
			return fallback, nil
		}
		return nil, fmt.Errorf("json.decode: %w", err)
	}
	if err := charge(thread, len(text)); err != nil {
		return nil, err
	}
	return starlark.Call(thread, json.Module.Members["decode"], args, nil)
}

// decodesAlike is false where Bazel, whose strings are bytes held as Latin-1, would make a wider character.
func decodesAlike(text string) bool {
	for rest := text; ; {
		var found bool
		if _, rest, found = strings.Cut(rest, `\`); !found || rest == "" {
			return strings.ToValidUTF8(text, "") == text
		}
		if rest[0] == 'u' && rest[1:] >= "008" {
			return false
		}
		rest = rest[1:]
	}
}

func encodeJSON(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) != 1 || len(kwargs) != 0 {
		return nil, fmt.Errorf("%s takes one positional argument", b.Name())
	}
	var e encoder
	e.Grow(128)
	if err := e.value(args[0], 0); err != nil {
		return nil, err
	}
	return starlark.String(e.String()), charge(thread, e.Len())
}

// encoder writes the bytes that Bazel's json.encode writes; go.starlark.net's escapes more.
type encoder struct{ strings.Builder }

func (e *encoder) value(v starlark.Value, depth int) error {
	if depth > maxDepth {
		return errDepth
	}
	if e.Len() > maxValueBytes {
		return errSize
	}
	switch v := v.(type) {
	case starlark.NoneType:
		e.WriteString("null")
	case starlark.Bool:
		if v {
			e.WriteString("true")
		} else {
			e.WriteString("false")
		}
	case starlark.Int:
		e.WriteString(v.String())
	case starlark.Float:
		text, err := formatFloat(float64(v))
		e.WriteString(text)
		return err
	case starlark.String:
		e.quote(string(v))
	case *starlark.Dict:
		return e.dict(v, depth)
	case Struct:
		names := v.AttrNames()
		return e.object(len(names), depth, func(i int) (string, starlark.Value) {
			field, _ := v.Attr(names[i])
			return names[i], field
		})
	case starlark.Indexable:
		e.WriteByte('[')
		for i := range v.Len() {
			if i > 0 {
				e.WriteByte(',')
			}
			if err := e.value(v.Index(i), depth+1); err != nil {
				return err
			}
		}
		e.WriteByte(']')
	case starlark.Callable:
		return fmt.Errorf("json.encode cannot encode a %s", v.Type())
	default:
		return NeedsBazel("json.encode is given a %s", v.Type())
	}
	return nil
}

func (e *encoder) dict(d *starlark.Dict, depth int) error {
	items := d.Items()
	for _, item := range items {
		if _, ok := item[0].(starlark.String); !ok {
			return fmt.Errorf("json.encode needs strings as keys, not the %s %s", item[0].Type(), item[0])
		}
	}
	key := func(item starlark.Tuple) string { return string(item[0].(starlark.String)) }
	slices.SortFunc(items, func(a, b starlark.Tuple) int { return strings.Compare(key(a), key(b)) })
	return e.object(len(items), depth, func(i int) (string, starlark.Value) { return key(items[i]), items[i][1] })
}

func (e *encoder) object(n, depth int, member func(int) (string, starlark.Value)) error {
	e.WriteByte('{')
	for i := range n {
		if i > 0 {
			e.WriteByte(',')
		}
		name, v := member(i)
		e.quote(name)
		e.WriteByte(':')
		if err := e.value(v, depth+1); err != nil {
			return err
		}
	}
	e.WriteByte('}')
	return nil
}

func (e *encoder) quote(s string) {
	e.WriteByte('"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		e.WriteString(s[start:i])
		start = i + 1
		if at := strings.IndexByte("\"\\\b\f\n\r\t", c); at >= 0 {
			e.WriteByte('\\')
			e.WriteByte(`"\bfnrt`[at])
		} else {
			fmt.Fprintf(e, `\u%04x`, c)
		}
	}
	e.WriteString(s[start:])
	e.WriteByte('"')
}
