package check

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// Expected says what makes the check pass.
func (c Check) Expected() string {
	at := " at " + Quote(c.Pointer)
	switch c.Kind {
	case FilePresent:
		return "the file"
	case FileAbsent:
		return "no file"
	case LinesPresent:
		return "the lines " + Quote(c.Lines)
	case LinesAbsent:
		return "none of the lines " + Quote(c.Lines)
	case LineCount:
		switch {
		case !c.Substring:
			return c.Bound.of("line") + " equal to " + Quote(c.Line)
		case c.Line != "":
			return c.Bound.of("line") + " containing " + Quote(c.Line)
		}
		return c.Bound.of("line")
	case ValueEquals:
		if c.Tolerance != nil {
			return Quote(c.Value) + " give or take " + Quote(*c.Tolerance) + at
		}
		return Quote(c.Value) + at
	case ValueAbsent:
		return "nothing" + at
	case TextEquals:
		return "the text " + Quote(c.Value) + at
	case TextContains:
		return "text containing " + Quote(c.Value) + at
	case MemberCount:
		if c.Matching != "" {
			return c.Bound.of("member") + " matching " + Quote(c.Matching) + at
		}
		return c.Bound.of("member") + at
	}
	rows := map[Kind]string{RowPresent: "a row", RowAbsent: "no row", RowCount: c.Bound.of("row")}[c.Kind]
	if len(c.Where) > 0 {
		rows += " with " + Quote(c.Where)
	}
	return rows + " in table " + Quote(c.Table)
}

func (b Bound) of(noun string) string {
	words := "exactly"
	if b.Comparison != Equals {
		words = strings.ReplaceAll(string(b.Comparison), "_", " ")
	}
	return fmt.Sprintf("%s %d %s%s", words, b.N, noun, text.Plural(b.N))
}

// Starlark is the check as a member of `checks`, on one line: a call of
// `check.*`, or the JSON that it stands for if a number would not survive the call.
func (c Check) Starlark() string {
	fields := c.arguments()
	if slices.ContainsFunc(fields, func(f field) bool { return hasLongNumber(f.value) }) {
		return starlarkString(c.JSON())
	}
	if c.ID != "" {
		fields = append(fields, field{"id", c.ID})
	}
	words := []string{StarlarkValue(c.File)}
	for _, field := range fields {
		words = append(words, field.name+" = "+StarlarkValue(field.value))
	}
	return "check." + string(c.Kind) + "(" + strings.Join(words, ", ") + ")"
}

// hasLongNumber finds a number whose digits depend on the Starlark interpreter,
// and that `agentpack build` therefore leaves to Bazel.
func hasLongNumber(value any) bool {
	switch value := value.(type) {
	case float64:
		size := math.Abs(value)
		isInteger := size == math.Trunc(size) && size <= maxSafeInteger
		return !isInteger && (size < 1e-15 || size >= 1e15 || len(strconv.FormatFloat(size, 'e', -1, 64)) > len("1.23456789012345e+00"))
	case []any:
		return slices.ContainsFunc(value, hasLongNumber)
	case map[string]any:
		return hasLongNumber(slices.Collect(maps.Values(value)))
	}
	return false
}

// StarlarkValue writes a JSON tree as a literal that Bazel and go.starlark.net read alike.
func StarlarkValue(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		if value {
			return "True"
		}
		return "False"
	case string:
		return starlarkString(value)
	case []string:
		return StarlarkValue(asList(value))
	case []any:
		for _, member := range value {
			parts = append(parts, StarlarkValue(member))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, starlarkString(key)+": "+StarlarkValue(value[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return compactJSON(value)
}

// starlarkString uses octal escapes, since Bazel has neither \x nor \u.
func starlarkString(s string) string {
	out := []byte{'"'}
	for _, b := range []byte(s) {
		if named := strings.IndexByte("\"\\\n\r\t", b); named >= 0 {
			out = append(out, '\\', `"\nrt`[named])
		} else if b < ' ' || b == 0x7f {
			out = fmt.Appendf(out, `\%03o`, b)
		} else {
			out = append(out, b)
		}
	}
	return string(append(out, '"'))
}
