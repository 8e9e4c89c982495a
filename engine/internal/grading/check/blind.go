package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// Blind is the reason that a check looks at nothing.
type Blind struct {
	Missing string   // such as `the table "taks"`; empty for the file itself
	Present []string // the names that are there instead
}

// AlwaysMet reports whether every count meets the check's bound.
func (c Check) AlwaysMet() bool {
	return (c.Kind == LineCount || c.Kind == RowCount) && c.Bound == Bound{AtLeast, 0}
}

// Blind finds a file, table, column or key that the check names and entry lacks.
// A check that passes there passes whatever the file holds.
func (c Check) Blind(entry *view.Entry) *Blind {
	switch {
	case entry == nil:
		return new(Blind)
	case c.Kind.readsRows():
		tables := Member[map[string]any](entry.View, "tables")
		if tables[c.Table] == nil {
			return missing("table", c.Table, tables)
		}
		columns := map[string]any{}
		for _, column := range Member[[]any](tables[c.Table], "columns") {
			columns[column.(string)] = nil
		}
		for _, name := range slices.Sorted(maps.Keys(c.Where)) {
			if _, present := columns[name]; !present {
				return missing("column", name, columns)
			}
		}
	case c.Kind == ValueAbsent || c.Kind == MemberCount:
		t := walk(entry, c.Pointer)
		members, isArray := t.value.([]any)
		object, _ := t.value.(map[string]any)
		switch {
		case t.outcome == found:
			return blindSelector(c.Matching, members, t.role == children)
		case isArray && bracketed(t.segment):
			return blindSelector(t.segment, members, t.role == children)
		case !isArray || !isIndex(t.segment):
			return missing("key", t.segment, object)
		}
	}
	return nil
}

// Containers lists the tables, keys, tags and zip entries that the check reads or reads within.
func (c Check) Containers() []string {
	if c.Kind.readsRows() {
		return []string{c.Table}
	}
	var names []string
	for _, segment := range append(segments(c.Pointer), c.Matching) {
		conditions, isSelector := parseSelector(segment)
		if !isSelector && segment != "" {
			names = append(names, segment)
		}
		for _, condition := range conditions {
			if condition.mark == 0 && condition.key == "name" {
				names = append(names, condition.value)
			}
		}
	}
	return names
}

func missing(noun, name string, present map[string]any) *Blind {
	return &Blind{Missing: fmt.Sprintf("the %s %q", noun, name), Present: slices.Sorted(maps.Keys(present))}
}

// blindSelector finds a key that no member has. An empty array shows no keys, and proves nothing.
func blindSelector(written string, members []any, xml bool) *Blind {
	conditions, _ := parseSelector(written)
	for _, c := range conditions {
		isString := func(value any) bool { _, ok := value.(string); return ok }
		if len(members) == 0 || slices.ContainsFunc(members, func(member any) bool { return c.offers(member, xml, isString) }) {
			continue
		}
		keys := map[string]any{}
		for _, member := range members {
			if c.mark == '@' {
				member = Member[any](member, "attributes")
			}
			object, _ := member.(map[string]any)
			maps.Copy(keys, object)
		}
		return missing("string key", c.key, keys)
	}
	return nil
}
