package text

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// The encodings of text. UTF-16 counts as text only after a byte order mark.
const (
	UTF8    = "utf-8"
	UTF16LE = "utf-16le"
	UTF16BE = "utf-16be"
)

// NULWindow is how far into a file a NUL marks it as binary.
const NULWindow = 8192

// File is the text of a file, and how it was saved.
type File struct {
	Text     string // Text is UTF-8, without the byte order mark.
	Encoding string // Encoding is empty for a binary file, which has no Text.
	HasMark  bool
	// IsMended is set if the file is not all in its encoding. A stray byte of UTF-8 is then read as
	// Windows-1252, and half a character of UTF-16 as U+FFFD.
	IsMended bool
}

// Read decodes a file as people really save it.
func Read(data []byte) File {
	if encoding := encodingOf(data); encoding != "" {
		return readAs(data, encoding)
	}
	return File{}
}

func readAs(data []byte, encoding string) File {
	file := File{Encoding: encoding, IsMended: !isValid(data, encoding)}
	if file.Encoding == UTF8 {
		file.Text = string(data)
	} else {
		// This decoder cannot fail, since it replaces what is malformed.
		decoded, _ := unicode.UTF16(unicode.Endianness(file.Encoding == UTF16LE), unicode.IgnoreBOM).NewDecoder().Bytes(data)
		file.Text = string(decoded)
	}
	file.Text, file.HasMark = strings.CutPrefix(file.Text, "\ufeff")
	if file.IsMended {
		file.Text = Mend(file.Text)
	}
	return file
}

// Decode is Read for a file that must be sound text, such as a manifest. A NUL is left for its parser to refuse.
func Decode(data []byte) ([]byte, error) {
	file := readAs(data, cmp.Or(encodingOf(data), UTF8))
	if file.IsMended {
		return nil, errors.New("the text is not UTF-8; save it as UTF-8")
	}
	return []byte(file.Text), nil
}

// Mend takes each byte that is not UTF-8 for Windows-1252, which is Latin-1 with the euro sign, curly quotes and the like.
func Mend(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if size == 1 {
			r = fromWindows1252(text[0])
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

// fromWindows1252 keeps apart the five bytes that have no letter, as browsers do.
func fromWindows1252(b byte) rune {
	if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}

// SoundEncoding reads a stream to its end without holding it. It names the encoding if Read would mend nothing.
// The reader's buffer must hold NULWindow bytes.
func SoundEncoding(reader *bufio.Reader) (string, error) {
	head, err := reader.Peek(NULWindow)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	for encoding := encodingOf(head); encoding != ""; {
		chunk, err := reader.Peek(reader.Size())
		if err == nil {
			chunk = wholeCharacters(chunk, encoding)
		} else if !errors.Is(err, io.EOF) {
			return "", err
		}
		if len(chunk) == 0 {
			return encoding, nil
		} else if !isValid(chunk, encoding) {
			break
		}
		_, _ = reader.Discard(len(chunk)) // These bytes are buffered.
	}
	return "", nil
}

// encodingOf is the only encoding that a file with this beginning can have.
func encodingOf(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return UTF16LE
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return UTF16BE
	case bytes.IndexByte(head[:min(len(head), NULWindow)], 0) >= 0:
		return ""
	}
	return UTF8
}

// isValid reports whether data is whole characters. A NUL in UTF-16 is a sign of another encoding, such as UTF-32.
func isValid(data []byte, encoding string) bool {
	if encoding == UTF8 {
		return utf8.Valid(data)
	}
	for ; len(data) >= 2; data = data[2:] {
		r := codeUnit(data, encoding)
		if utf16.IsSurrogate(r) {
			data = data[2:]
			if len(data) < 2 || utf16.DecodeRune(r, codeUnit(data, encoding)) == utf8.RuneError {
				return false
			}
		} else if r == 0 {
			return false
		}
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

// IsSpace is JavaScript's white space, with which typed views are defined.
func IsSpace(r rune) bool {
	switch r {
	case ' ', '\t', '\n', '\v', '\f', '\r', 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000, 0xfeff:
		return true
	}
	return 0x2000 <= r && r <= 0x200a
}
