package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// Verdict is a check's answer. Grading counts Undecided as a failure.
type Verdict string

// The verdicts.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "fail"
	Undecided Verdict = "undecided"
)

// Result is a verdict and its grounds.
type Result struct {
	Verdict Verdict

	// Most results are never shown, so the sentence is put together on demand.
	format string
	args   []any
}

// Saw says what the check found.
func (r Result) Saw() string { return fmt.Sprintf(r.format, r.args...) }

type quoted struct{ value any }

func (q quoted) String() string { return Quote(q.value) }

func decided(passes bool, format string, args ...any) Result {
	if passes {
		return Result{Pass, format, args}
	}
	return Result{Fail, format, args}
}

func undecided(format string, args ...any) Result { return Result{Undecided, format, args} }

func cutShort() Result { return undecided("%s", view.CutShortReason) }

// Decide answers the check on its file's entry, which is nil if there is no file.
func (c Check) Decide(entry *view.Entry) Result {
	switch {
	case entry == nil:
		return decided(c.passesWithoutFile(), "no file")
	case !c.ReadsContent():
		return decided(c.Kind == FilePresent, "the file")
	case entry.Error != "":
		return undecided("a file that cannot be read (%s)", entry.Error)
	case entry.Format == view.Binary,
		c.Kind.readsLines() && entry.Format != view.Text,
		c.Kind.readsRows() && entry.Format != view.SQLite,
		c.Kind.readsText() && entry.Format != view.XML && entry.Format != view.Zip:
		return decided(false, "a file in %s format, which %s cannot read", entry.Format, c.Kind)
	case c.Kind.readsLines():
		return c.decideLines(entry.View)
	case c.Kind.readsRows():
		return c.decideRows(entry.View)
	}
	return c.decidePointer(walk(entry, c.Pointer))
}

func (c Check) passesWithoutFile() bool {
	switch c.Kind {
	case FileAbsent, LinesAbsent, ValueAbsent, RowAbsent:
		return true
	case LineCount, RowCount:
		return c.Bound.metBy(0)
	}
	return false
}

func (c Check) decideLines(content any) Result {
	lines, truncated := Member[[]any](content, "lines"), Member[bool](content, "truncated")
	if truncated && c.Kind != LinesPresent {
		return cutShort()
	}
	if c.Kind == LineCount {
		count := 0
		for _, line := range lines {
			if line, _ := line.(string); line == c.Line || c.Substring && strings.Contains(line, c.Line) {
				count++
			}
		}
		return decided(c.Bound.metBy(count), "%d such line%s", count, text.Plural(count))
	}
	var seen, missing []string
	for _, wanted := range c.Lines {
		if slices.ContainsFunc(lines, func(line any) bool { return line == wanted }) {
			seen = append(seen, wanted)
		} else {
			missing = append(missing, wanted)
		}
	}
	switch {
	case c.Kind == LinesAbsent && seen == nil:
		return decided(true, "none of them")
	case c.Kind == LinesAbsent:
		return decided(false, "%s", quoted{seen})
	case missing == nil:
		return decided(true, "all of them")
	case truncated:
		return cutShort()
	}
	return decided(false, "no %s among the lines %s", quoted{missing}, quoted{lines})
}

func (c Check) decideRows(content any) Result {
	table, known := Member[map[string]any](content, "tables")[c.Table]
	if problem := Member[any](table, "error"); problem != nil {
		return undecided("a table that cannot be read (%v)", problem)
	}
	count := CountRows(table, c.Where)
	cut := Member[bool](table, "truncated") || !known && Member[bool](content, "tables_truncated")
	if cut && (c.Kind != RowPresent || count == 0) {
		return cutShort()
	}
	passes := c.Kind == RowPresent && count > 0 || c.Kind == RowAbsent && count == 0 || c.Kind == RowCount && c.Bound.metBy(count)
	if !known {
		return decided(passes, "no such table")
	}
	return decided(passes, "%d such row%s", count, text.Plural(count))
}

// CountRows counts the rows of a table's view that have all the cells of where.
func CountRows(table any, where map[string]any) int {
	columns := Member[[]any](table, "columns")
	wanted := make(map[int]any, len(where))
	for name, value := range where {
		position := slices.Index(columns, any(name))
		if position < 0 {
			return 0
		}
		wanted[position] = value
	}
	count := 0
rows:
	for _, row := range Member[[]any](table, "rows") {
		for position, value := range wanted {
			if !Equal(row.([]any)[position], value) {
				continue rows
			}
		}
		count++
	}
	return count
}

func (c Check) decidePointer(t target) Result {
	switch {
	case t.outcome == unreadable:
		return undecided("a zip entry that cannot be read (%s)", Member[string](t.value, "view_error"))
	case t.outcome == opaque:
		return decided(false, "a binary zip entry")
	case t.truncated && t.selected:
		return cutShort()
	case t.outcome == unresolved && t.matches < 0:
		return decided(false, "that %s is no selector", quoted{t.segment})
	case t.outcome == unresolved:
		return decided(false, "%d matches for %s, where one is needed", t.matches, quoted{t.segment})
	case t.truncated && c.needsWholeView(t):
		return cutShort()
	case t.outcome == nothing:
		return decided(c.Kind == ValueAbsent, "nothing at %s", quoted{t.segment})
	case c.Kind == ValueAbsent:
		return decided(false, "%s", quoted{t.value})
	case c.Kind == ValueEquals:
		return c.decideValue(t)
	case c.Kind == MemberCount:
		return c.decideMembers(t)
	}
	return c.decideText(t)
}

// needsWholeView reports whether what a truncated view leaves out could change the verdict.
func (c Check) needsWholeView(t target) bool {
	if t.outcome == nothing || c.Kind == ValueAbsent {
		return true
	}
	switch c.Kind {
	case ValueEquals:
		return !IsScalar(c.Value) || c.Tolerance != nil && t.role == element
	case MemberCount:
		_, isArray := t.value.([]any)
		return isArray
	}
	return t.role == element
}

func (c Check) decideValue(t target) Result {
	if c.Tolerance == nil {
		return decided(Equal(t.value, c.Value), "%s", quoted{t.value})
	}
	if t.role == element {
		t.value = WholeText(t.value)
	}
	number, ok := Number(t.value)
	wanted, _ := c.Value.(float64)
	return decided(ok && math.Abs(number-wanted) <= *c.Tolerance, "%s", quoted{t.value})
}

func (c Check) decideMembers(t target) Result {
	members, isArray := t.value.([]any)
	if !isArray {
		return decided(false, "%s, which is no array", quoted{t.value})
	}
	count := len(members)
	if c.Matching != "" {
		count = len(Select(c.Matching, members, t.role == children))
	}
	return decided(c.Bound.metBy(count), "%d such member%s", count, text.Plural(count))
}

func (c Check) decideText(t target) Result {
	var got string
	switch {
	case t.role == element && c.TextAttribute != "":
		got = attributeText(t.value, c.TextAttribute)
	case t.role == element:
		got = WholeText(t.value)
	case t.role == xmlString && c.TextAttribute == "":
		got, _ = t.value.(string)
	default:
		return decided(false, "%s, which is no XML element", quoted{t.value})
	}
	wanted, _ := c.Value.(string)
	if c.NormalizeWhitespace {
		got, wanted = Collapse(got), Collapse(wanted)
	}
	return decided(got == wanted || c.Kind == TextContains && strings.Contains(got, wanted), "%s", quoted{got})
}
