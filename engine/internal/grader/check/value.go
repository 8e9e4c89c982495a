package check

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Equal is deep equality of JSON trees.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	}
	return a == b
}

// Member is value[key] as a T, or T's zero value.
func Member[T any](value any, key string) T {
	object, _ := value.(map[string]any)
	member, _ := object[key].(T)
	return member
}

// IsScalar reports whether a JSON value is neither an array nor an object.
func IsScalar(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

// Collapse turns each run of XML white space into one space and trims the ends.
func Collapse(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return r == ' ' || r == '\t' || r == '\r' || r == '\n'
	}), " ")
}

// WholeText joins the text nodes below an XML element, in document order.
func WholeText(element any) string {
	var out strings.Builder
	visit(element, func(node any) {
		if s, ok := node.(string); ok {
			out.WriteString(s)
		}
	})
	return out.String()
}

func attributeText(element any, name string) string {
	var out strings.Builder
	visit(element, func(node any) { out.WriteString(Member[string](Member[any](node, "attributes"), name)) })
	return out.String()
}

func visit(node any, each func(any)) {
	each(node)
	for _, child := range Member[[]any](node, "children") {
		visit(child, each)
	}
}

var numeral = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$`)
})

// Number reads a number, or a string that spells a finite one.
func Number(value any) (float64, bool) {
	s, isString := value.(string)
	if !isString {
		number, ok := value.(float64)
		return number, ok
	}
	if s = strings.Trim(s, " \t\r\n"); !numeral().MatchString(s) {
		return 0, false
	}
	number, _ := strconv.ParseFloat(s, 64)
	return number, !math.IsInf(number, 0)
}

const quoteLimit = 200

// Quote shows a value in a message, clipped.
func Quote(value any) string {
	room := quoteLimit + 1
	s := []rune(view.Compact(clipped(value, &room)))
	if len(s) > quoteLimit {
		return string(s[:quoteLimit]) + "..."
	}
	return string(s)
}

// clipped keeps enough of a value to fill room characters, so that quoting a huge one costs no memory.
func clipped(value any, room *int) any {
	*room--
	switch value := value.(type) {
	case string:
		kept := value[:min(len(value), utf8.UTFMax*max(*room+1, 0))]
		*room -= utf8.RuneCountInString(kept)
		return kept
	case []any:
		kept := value[:0:0]
		for i := 0; i < len(value) && *room > 0; i++ {
			kept = append(kept, clipped(value[i], room))
		}
		return kept
	case map[string]any:
		if len(value) == 0 {
			return value
		}
		kept := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if *room > 0 {
				kept[key] = clipped(value[key], room)
			}
		}
		return kept
	}
	return value
}

// Mentions finds one of names, as a word of its own, in any string of the check.
func (c Check) Mentions(names []string) (string, bool) {
	for _, name := range names {
		if slices.ContainsFunc(c.strings(), func(s string) bool { return hasWord(s, name) }) {
			return name, true
		}
	}
	return "", false
}

// hasWord keeps a host named "box" from ruling out "inbox".
func hasWord(s, word string) bool {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; word != ""; at++ {
		offset := strings.Index(s[at:], word)
		if offset < 0 {
			break
		}
		at += offset
		joinedBefore := inWord(utf8.DecodeLastRuneInString(s[:at])) && inWord(utf8.DecodeRuneInString(word))
		if !joinedBefore && !inWord(utf8.DecodeRuneInString(s[at+len(word):])) {
			return true
		}
	}
	return false
}

// strings lists every string of the check but its id and kind, keys included.
func (c Check) strings() []string {
	var found []string
	var collect func(any)
	collect = func(value any) {
		switch value := value.(type) {
		case string:
			found = append(found, value)
		case []any:
			for _, member := range value {
				collect(member)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				found = append(found, key)
				collect(value[key])
			}
		}
	}
	for _, field := range c.arguments() {
		collect(field.value)
	}
	return append(found, segments(c.Pointer)...)
}

// Named counts the lines, cells and values that a listed check spells out.
func (c Check) Named() int {
	var count func(any) int
	count = func(value any) (total int) {
		switch value := value.(type) {
		case []any:
			for _, member := range value {
				total += count(member)
			}
		case map[string]any:
			total = count(slices.Collect(maps.Values(value)))
		case nil:
		default:
			total = 1
		}
		return total
	}
	return count(c.Value) + count(c.Where) + len(c.Lines) + min(len(c.Line), 1)
}
