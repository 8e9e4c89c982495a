// Package text reads files as people save them and writes JSON one way.
package text

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Decode turns a file that a person saved into UTF-8 without a byte order mark.
// UTF-16 with a mark, as PowerShell writes it, is accepted.
func Decode(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the text is not UTF-8; save it as UTF-8")
	}
	return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), nil
}

// Newlines turns CRLF into LF, so that a checkout's line endings shape no output.
func Newlines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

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
