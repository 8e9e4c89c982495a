package view

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The encodings of text. UTF-16 counts as text only after a byte order mark.
const (
	UTF8    = "utf-8"
	UTF16LE = "utf-16le"
	UTF16BE = "utf-16be"
)

// nulWindow is how far into a file a NUL marks it as binary.
const nulWindow = 8192

// encodingOf is the only encoding that a file with this beginning can have.
func encodingOf(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return UTF16LE
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return UTF16BE
	case bytes.IndexByte(head[:min(len(head), nulWindow)], 0) >= 0:
		return ""
	}
	return UTF8
}

// decode returns the text without its byte order mark, or no encoding when data is binary.
func decode(data []byte) (content, encoding string) {
	encoding = encodingOf(data)
	if encoding == "" || !validText(data, encoding) {
		return "", ""
	}
	if encoding == UTF8 {
		return strings.TrimPrefix(string(data), "\ufeff"), UTF8
	}
	var out strings.Builder
	out.Grow(len(data) / 2)
	eachUTF16(data[2:], encoding, func(r rune) { out.WriteRune(r) })
	return out.String(), encoding
}

func validText(data []byte, encoding string) bool {
	if encoding == UTF8 {
		return utf8.Valid(data)
	}
	return eachUTF16(data, encoding, func(rune) {})
}

// eachUTF16 reports whether data is whole characters, none of them NUL.
func eachUTF16(data []byte, encoding string, visit func(rune)) bool {
	for ; len(data) >= 2; data = data[2:] {
		r := codeUnit(data, encoding)
		if utf16.IsSurrogate(r) {
			if data = data[2:]; len(data) < 2 {
				return false
			}
			if r = utf16.DecodeRune(r, codeUnit(data, encoding)); r == utf8.RuneError {
				return false
			}
		}
		if r == 0 {
			return false
		}
		visit(r)
	}
	return len(data) == 0
}

func codeUnit(data []byte, encoding string) rune {
	if encoding == UTF16LE {
		return rune(data[1])<<8 | rune(data[0])
	}
	return rune(data[0])<<8 | rune(data[1])
}

// wholeCharacters drops the end of a full buffer where it may cut a character in two.
func wholeCharacters(chunk []byte, encoding string) []byte {
	end := len(chunk)
	if encoding != UTF8 {
		if last := codeUnit(chunk[end-2:], encoding); 0xd800 <= last && last < 0xdc00 {
			end -= 2
		}
		return chunk[:end]
	}
	for end--; end > len(chunk)-utf8.UTFMax && !utf8.RuneStart(chunk[end]); {
		end--
	}
	return chunk[:end]
}

// isSpace is JavaScript's white space, which the formats are defined with.
func isSpace(r rune) bool {
	switch r {
	case ' ', '\t', '\n', '\v', '\f', '\r', 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000, 0xfeff:
		return true
	}
	return 0x2000 <= r && r <= 0x200a
}
