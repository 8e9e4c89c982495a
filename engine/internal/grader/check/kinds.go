package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Kind says what a check asks.
type Kind string

// The kinds.
const (
	MatchesSolution Kind = "matches_solution"
	Python          Kind = "python"
	Answer          Kind = "answer"

	FilePresent  Kind = "file_present"
	FileAbsent   Kind = "file_absent"
	LinesPresent Kind = "lines_present"
	LinesAbsent  Kind = "lines_absent"
	LineCount    Kind = "line_count"
	ValueEquals  Kind = "value_equals"
	ValueAbsent  Kind = "value_absent"
	TextEquals   Kind = "text_equals"
	TextContains Kind = "text_contains"
	MemberCount  Kind = "member_count"
	RowPresent   Kind = "row_present"
	RowAbsent    Kind = "row_absent"
	RowCount     Kind = "row_count"
)

// OtherFilesID is the id of the matches_solution that the build adds behind listed and Python checks.
const OtherFilesID = "other-files"

// ModesAndLinksID is the id of the one that it adds there for a task's `modes` and `links`.
const ModesAndLinksID = "modes-and-links"

// kind is all that is known of a Kind.
type kind struct {
	arguments []*argument
	expected  func(Check) string

	// Only a listed check has the rest.
	formats     []string // formats holds the views that the check reads. Without any, it asks only whether the file exists.
	decide      func(Check, *view.Entry) Result
	withoutFile func(Check) bool
}

var (
	textViews       = []string{view.Text}
	databaseViews   = []string{view.SQLite}
	markupViews     = []string{view.XML, view.Zip}
	structuredViews = []string{view.JSON, view.KeyFile, view.SQLite, view.Text, view.XML, view.Zip}
)

func passes(Check) bool      { return true }
func fails(Check) bool       { return false }
func meetsNone(c Check) bool { return c.Bound.metBy(0) }

var kinds = map[Kind]kind{
	MatchesSolution: {
		arguments: []*argument{pathArgument, freeArgument, requireArgument},
		expected: func(c Check) string {
			switch c.ID {
			case OtherFilesID:
				return "the user's other files as they were"
			case ModesAndLinksID:
				return "the solution's modes and links"
			}
			return "the home as the solution leaves it"
		},
	},
	Python: {
		arguments: []*argument{scriptArgument},
		expected:  func(c Check) string { return "that " + c.Script + " accepts the home" },
	},
	Answer: {arguments: []*argument{answerArgument}, expected: Check.wantedAnswer},
	FilePresent: {
		arguments: []*argument{fileArgument}, withoutFile: fails,
		expected: func(Check) string { return "the file" },
		decide:   func(Check, *view.Entry) Result { return decided(true, "the file") },
	},
	FileAbsent: {
		arguments: []*argument{fileArgument}, withoutFile: passes,
		expected: func(Check) string { return "no file" },
		decide:   func(Check, *view.Entry) Result { return decided(false, "the file") },
	},
	LinesPresent: {
		arguments: []*argument{fileArgument, linesArgument}, formats: textViews, withoutFile: fails, decide: linesPresent,
		expected: func(c Check) string { return "the lines " + Quote(c.Lines) },
	},
	LinesAbsent: {
		arguments: []*argument{fileArgument, linesArgument}, formats: textViews, withoutFile: passes, decide: linesAbsent,
		expected: func(c Check) string { return "none of the lines " + Quote(c.Lines) },
	},
	LineCount: {
		arguments: []*argument{fileArgument, lineArgument, boundArgument}, formats: textViews, withoutFile: meetsNone, decide: lineCount,
		expected: Check.countedLines,
	},
	ValueEquals: {
		arguments: []*argument{fileArgument, pointerArgument, valueArgument}, formats: structuredViews, withoutFile: fails, decide: valueEquals,
		expected: Check.wantedValue,
	},
	ValueAbsent: {
		arguments: []*argument{fileArgument, pointerArgument}, formats: structuredViews, withoutFile: passes, decide: valueAbsent,
		expected: func(c Check) string { return "nothing" + c.atPointer() },
	},
	TextEquals: {
		arguments: []*argument{fileArgument, pointerArgument, textArgument}, formats: markupViews, withoutFile: fails,
		expected: func(c Check) string { return "the text " + Quote(c.Value) + c.atPointer() },
		decide: func(c Check, entry *view.Entry) Result {
			return c.judgeText(entry, func(got, wanted string) bool { return got == wanted })
		},
	},
	TextContains: {
		arguments: []*argument{fileArgument, pointerArgument, textArgument}, formats: markupViews, withoutFile: fails,
		expected: func(c Check) string { return "text containing " + Quote(c.Value) + c.atPointer() },
		decide:   func(c Check, entry *view.Entry) Result { return c.judgeText(entry, strings.Contains) },
	},
	MemberCount: {
		arguments: []*argument{fileArgument, pointerArgument, matchingArgument, boundArgument}, formats: structuredViews, withoutFile: fails,
		expected: Check.countedMembers, decide: memberCount,
	},
	RowPresent: {
		arguments: []*argument{fileArgument, rowsArgument}, formats: databaseViews, withoutFile: fails,
		expected: func(c Check) string { return c.inTable("a row") },
		decide:   func(c Check, entry *view.Entry) Result { return c.rowsMeet(entry, Bound{AtLeast, 1}, true) },
	},
	RowAbsent: {
		arguments: []*argument{fileArgument, rowsArgument}, formats: databaseViews, withoutFile: passes,
		expected: func(c Check) string { return c.inTable("no row") },
		decide:   func(c Check, entry *view.Entry) Result { return c.rowsMeet(entry, Bound{Equals, 0}, false) },
	},
	RowCount: {
		arguments: []*argument{fileArgument, rowsArgument, boundArgument}, formats: databaseViews, withoutFile: meetsNone,
		expected: func(c Check) string { return c.inTable(c.Bound.of("row")) },
		decide:   func(c Check, entry *view.Entry) Result { return c.rowsMeet(entry, c.Bound, false) },
	},
}

// Kinds lists every kind.
func Kinds() []Kind { return slices.Sorted(maps.Keys(kinds)) }

// IsListed reports whether the check asks one question of one file's view.
func (c Check) IsListed() bool { return kinds[c.Kind].decide != nil }

// ReadsContent reports whether a listed check asks more than whether its file exists.
func (c Check) ReadsContent() bool { return kinds[c.Kind].formats != nil }

// HasPointer reports whether the check walks a pointer.
func (c Check) HasPointer() bool { return slices.Contains(kinds[c.Kind].arguments, pointerArgument) }
