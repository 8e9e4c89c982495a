// Package script finds what a JavaScript or TypeScript file imports. It reads tokens
// and not a syntax tree, which is enough to tell code from comments and strings: a
// bundler's output has many that look like imports.
package script

import (
	"bytes"
	"slices"
	"strings"
)

// maxName is above the length of any path or package name.
const maxName = 256

// References is what a file names.
type References struct {
	Imports  []string // What import, export and require name literally.
	Strings  []string // Other short strings, which may name a worker or a plugin.
	Computed bool     // It imports something whose name is known only at run time.
}

type scanner struct {
	References
	rest []byte
	// recent has the last tokens, the latest first. Any literal is a quotation mark.
	recent [4]string
	// braces has, for each open brace, whether it is the ${ of a template.
	braces []bool
}

// Scan reads a file.
func Scan(source []byte) References {
	s := scanner{rest: source}
	if bytes.HasPrefix(source, []byte("#!")) {
		s.skipPast("\n")
	}
	for len(s.rest) > 0 {
		s.step()
	}
	return s.References
}

func (s *scanner) step() {
	switch c := s.rest[0]; {
	case c <= ' ':
		s.rest = s.rest[1:]
	case bytes.HasPrefix(s.rest, []byte("//")):
		s.skipPast("\n")
	case bytes.HasPrefix(s.rest, []byte("/*")):
		s.rest = s.rest[2:]
		s.skipPast("*/")
	case c == '"' || c == '\'' || c == '`':
		s.literal(c, true)
	case c == '}' && len(s.braces) > 0 && s.braces[len(s.braces)-1]:
		s.braces = s.braces[:len(s.braces)-1]
		s.literal('`', false)
	case c == '/' && s.expectsValue():
		s.skipRegexp()
	case isWordByte(c):
		end := 1
		for end < len(s.rest) && isWordByte(s.rest[end]) {
			end++
		}
		s.take(end)
	default:
		if c == '{' {
			s.braces = append(s.braces, false)
		} else if c == '}' && len(s.braces) > 0 {
			s.braces = s.braces[:len(s.braces)-1]
		}
		s.take(1)
	}
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func (s *scanner) skipPast(end string) { _, s.rest, _ = bytes.Cut(s.rest, []byte(end)) }

func (s *scanner) take(length int) {
	s.Computed = s.Computed || s.inImportCall() && s.rest[0] != ')'
	s.push(string(s.rest[:length]))
	s.rest = s.rest[length:]
}

func (s *scanner) push(token string) {
	s.recent = [4]string{token, s.recent[0], s.recent[1], s.recent[2]}
}

// isRequire also knows the names that bundlers and createRequire's users give it.
func isRequire(word string) bool {
	return strings.HasSuffix(strings.TrimRight(word, "0123456789$"), "require")
}

func (s *scanner) inImportCall() bool {
	r := s.recent
	return r[0] == "(" && (r[1] == "import" && r[2] != "." || isRequire(r[1]) || r[1] == "resolve" && (isRequire(r[3]) || r[3] == "meta"))
}

// literal reads a string, or a template as far as its next ${. atStart is false for what follows one.
func (s *scanner) literal(quote byte, atStart bool) {
	end := 1
	for ; end < len(s.rest) && s.rest[end] != quote && (quote == '`' || s.rest[end] != '\n'); end++ {
		if s.rest[end] == '\\' {
			end++
		} else if quote == '`' && bytes.HasPrefix(s.rest[end:], []byte("${")) {
			s.Computed = s.Computed || atStart && s.inImportCall()
			s.braces, s.rest = append(s.braces, true), s.rest[end+2:]
			s.push("{")
			return
		}
	}
	value := s.rest[1:min(end, len(s.rest))]
	s.rest = s.rest[min(end+1, len(s.rest)):]
	following := bytes.TrimLeft(s.rest, " \t\r\n")
	switch {
	case !atStart || len(value) > maxName:
	case s.inImportCall() && bytes.HasPrefix(following, []byte("+")):
		s.Computed = true
	case s.inImportCall(), s.recent[0] == "from", s.recent[0] == "import":
		s.Imports = append(s.Imports, string(value))
	case !bytes.HasPrefix(following, []byte(":")): // A key, as in a copy of package.json, loads nothing.
		s.Strings = append(s.Strings, string(value))
	}
	s.push(`"`)
}

var wordsBeforeValues = []string{"return", "typeof", "case", "in", "of", "void", "delete", "throw", "else", "yield", "await"}

// expectsValue reports whether a slash starts a regular expression. A wrong guess
// costs the rest of the line at most.
func (s *scanner) expectsValue() bool {
	last := s.recent[0]
	return last == "" || !isWordByte(last[0]) && !strings.Contains(`")]`, last) || slices.Contains(wordsBeforeValues, last)
}

func (s *scanner) skipRegexp() {
	inClass := false
	for end := 1; end < len(s.rest) && s.rest[end] != '\n'; end++ {
		switch c := s.rest[end]; {
		case c == '\\':
			end++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			s.rest = s.rest[end+1:]
			s.push(`"`)
			return
		}
	}
	s.take(1)
}
