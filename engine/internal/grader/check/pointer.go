package check

import (
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

func segments(pointer string) []string {
	parts := strings.Split(pointer, "/")[1:]
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(part, "~1", "/"), "~0", "~")
	}
	return parts
}

// role is what a value is within its view. Shape alone cannot tell, since a
// JSON file may imitate an element or a zip listing.
type role int

const (
	plain role = iota
	xmlView
	element
	children
	attributes
	xmlString // a text node or an attribute's value
	zipView
	zipEntries
	zipEntry
)

func rootRole(format string) role {
	switch format {
	case view.XML:
		return xmlView
	case view.Zip:
		return zipView
	}
	return plain
}

func (r role) below(segment string, value any) role {
	_, isString := value.(string)
	switch {
	case r == xmlView && segment == "root", r == children && !isString:
		return element
	case r == element && segment == "children":
		return children
	case r == element && segment == "attributes":
		return attributes
	case r == children, r == attributes:
		return xmlString
	case r == zipView && segment == "entries":
		return zipEntries
	case r == zipEntries:
		return zipEntry
	}
	return plain
}

type outcome int

const (
	found outcome = iota
	nothing
	unresolved
	unreadable // the pointer enters a zip entry that could not be read
	opaque     // the pointer enters a binary zip entry
)

// target is where a walk ended. Unless something was found, value is the last
// value reached, and segment is the one that led nowhere.
type target struct {
	outcome   outcome
	value     any
	role      role
	segment   string
	matches   int  // of segment, if it is a selector
	truncated bool // of the file, or of the zip entry entered
	selected  bool // a selector was applied within it
}

func walk(entry *view.Entry, pointer string) target {
	t := target{value: entry.View, role: rootRole(entry.Format)}
	t.truncated = isTruncated(entry.Format, entry.View)
	parts := segments(pointer)
	for i := 0; i < len(parts) && t.outcome == found; i++ {
		t.segment = parts[i]
		switch value := t.value.(type) {
		case map[string]any:
			t.enterObject(value)
		case []any:
			t.enterArray(value, i == len(parts)-1)
		default:
			t.outcome = nothing
		}
	}
	return t
}

func (t *target) step(value any) {
	t.value, t.role = value, t.role.below(t.segment, value)
	if t.role == zipEntry {
		// A listed entry is whole, however many others were left out.
		t.truncated, t.selected = false, false
	}
}

func (t *target) enterObject(object map[string]any) {
	member, present := object[t.segment]
	switch {
	case !present:
		t.outcome = nothing
	case t.role != zipEntry || t.segment != "view":
		t.step(member)
	case object["view_error"] != nil:
		t.outcome = unreadable
	case object["format"] == view.Binary:
		t.outcome = opaque
	default:
		format := Member[string](object, "format")
		t.value, t.role, t.truncated = member, rootRole(format), isTruncated(format, member)
	}
}

func (t *target) enterArray(members []any, last bool) {
	if !bracketed(t.segment) {
		if index, err := strconv.Atoi(t.segment); err == nil && isIndex(t.segment) && index < len(members) {
			t.step(members[index])
		} else {
			t.outcome = nothing
		}
		return
	}
	conditions, ok := parseSelector(t.segment)
	if !ok {
		t.outcome, t.matches = unresolved, -1
		return
	}
	picked := conditions.pick(members, t.role == children)
	t.selected, t.matches = true, len(picked)
	switch {
	case len(picked) == 1:
		t.step(members[picked[0]])
	case len(picked) == 0 && last:
		t.outcome = nothing
	default:
		t.outcome = unresolved
	}
}

func isIndex(segment string) bool {
	return segment == "0" || segment != "" && segment[0] != '0' && strings.Trim(segment, "0123456789") == ""
}

func isTruncated(format string, content any) bool {
	switch format {
	case view.Text, view.XML, view.Zip:
		return Member[bool](content, "truncated")
	case view.SQLite:
		for _, table := range Member[map[string]any](content, "tables") {
			if Member[bool](table, "truncated") || Member[any](table, "error") != nil {
				return true
			}
		}
		return Member[bool](content, "tables_truncated")
	}
	return false
}
