// Package check defines the checks of a task, and decides the listed ones, which ask
// one question of one file's view.
package check

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// MaxPerTask and MaxLines are the limits of the task format.
const (
	MaxPerTask = 32
	MaxLines   = 100
)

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
	File string // For matches_solution, it may be a folder, or empty for all that is owned.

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

	Free    []Freedom
	Require []string

	Wanted Wanted // of an answer

	Script string // Script is the label of a Python check's file.
}

type field struct {
	name  string
	value any
}

// arguments lists the fields that follow id and kind, as a task file has them.
func (c Check) arguments() (fields []field) {
	for _, argument := range kinds[c.Kind].arguments {
		fields = append(fields, argument.write(c)...)
	}
	return fields
}

// JSON is the check as one line of a task file.
func (c Check) JSON() string {
	var members []string
	for _, field := range slices.Concat(fieldIf(c.ID != "", "id", c.ID), []field{{"kind", c.Kind}}, c.arguments()) {
		members = append(members, `"`+field.name+`": `+view.Compact(field.value))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// MarshalJSON writes the check as a task file has it.
func (c Check) MarshalJSON() ([]byte, error) { return []byte(c.JSON()), nil }
