package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

const (
	maxIDLength    = 64
	maxSafeInteger = 1<<53 - 1
)

// UnmarshalJSON reads a check of a task file.
func (c *Check) UnmarshalJSON(data []byte) error {
	var fields map[string]any
	err := text.ParseJSON(data, &fields)
	if err == nil {
		*c, err = Parse(fields)
	}
	return err
}

// Parse reads one check from decoded JSON whose numbers are json.Number.
func Parse(fields map[string]any) (Check, error) {
	r := reader{fields: fields}
	var c Check
	c.Kind = Kind(r.string("kind"))
	if r.err == nil && !slices.Contains(Kinds, c.Kind) {
		return c, fmt.Errorf("there is no kind %q; use one of %v", c.Kind, Kinds)
	}
	if r.has("id") {
		c.ID = r.nonEmpty("id")
	}
	c.File = r.string("file")
	switch c.Kind {
	case LinesPresent, LinesAbsent:
		c.Lines = r.strings("lines")
	case LineCount:
		name := r.oneOf("exact", "contains")
		c.Line, c.Substring = r.string(name), name == "contains"
	case ValueEquals:
		c.Value = r.value("value")
		if r.has("tolerance") {
			c.Tolerance = new(r.number("tolerance"))
		}
	case TextEquals, TextContains:
		c.Value = r.string("value")
		if r.has("normalize_whitespace") {
			c.NormalizeWhitespace = typed[bool](&r, "normalize_whitespace", "true or false")
		}
		if r.has("text_attribute") {
			c.TextAttribute = r.nonEmpty("text_attribute")
		}
	case MemberCount:
		if r.has("matching") {
			c.Matching = r.nonEmpty("matching")
		}
	case RowPresent, RowAbsent, RowCount:
		c.Table = r.nonEmpty("table")
		if c.Kind != RowCount || r.has("where") {
			if c.Where = typed[map[string]any](&r, "where", "a map of columns to values"); len(c.Where) == 0 {
				r.failf("`where` is empty; name a column")
			}
		}
	}
	if c.Kind.HasPointer() {
		c.Pointer = r.string("pointer")
	}
	if c.Kind.counts() {
		name := r.oneOf(string(Equals), string(AtLeast), string(AtMost))
		c.Bound = Bound{Comparison(name), r.count(name)}
	}
	r.refuseOthers(c.Kind)
	if r.err != nil {
		return c, r.err
	}
	return c, c.Validate()
}

// reader takes fields out of a check and keeps the first fault.
type reader struct {
	fields map[string]any
	known  []string
	err    error
}

func (r *reader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reader) has(name string) bool {
	if !slices.Contains(r.known, name) {
		r.known = append(r.known, name)
	}
	_, given := r.fields[name]
	return given
}

func (r *reader) value(name string) any {
	if !r.has(name) {
		r.failf("`%s` is missing; add it", name)
	}
	return r.withFloats(r.fields[name])
}

func (r *reader) withFloats(value any) any {
	switch value := value.(type) {
	case json.Number:
		number, err := strconv.ParseFloat(string(value), 64)
		if err != nil || math.Abs(number) > maxSafeInteger && !strings.ContainsAny(string(value), ".eE") {
			r.failf(`no view holds the number %s exactly; a large SQLite integer is written {"integer": "%[1]s"}`, value)
		}
		if number == 0 {
			return 0.0 // the two Starlark interpreters spell negative zero differently
		}
		return number
	case []any:
		list := make([]any, len(value))
		for i, member := range value {
			list[i] = r.withFloats(member)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, member := range value {
			object[key] = r.withFloats(member)
		}
		return object
	}
	return value
}

func typed[T any](r *reader, name, wanted string) T {
	value := r.value(name)
	result, ok := value.(T)
	if !ok {
		r.failf("`%s` is %s; make it %s", name, Quote(value), wanted)
	}
	return result
}

func (r *reader) string(name string) string { return typed[string](r, name, "a string") }

func (r *reader) number(name string) float64 { return typed[float64](r, name, "a number") }

func (r *reader) nonEmpty(name string) string {
	value := r.string(name)
	if value == "" {
		r.failf("`%s` is empty; give it a value", name)
	}
	return value
}

func (r *reader) count(name string) int {
	number := r.number(name)
	if number < 0 || number != math.Trunc(number) || number > math.MaxInt32 {
		r.failf("`%s` is %s; make it a whole number from 0 to %d", name, Quote(number), math.MaxInt32)
	}
	return int(number)
}

func (r *reader) strings(name string) []string {
	var lines []string
	for _, member := range typed[[]any](r, name, "a list of strings") {
		line, ok := member.(string)
		if !ok {
			r.failf("`%s` holds %s; make it a string", name, Quote(member))
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *reader) oneOf(names ...string) string {
	given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !r.has(name) })
	if len(given) != 1 {
		r.failf("give exactly one of `%s`", strings.Join(names, "`, `"))
		return names[0]
	}
	return given[0]
}

// refuseOthers outranks other faults, since a misspelled field also reads as a missing one.
func (r *reader) refuseOthers(kind Kind) {
	for _, name := range slices.Sorted(maps.Keys(r.fields)) {
		if kind != "" && !slices.Contains(r.known, name) {
			r.err = fmt.Errorf("%s has no field `%s`; its fields are `%s`", kind, name, strings.Join(r.known, "`, `"))
			return
		}
	}
}

// Validate refuses a check whose fields have the right types but make no sense.
func (c Check) Validate() error {
	if utf8.RuneCountInString(c.ID) > maxIDLength {
		return fmt.Errorf("the id %q is longer than %d characters; shorten it", c.ID, maxIDLength)
	}
	if rest, found := strings.CutPrefix(c.File, "~/"); found {
		return fmt.Errorf("`file` is relative to the home already; write %q", rest)
	}
	if err := tree.CheckPath(c.File); err != nil {
		return fmt.Errorf("`file` is a path below the home: %w", err)
	}
	switch {
	case c.Kind.readsLines():
		return c.validateLines()
	case c.Kind.HasPointer():
		if err := c.validatePointer(); err != nil {
			return err
		}
	}
	for _, value := range append(slices.Collect(maps.Values(c.Where)), c.Value) {
		if s, ok := value.(string); ok && IsTimestamp(s) {
			return fmt.Errorf("%q is a timestamp, which differs in every run; check something that the agent chooses", s)
		}
	}
	return nil
}

func (c Check) validateLines() error {
	if c.Kind != LineCount && (len(c.Lines) == 0 || len(c.Lines) > MaxLines) {
		return fmt.Errorf("`lines` has %d lines; give 1 to %d", len(c.Lines), MaxLines)
	}
	for i, line := range append(slices.Clip(c.Lines), c.Line) {
		if strings.Contains(line, "\n") {
			return fmt.Errorf("%s holds a line break, which no line does; give each line by itself", Quote(line))
		}
		if i < len(c.Lines) && slices.Contains(c.Lines[:i], line) {
			return fmt.Errorf("`lines` has %s twice; to ask for repeats, use line_count", Quote(line))
		}
	}
	return nil
}

func (c Check) validatePointer() error {
	if !strings.HasPrefix(c.Pointer, "/") && (c.Pointer != "" || c.Kind != MemberCount) {
		return fmt.Errorf("the pointer %q does not start with /; write it like \"/items/0\"", c.Pointer)
	}
	if _, ok := parseSelector(c.Matching); c.Matching != "" && !ok {
		return fmt.Errorf("`matching` is %q, which is no selector; write it like \"[name=row][@id=7]\"", c.Matching)
	}
	if _, isNumber := c.Value.(float64); c.Tolerance != nil && (!isNumber || *c.Tolerance < 0) {
		return errors.New("`tolerance` must be 0 or more, and `value` a number; change them or remove `tolerance`")
	}
	if value, _ := c.Value.(string); c.Kind == TextContains && (value == "" || c.NormalizeWhitespace && Collapse(value) == "") {
		return errors.New("`value` is blank, so every text contains it; give the text to look for")
	}
	return nil
}
