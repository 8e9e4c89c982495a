package dialect

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"
)

// stringMethod calls a method of a string as Bazel would. Both interpreters hold
// text as UTF-8 bytes, but where a method asks what a character is, Bazel takes
// each byte for one, and its versions differ among themselves.
func stringMethod(thread *starlark.Thread, method *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	text, name := string(method.Receiver().(starlark.String)), method.Name()
	var first string
	if len(args) > 0 {
		first, _ = starlark.AsString(args[0])
	}
	byCharacter := false
	switch name {
	case "upper", "lower", "title", "capitalize", "isalnum", "isalpha", "isdigit", "islower", "isupper", "istitle":
		byCharacter = true
	case "isspace":
		if isASCII(text) && len(args)+len(kwargs) == 0 {
			return starlark.Bool(text != "" && strings.Trim(text, " \t\n\v\f\r") == ""), nil
		}
		byCharacter = true
	case "count", "replace":
		byCharacter = first == ""
		if name == "replace" && len(args) > 1 {
			if err := charge(thread, strings.Count(text, first)*size(args[1])); err != nil {
				return nil, err
			}
		}
	case "strip", "lstrip", "rstrip":
		return strip(name, text, args, kwargs)
	case "split", "rsplit":
		args, kwargs = positional(args, kwargs, "sep", "maxsplit")
		if len(args) == 0 || args[0] == starlark.None {
			return nil, fmt.Errorf(`%s needs a separator in Bazel, as in %s(" ")`, name, name)
		}
		if separator, _ := starlark.AsString(args[0]); name == "rsplit" && overlapsIn(text, separator) {
			return nil, NeedsBazel("rsplit finds separators that overlap")
		}
	case "splitlines":
		return splitLines(text, args, kwargs)
	case "elems":
		elements := make([]starlark.Value, min(len(text), maxValueBytes/bytesPerStep+1))
		for i := range elements {
			elements[i] = starlark.String(text[i : i+1])
		}
		return starlark.NewList(elements), starlark.UnpackPositionalArgs(name, args, kwargs, 0)
	case "join":
		if err := chargeJoin(thread, text, args); err != nil {
			return nil, err
		}
	case "format":
		return format(thread, method, text, args, kwargs)
	}
	if byCharacter && !isASCII(text) {
		return nil, NeedsBazel("%s is used on text that is not ASCII", name)
	}
	return method.CallInternal(thread, args, kwargs)
}

// overlapsIn reports whether two occurrences of separator share a byte.
func overlapsIn(text, separator string) bool {
	for shift := 1; shift < len(separator); shift++ {
		if strings.HasPrefix(separator, separator[shift:]) && strings.Contains(text, separator[:shift]+separator) {
			return true
		}
	}
	return false
}

func chargeJoin(thread *starlark.Thread, separator string, args starlark.Tuple) error {
	total := 0
	if len(args) == 1 {
		if u := spoiled(args[0]); u != nil {
			return u.Err()
		}
		if parts, ok := args[0].(starlark.Indexable); ok {
			for i := 0; i < parts.Len() && total <= maxValueBytes; i++ {
				total += len(separator) + size(parts.Index(i)) + 1
			}
		}
	}
	return charge(thread, total)
}

func strip(name, text string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var chars starlark.Value = starlark.None
	if err := starlark.UnpackPositionalArgs(name, args, kwargs, 0, &chars); err != nil {
		return nil, err
	}
	set, given := starlark.AsString(chars)
	if !given && chars != starlark.None {
		return nil, fmt.Errorf("%s needs a string, not a %s", name, chars.Type())
	}
	if !given {
		set = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
	}
	// Bazel 7 takes these two bytes for spaces, even as parts of a letter such as à.
	doubtful := func(c byte) bool { return !given && (c == 0x85 || c == 0xa0) }
	for name != "rstrip" && text != "" && strings.IndexByte(set, text[0]) >= 0 {
		text = text[1:]
	}
	for name != "lstrip" && text != "" && strings.IndexByte(set, text[len(text)-1]) >= 0 {
		text = text[:len(text)-1]
	}
	if !isASCII(set) || text != "" && (name != "rstrip" && doubtful(text[0]) || name != "lstrip" && doubtful(text[len(text)-1])) {
		return nil, NeedsBazel("%s meets a character that is not ASCII, which Bazel may cut in two", name)
	}
	return starlark.String(text), nil
}

func splitLines(text string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var keepEnds bool
	if err := starlark.UnpackPositionalArgs("splitlines", args, kwargs, 0, &keepEnds); err != nil {
		return nil, err
	}
	if strings.IndexByte(text, 0x85) >= 0 {
		return nil, NeedsBazel("splitlines meets a character of which Bazel may take a part for a line end")
	}
	var lines []starlark.Value
	for text != "" {
		end, next := len(text), len(text)
		if at := strings.IndexAny(text, "\r\n"); at >= 0 {
			end, next = at, at+1
			if strings.HasPrefix(text[at:], "\r\n") {
				next++
			}
		}
		if keepEnds {
			end = next
		}
		lines, text = append(lines, starlark.String(text[:end])), text[next:]
	}
	return starlark.NewList(lines), nil
}

// format hands go.starlark.net the arguments as text, so that it only places them.
func format(thread *starlark.Thread, method *starlark.Builtin, text string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	for _, field := range strings.Split(strings.ReplaceAll(text, "{{", ""), "{")[1:] {
		if field, _, _ = strings.Cut(field, "}"); strings.ContainsAny(field, "!:+-.,[]") || !isASCII(field) {
			return nil, NeedsBazel("format is given the field {%s}", field)
		}
	}
	longest := 0
	asText := func(v starlark.Value) (starlark.Value, error) {
		s, err := Str(v)
		longest = max(longest, len(s))
		return starlark.String(s), err
	}
	texts, named := make(starlark.Tuple, len(args)), make([]starlark.Tuple, len(kwargs))
	var err error
	for i, arg := range args {
		if texts[i], err = asText(arg); err != nil {
			return nil, err
		}
	}
	for i, pair := range kwargs {
		named[i] = starlark.Tuple{pair[0], nil}
		if named[i][1], err = asText(pair[1]); err != nil {
			return nil, err
		}
	}
	if err := charge(thread, longest*strings.Count(text, "{")); err != nil {
		return nil, err
	}
	return method.CallInternal(thread, texts, named)
}
