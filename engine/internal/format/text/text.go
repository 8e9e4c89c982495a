// Package text reads files as people save them and writes JSON one way.
package text

import (
	"bytes"
	"strings"
)

// Newlines turns CRLF into LF, so that a checkout's line endings shape no output.
func Newlines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// WithoutBreak drops a final LF or CRLF. A lone CR is no line break.
func WithoutBreak(line string) string {
	if line, ok := strings.CutSuffix(line, "\n"); ok {
		return strings.TrimSuffix(line, "\r")
	}
	return line
}

// Plural is "s" unless n is 1.
func Plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

// LineAt is the number of the line that holds an offset.
func LineAt[N int | int64](data []byte, offset N) int {
	return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
}
