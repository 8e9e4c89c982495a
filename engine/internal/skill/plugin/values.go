package plugin

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
)

// object is JSON as it was written. A struct would drop the fields that we do not know.
type object = map[string]any

// textOf is the value if that is a string, and otherwise "".
func textOf(value any) string {
	text, _ := value.(string)
	return text
}

// objectOf is the value if that is an object, and otherwise nil.
func objectOf(value any) object {
	fields, _ := value.(object)
	return fields
}

// listOf reads a field that holds one item or a list of them.
func listOf(value any) []any {
	if list, isList := value.([]any); isList || value == nil {
		return list
	}
	return []any{value}
}

// inOrder yields a map by its keys' order, so that messages and outputs never vary.
func inOrder[V any](values map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if !yield(key, values[key]) {
				return
			}
		}
	}
}

// sortedSet is never nil, so that a report has a list in its place.
func sortedSet(names []string) []string {
	return append([]string{}, slices.Compact(slices.Sorted(slices.Values(names)))...)
}

// mapText copies a value, with each string within it changed.
func mapText(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapText(item, change)
		}
		return items
	case object:
		fields := object{}
		for key, field := range inOrder(value) {
			fields[key] = mapText(field, change)
		}
		return fields
	}
	return value
}

// textsIn lists the strings within a value.
func textsIn(value any) (texts []string) {
	mapText(value, func(text string) string {
		texts = append(texts, text)
		return text
	})
	return texts
}

func copyOf(fields object) object {
	return objectOf(mapText(fields, func(text string) string { return text }))
}

// setIn sets a field of the object that is under key, which it makes if there is none.
func setIn(fields object, key, name string, value any) {
	if objectOf(fields[key]) == nil {
		fields[key] = object{}
	}
	objectOf(fields[key])[name] = value
}

// merge lays one object over another, at every depth. A null removes a field.
func merge(into, from object) {
	for key, value := range from {
		switch {
		case value == nil:
			delete(into, key)
		case objectOf(value) != nil && objectOf(into[key]) != nil:
			merge(objectOf(into[key]), objectOf(value))
		default:
			into[key] = value
		}
	}
}

// encodedValues is an attribute whose values json.encode has made.
type encodedValues map[string]string

func (e encodedValues) decode(attribute string) (object, error) {
	values := object{}
	for key, encoded := range inOrder(e) {
		var value any
		if err := action.DecodeAttribute(encoded, &value); err != nil {
			return nil, fmt.Errorf("%s: the value of %q is not JSON: %w; write it with json.encode", attribute, key, err)
		}
		values[key] = value
	}
	return values, nil
}
