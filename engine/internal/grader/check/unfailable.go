package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Absence is something that a check names and a file lacks.
type Absence struct {
	Missing string   // such as `the table "taks"`; empty for the file itself
	Present []string // the names that are there instead
}

// AlwaysMet reports whether every count meets the check's bound.
func (c Check) AlwaysMet() bool {
	return (c.Kind == LineCount || c.Kind == RowCount) && c.Bound == Bound{AtLeast, 0}
}

// FindAbsence finds a file, table, column or key that the check names and entry lacks.
// A check that passes there passes whatever the file holds.
func (c Check) FindAbsence(entry *view.Entry) *Absence {
	switch {
	case entry == nil:
		return new(Absence)
	case c.Table != "":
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
			return absentKey(c.Matching, members, t.role == children)
		case isArray && bracketed(t.segment):
			return absentKey(t.segment, members, t.role == children)
		case !isArray || !isIndex(t.segment):
			return missing("key", t.segment, object)
		}
	}
	return nil
}

func missing(noun, name string, present map[string]any) *Absence {
	return &Absence{Missing: fmt.Sprintf("the %s %q", noun, name), Present: slices.Sorted(maps.Keys(present))}
}

// absentKey finds a key that no member has. An empty array shows no keys, and proves nothing.
func absentKey(written string, members []any, xml bool) *Absence {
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
