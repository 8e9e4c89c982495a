// Package check defines the checks of a task and decides them on typed views.
// verifier/verify.py is the same evaluator in Python, and tests hold the two to
// the same verdicts.
package check

import (
	"bytes"
	"encoding/json"
	"strings"
)

// MaxPerTask and MaxLines are the limits of the task format.
const (
	MaxPerTask = 32
	MaxLines   = 100
)

// Kind says what a check asks.
type Kind string

// The kinds.
const (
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

// Kinds lists every kind.
var Kinds = []Kind{
	FilePresent, FileAbsent, LinesPresent, LinesAbsent, LineCount, ValueEquals, ValueAbsent,
	TextEquals, TextContains, MemberCount, RowPresent, RowAbsent, RowCount,
}

// ReadsContent reports whether the check asks more than whether its file exists.
func (c Check) ReadsContent() bool { return c.Kind != FilePresent && c.Kind != FileAbsent }

// HasPointer reports whether checks of this kind walk a pointer.
func (k Kind) HasPointer() bool {
	return k == ValueEquals || k == ValueAbsent || k == MemberCount || k.readsText()
}

func (k Kind) readsText() bool  { return k == TextEquals || k == TextContains }
func (k Kind) readsLines() bool { return k == LinesPresent || k == LinesAbsent || k == LineCount }
func (k Kind) readsRows() bool  { return k == RowPresent || k == RowAbsent || k == RowCount }
func (k Kind) counts() bool     { return k == LineCount || k == MemberCount || k == RowCount }

// Comparison is how a count is held to its bound. Its value is the field's name.
type Comparison string

// The comparisons.
const (
	Equals  Comparison = "equals"
	AtLeast Comparison = "at_least"
	AtMost  Comparison = "at_most"
)

// Bound is what a count must meet.
type Bound struct {
	Comparison Comparison
	N          int
}

// Exactly is the bound that n alone meets.
func Exactly(n int) Bound { return Bound{Equals, n} }

func (b Bound) metBy(count int) bool {
	switch b.Comparison {
	case AtLeast:
		return count >= b.N
	case AtMost:
		return count <= b.N
	}
	return count == b.N
}

// Check is one question about one file. Its kind decides which fields count.
type Check struct {
	ID   string
	Kind Kind
	File string

	Lines     []string
	Line      string // of line_count: `exact`, or `contains` under Substring
	Substring bool

	Pointer             string
	Value               any // a JSON tree with float64 numbers
	Tolerance           *float64
	NormalizeWhitespace bool
	TextAttribute       string
	Matching            string

	Table string
	Where map[string]any

	Bound Bound
}

type field struct {
	name  string
	value any
}

// arguments lists the fields that follow id, kind and file, as a task file has them.
func (c Check) arguments() []field {
	var fields []field
	add := func(wanted bool, name string, value any) {
		if wanted {
			fields = append(fields, field{name, value})
		}
	}
	add(c.Kind == LinesPresent || c.Kind == LinesAbsent, "lines", asList(c.Lines))
	add(c.Kind == LineCount && !c.Substring, "exact", c.Line)
	add(c.Kind == LineCount && c.Substring, "contains", c.Line)
	add(c.Kind.HasPointer(), "pointer", c.Pointer)
	add(c.Kind == ValueEquals || c.Kind.readsText(), "value", c.Value)
	if c.Tolerance != nil {
		add(true, "tolerance", *c.Tolerance)
	}
	add(c.NormalizeWhitespace, "normalize_whitespace", true)
	add(c.TextAttribute != "", "text_attribute", c.TextAttribute)
	add(c.Matching != "", "matching", c.Matching)
	add(c.Kind.readsRows(), "table", c.Table)
	add(len(c.Where) > 0, "where", c.Where)
	add(c.Kind.counts(), string(c.Bound.Comparison), float64(c.Bound.N))
	return fields
}

func asList(lines []string) []any {
	list := make([]any, len(lines))
	for i, line := range lines {
		list[i] = line
	}
	return list
}

// MarshalJSON writes the check as a task file has it.
func (c Check) MarshalJSON() ([]byte, error) {
	fields := append([]field{{"id", c.ID}, {"kind", string(c.Kind)}, {"file", c.File}}, c.arguments()...)
	if c.ID == "" {
		fields = fields[1:]
	}
	out := append(make([]byte, 0, 192), '{')
	for i, field := range fields {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = append(append(append(out, '"'), field.name...), `": `...)
		out = append(out, compactJSON(field.value)...)
	}
	return append(out, '}'), nil
}

// JSON is the check as one line of a task file.
func (c Check) JSON() string {
	encoded, _ := c.MarshalJSON()
	return string(encoded)
}

// compactJSON encodes a JSON tree, which cannot fail.
func compactJSON(value any) string {
	if s, ok := value.(string); ok && !strings.ContainsFunc(s, mayNeedEscape) {
		return `"` + s + `"`
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return string(bytes.TrimSuffix(out.Bytes(), []byte("\n")))
}

func mayNeedEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
