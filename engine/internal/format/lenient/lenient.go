// Package lenient reads past the oddities that real files have, so that one of them
// does not make a whole file unreadable. lenient.py is the same in Python.
package lenient

import (
	"bytes"
	_ "embed"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Python is the source of the twin.
//
//go:embed lenient.py
var Python string

// nulWindow is how far into a file a NUL marks it as binary.
const nulWindow = 8192

// Text decodes a file, and names its encoding. A byte that is not UTF-8 is taken
// for Latin-1. The encoding is empty for a binary file.
func Text(data []byte) (text, encoding string) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		// This decoder cannot fail: it replaces what is malformed.
		decoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
		return string(decoded), "UTF-16"
	case bytes.IndexByte(data[:min(len(data), nulWindow)], 0) >= 0:
		return "", ""
	}
	encoding = "UTF-8"
	if rest, marked := bytes.CutPrefix(data, []byte("\xef\xbb\xbf")); marked {
		data, encoding = rest, "UTF-8 with a byte order mark"
	}
	if utf8.Valid(data) {
		return string(data), encoding
	}
	return Decode(data), Latin1
}

// Decode reads UTF-8, and takes any other byte for Latin-1.
func Decode(data []byte) string {
	var out strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size == 1 {
			r = rune(data[0])
		}
		out.WriteRune(r)
		data = data[size:]
	}
	return out.String()
}

// Latin1 is the encoding that Text gives for a file that is not all UTF-8.
const Latin1 = "Latin-1"

// JSON removes the comments and trailing commas that editors allow in settings.
// The twin's regular expressions would take Go several seconds for a file of 20 MB.
func JSON(text string) string {
	return dropOutsideStrings(dropOutsideStrings(text, commentLength), trailingCommaLength)
}

// dropOutsideStrings removes, at each place outside a string, as many bytes as unwanted counts there.
func dropOutsideStrings(text string, unwanted func(rest string) int) string {
	kept, inString := make([]byte, 0, len(text)), false
	for at := 0; at < len(text); {
		size := 1
		if text[at] == '"' {
			inString = !inString
		} else if inString && text[at] == '\\' {
			size = min(2, len(text)-at)
		} else if !inString {
			if dropped := unwanted(text[at:]); dropped > 0 {
				at += dropped
				continue
			}
		}
		kept, at = append(kept, text[at:at+size]...), at+size
	}
	return string(kept)
}

func commentLength(rest string) int {
	if strings.HasPrefix(rest, "//") {
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	} else if body, opens := strings.CutPrefix(rest, "/*"); opens {
		_, after, _ := strings.Cut(body, "*/")
		return len(rest) - len(after)
	}
	return 0
}

func trailingCommaLength(rest string) int {
	if after, isComma := strings.CutPrefix(rest, ","); isComma {
		if after = strings.TrimLeft(after, " \t\r\n"); strings.HasPrefix(after, "]") || strings.HasPrefix(after, "}") {
			return 1
		}
	}
	return 0
}
