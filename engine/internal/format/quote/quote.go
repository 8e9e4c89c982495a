// Package quote keeps users' text from becoming code or markup in what we write.
package quote

import (
	"fmt"
	"strings"
	"unicode"
)

// invisible is what breaks a line or hides in one. The set is fixed, so that
// outputs do not follow the Unicode version of the compiler.
func invisible(r rune) bool {
	return unicode.IsControl(r) || r == 0xfeff || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// String is a one-line literal that Python, TOML and JSON read alike.
func String(s string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case invisible(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String() + `"`
}

// Strings is a one-line list of what String gives.
func Strings(list []string) string {
	quoted := make([]string, len(list))
	for i, s := range list {
		quoted[i] = String(s)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Shell is one word for a POSIX shell.
func Shell(s string) string {
	if s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%") == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Line replaces line breaks and other invisible characters with spaces.
func Line(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if invisible(r) {
			return ' '
		}
		return r
	}, s))
}

// Markdown is inline text on one line. It may start a paragraph or a list item.
func Markdown(s string) string {
	s = Line(s)
	afterNumber := len(s) - len(strings.TrimLeft(s, "0123456789"))
	var out strings.Builder
	for i, r := range s {
		startsBlock := i == 0 && strings.ContainsRune("-+=", r) || i > 0 && i == afterNumber && strings.ContainsRune(".)", r)
		if startsBlock || strings.ContainsRune("\\`*_[]<>&#|~$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Code is a Markdown code span on one line, which shows invisible characters as escapes.
func Code(s string) string {
	if s == "" || strings.ContainsFunc(s, invisible) {
		s = String(s)
	}
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	// A reader drops one space from each end when both have one.
	if len(fence) > 1 || s[0] == ' ' && strings.Trim(s, " ") != "" {
		s = " " + s + " "
	}
	return fence + s + fence
}
