package dialect

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// Struct is a struct or an instance of a provider.
type Struct = *starlarkstruct.Struct

// Str is Bazel's str(v).
func Str(v starlark.Value) (string, error) {
	if s, ok := v.(starlark.String); ok {
		return string(s), nil
	}
	return repr(v)
}

func repr(v starlark.Value) (string, error) {
	var p printer
	err := p.value(v, 0)
	return p.String(), err
}

type printer struct{ strings.Builder }

func (p *printer) value(v starlark.Value, depth int) error {
	if depth > maxDepth {
		return NeedsBazel("a value that contains itself is printed")
	}
	if p.Len() > maxValueBytes {
		return errSize
	}
	switch v := v.(type) {
	case starlark.NoneType, starlark.Bool, starlark.Int:
		p.WriteString(v.String())
	case starlark.Float:
		text, err := formatFloat(float64(v))
		p.WriteString(text)
		return err
	case starlark.String:
		p.quote(string(v))
	case *starlark.List:
		return p.list("[", v.Len(), "]", func(i int) error { return p.value(v.Index(i), depth+1) })
	case starlark.Tuple:
		end := ")"
		if len(v) == 1 {
			end = ",)"
		}
		return p.list("(", len(v), end, func(i int) error { return p.value(v[i], depth+1) })
	case *starlark.Dict:
		items := v.Items()
		return p.list("{", len(items), "}", func(i int) error {
			if err := p.value(items[i][0], depth+1); err != nil {
				return err
			}
			p.WriteString(": ")
			return p.value(items[i][1], depth+1)
		})
	case Struct:
		names := v.AttrNames()
		return p.list("struct(", len(names), ")", func(i int) error {
			p.WriteString(names[i] + " = ")
			field, _ := v.Attr(names[i])
			return p.value(field, depth+1)
		})
	default:
		// A label, for one, reads differently under MODULE.bazel and WORKSPACE.
		return NeedsBazel("a %s is turned into text", v.Type())
	}
	return nil
}

func (p *printer) list(start string, n int, end string, element func(int) error) error {
	p.WriteString(start)
	for i := range n {
		if i > 0 {
			p.WriteString(", ")
		}
		if err := element(i); err != nil {
			return err
		}
	}
	p.WriteString(end)
	return nil
}

func (p *printer) quote(s string) {
	p.WriteByte('"')
	for i := range len(s) {
		c := s[i]
		if at := strings.IndexByte("\"\\\n\r\t", c); at >= 0 {
			p.WriteString(`\` + `"\nrt`[at:at+1])
		} else if c < ' ' {
			fmt.Fprintf(p, `\x%02x`, c)
		} else {
			p.WriteByte(c)
		}
	}
	p.WriteByte('"')
}

// formatFloat is Bazel's str(f), for the numbers on whose digits Java and Go are sure to agree.
func formatFloat(f float64) (string, error) {
	scientific := strconv.FormatFloat(f, 'e', -1, 64)
	const mostDigits = len("1.23456789012345e+00")
	size := math.Abs(f)
	if f != 0 && !(size >= 1e-15 && size < 1e15) || len(strings.TrimPrefix(scientific, "-")) > mostDigits {
		return "", NeedsBazel("the number %v is turned into text", f)
	}
	if f != 0 && size < 1e-4 {
		return scientific, nil
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text, nil
}

// interpolate is Bazel's format % operand.
func interpolate(format string, operand starlark.Value) (string, error) {
	if u := AsUnknown(operand); u != nil {
		return "", u.Err()
	}
	args, ok := operand.(starlark.Tuple)
	if !ok {
		args = starlark.Tuple{operand}
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		out.WriteString(before)
		switch {
		case !found && len(args) > 0:
			return "", errors.New("too many arguments for format string")
		case !found:
			return out.String(), nil
		case rest == "":
			return "", errors.New("format string ends with %; write %% for a percent sign")
		case out.Len() > maxValueBytes:
			return "", errSize
		case rest[0] == '%':
			out.WriteByte('%')
		case len(args) == 0:
			return "", errors.New("not enough arguments for format string")
		default:
			text, err := convert(rest[0], args[0])
			if err != nil {
				return "", err
			}
			out.WriteString(text)
			args = args[1:]
		}
		format = rest[1:]
	}
}

func convert(verb byte, v starlark.Value) (string, error) {
	switch verb {
	case 's':
		return Str(v)
	case 'r':
		return repr(v)
	case 'd', 'o', 'x', 'X', 'e', 'E', 'f', 'F', 'g', 'G':
		n, isInt := v.(starlark.Int)
		if isInt && (verb == 'd' || strings.IndexByte("oxX", verb) >= 0 && n.Sign() >= 0) {
			return fmt.Sprintf("%"+string(verb), n.BigInt()), nil
		}
		if isInt || v.Type() == "float" {
			return "", NeedsBazel("%s is formatted with %%%c", v, verb)
		}
		return "", fmt.Errorf("%%%c needs a number, not a %s", verb, v.Type())
	}
	return "", fmt.Errorf("Bazel has no %%%c in format strings; use %%s, %%r or %%d, without widths or names", verb) //nolint:staticcheck // A name.
}
