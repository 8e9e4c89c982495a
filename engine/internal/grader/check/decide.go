package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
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

// Decide answers a listed check on its file's entry, which is nil if there is no file.
func (c Check) Decide(entry *view.Entry) Result {
	k := kinds[c.Kind]
	switch {
	case k.decide == nil:
		return undecided("a kind of check that no view can answer")
	case entry == nil:
		return decided(k.withoutFile(c), "no file")
	case k.formats == nil:
	case entry.Error != "":
		return undecided("a file that cannot be read (%s)", entry.Error)
	case !slices.Contains(k.formats, entry.Format):
		return decided(false, "a file in %s format, which %s cannot read", entry.Format, c.Kind)
	}
	return k.decide(c, entry)
}

// splitLines parts the check's lines into those that the file has and those that it lacks.
func (c Check) splitLines(entry *view.Entry) (seen, missing []string) {
	for _, wanted := range c.Lines {
		if slices.Contains(Member[[]any](entry.View, "lines"), any(wanted)) {
			seen = append(seen, wanted)
		} else {
			missing = append(missing, wanted)
		}
	}
	return seen, missing
}

func linesPresent(c Check, entry *view.Entry) Result {
	_, missing := c.splitLines(entry)
	if missing == nil {
		return decided(true, "all of them")
	} else if entry.Truncated {
		return cutShort()
	}
	return decided(false, "no %s among the lines %s", quoted{missing}, quoted{Member[[]any](entry.View, "lines")})
}

func linesAbsent(c Check, entry *view.Entry) Result {
	seen, _ := c.splitLines(entry)
	if entry.Truncated {
		return cutShort()
	} else if seen == nil {
		return decided(true, "none of them")
	}
	return decided(false, "%s", quoted{seen})
}

func lineCount(c Check, entry *view.Entry) Result {
	if entry.Truncated {
		return cutShort()
	}
	count := 0
	for _, line := range Member[[]any](entry.View, "lines") {
		if line, _ := line.(string); line == c.Line || c.Substring && strings.Contains(line, c.Line) {
			count++
		}
	}
	return decided(c.Bound.metBy(count), "%d such line%s", count, text.Plural(count))
}

// rowsMeet holds the number of matching rows to a bound.
func (c Check) rowsMeet(entry *view.Entry, bound Bound, oneSettlesIt bool) Result {
	table, known := Member[map[string]any](entry.View, "tables")[c.Table]
	if problem := Member[any](table, "error"); problem != nil {
		return undecided("a table that cannot be read (%v)", problem)
	}
	count := countRows(table, c.Where)
	cut := Member[bool](table, "truncated") || !known && Member[bool](entry.View, "tables_truncated")
	if cut && (!oneSettlesIt || count == 0) {
		return cutShort()
	} else if !known {
		return decided(bound.metBy(0), "no such table")
	}
	return decided(bound.metBy(count), "%d such row%s", count, text.Plural(count))
}

// countRows counts the rows of a table's view that have all the cells of where.
func countRows(table any, where map[string]any) int {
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

// stopped gives the verdict of a walk that did not reach a value which can be judged.
// needsWholeView says whether what a truncated view leaves out could change the verdict.
func (t target) stopped(needsWholeView, passesOnNothing bool) (Result, bool) {
	switch {
	case t.outcome == unreadable:
		return undecided("a zip entry that cannot be read (%s)", Member[string](t.value, "view_error")), true
	case t.outcome == opaque:
		return decided(false, "a binary zip entry"), true
	case t.truncated && t.selected:
		return cutShort(), true
	case t.outcome == unresolved && t.matches < 0:
		return decided(false, "that %s is no selector", quoted{t.segment}), true
	case t.outcome == unresolved:
		return decided(false, "%d matches for %s, where one is needed", t.matches, quoted{t.segment}), true
	case t.truncated && (needsWholeView || t.outcome == nothing):
		return cutShort(), true
	}
	return decided(passesOnNothing, "nothing at %s", quoted{t.segment}), t.outcome == nothing
}

func valueAbsent(c Check, entry *view.Entry) Result {
	t := walk(entry, c.Pointer)
	if result, stopped := t.stopped(true, true); stopped {
		return result
	}
	return decided(false, "%s", quoted{t.value})
}

func valueEquals(c Check, entry *view.Entry) Result {
	t := walk(entry, c.Pointer)
	if result, stopped := t.stopped(!IsScalar(c.Value) || c.Tolerance != nil && t.role == element, false); stopped {
		return result
	} else if c.Tolerance == nil {
		return decided(Equal(t.value, c.Value), "%s", quoted{t.value})
	}
	if t.role == element {
		t.value = WholeText(t.value)
	}
	number, ok := Number(t.value)
	wanted, _ := c.Value.(float64)
	return decided(ok && math.Abs(number-wanted) <= *c.Tolerance, "%s", quoted{t.value})
}

func memberCount(c Check, entry *view.Entry) Result {
	t := walk(entry, c.Pointer)
	members, isArray := t.value.([]any)
	if result, stopped := t.stopped(isArray, false); stopped {
		return result
	} else if !isArray {
		return decided(false, "%s, which is no array", quoted{t.value})
	}
	// Parse has checked the selector. Without one there is no condition, and every member counts.
	conditions, _ := parseSelector(c.Matching)
	count := len(conditions.pick(members, t.role == children))
	return decided(c.Bound.metBy(count), "%d such member%s", count, text.Plural(count))
}

func (c Check) judgeText(entry *view.Entry, passes func(got, wanted string) bool) Result {
	t := walk(entry, c.Pointer)
	if result, stopped := t.stopped(t.role == element, false); stopped {
		return result
	}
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
	return decided(passes(got, wanted), "%s", quoted{got})
}
