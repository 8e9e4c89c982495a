// Package ini reads key files: lines of key=value, under headings such as [group].
package ini

import (
	"iter"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// Kind is the kind of a line.
type Kind int

// The kinds of line.
const (
	Heading Kind = iota
	Assignment
	Bare // A line without =, all of which is its Key.
)

// Line is a line that is neither blank nor a comment.
type Line struct {
	Kind Kind
	// Group is the name in the last heading, and is empty before the first.
	Group string
	// Key is trimmed. Value has lost only its leading spaces and tabs, and is not unescaped.
	Key, Value string
}

// Lines reads any text, so a caller judges by the lines whether it is a key file. A line ends at LF or CRLF.
func Lines(content string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		group := ""
		for written := range strings.Lines(content) {
			trimmed := strings.TrimFunc(written, text.IsSpace)
			if trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';' {
				continue
			}
			var line Line
			if isHeading(trimmed) {
				group = trimmed[1 : len(trimmed)-1]
				line = Line{Kind: Heading, Group: group}
			} else if key, value, isAssigned := strings.Cut(text.WithoutBreak(written), "="); isAssigned {
				line = Line{Assignment, group, strings.TrimFunc(key, text.IsSpace), strings.TrimLeft(value, " \t")}
			} else {
				line = Line{Kind: Bare, Group: group, Key: trimmed}
			}
			if !yield(line) {
				return
			}
		}
	}
}

// isHeading takes KDE's [a][b] for a heading, and [a]=[b] for an assignment.
func isHeading(line string) bool {
	if len(line) <= 2 || line[0] != '[' || line[len(line)-1] != ']' {
		return false
	}
	name := line[1 : len(line)-1]
	return !strings.Contains(name, "]") || !strings.Contains(name, "=")
}

// IsStrict reports whether content has a heading, and nothing but simple headings and assignments.
func IsStrict(content string) bool {
	hasHeading := false
	for line := range Lines(content) {
		if line.Kind == Bare || line.Kind == Assignment && line.Key == "" || line.Kind == Heading && strings.Contains(line.Group, "]") {
			return false
		}
		hasHeading = hasHeading || line.Kind == Heading
	}
	return hasHeading
}
