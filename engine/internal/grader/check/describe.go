package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Expected says what makes the check pass.
func (c Check) Expected() string { return kinds[c.Kind].expected(c) }

func (c Check) atPointer() string { return " at " + Quote(c.Pointer) }

func (c Check) countedLines() string {
	switch {
	case !c.Substring:
		return c.Bound.of("line") + " equal to " + Quote(c.Line)
	case c.Line != "":
		return c.Bound.of("line") + " containing " + Quote(c.Line)
	}
	return c.Bound.of("line")
}

func (c Check) wantedValue() string {
	if c.Tolerance != nil {
		return Quote(c.Value) + " give or take " + Quote(*c.Tolerance) + c.atPointer()
	}
	return Quote(c.Value) + c.atPointer()
}

func (c Check) countedMembers() string {
	if c.Matching != "" {
		return c.Bound.of("member") + " matching " + Quote(c.Matching) + c.atPointer()
	}
	return c.Bound.of("member") + c.atPointer()
}

func (c Check) inTable(rows string) string {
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
		return StarlarkValue(view.AsList(value))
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
	return view.Compact(value)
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
