package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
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
	if _, known := kinds[c.Kind]; r.err == nil && !known {
		return c, fmt.Errorf("there is no kind %q; use one of %v", c.Kind, Kinds())
	}
	if r.has("id") {
		if c.ID = r.nonEmpty("id"); utf8.RuneCountInString(c.ID) > maxIDLength {
			r.failf("the id %q is longer than %d characters; shorten it", c.ID, maxIDLength)
		}
	}
	for _, argument := range kinds[c.Kind].arguments {
		argument.read(&r, &c)
	}
	r.refuseOthers(string(c.Kind))
	return c, r.err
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
func (r *reader) refuseOthers(kind string) {
	for _, name := range slices.Sorted(maps.Keys(r.fields)) {
		if kind != "" && !slices.Contains(r.known, name) {
			r.err = fmt.Errorf("%s has no field `%s`; its fields are `%s`", kind, name, strings.Join(r.known, "`, `"))
			return
		}
	}
}
