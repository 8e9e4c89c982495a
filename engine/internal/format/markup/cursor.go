package markup

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// stop keeps the first error and skips the rest of the source, which ends every loop of the scanner.
func (s *Scanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.at = len(s.source)
}

func (s *Scanner) fail(fault string) {
	if s.err == nil {
		s.stop(&SyntaxError{Line: 1 + strings.Count(s.source[:s.at], "\n"), Fault: fault})
	}
}

// peek gives NUL, which no document holds, at the end of the source.
func (s *Scanner) peek() byte {
	if s.at < len(s.source) {
		return s.source[s.at]
	}
	return 0
}

func (s *Scanner) takeByte(wanted byte) bool {
	if s.peek() != wanted {
		return false
	}
	s.at++
	return true
}

func (s *Scanner) take(wanted string) bool {
	if !strings.HasPrefix(s.source[s.at:], wanted) {
		return false
	}
	s.at += len(wanted)
	return true
}

func (s *Scanner) expect(wanted string) {
	if !s.take(wanted) {
		s.fail("no " + wanted + " where one is needed")
	}
}

// space skips white space, and reports whether there was any.
func (s *Scanner) space() bool {
	source, start, at := s.source, s.at, s.at
	// The other control characters were refused at the start.
	for at < len(source) && source[at] <= ' ' {
		at++
	}
	s.at = at
	return at > start
}

func (s *Scanner) expectSpace() {
	if !s.space() {
		s.fail("no space where one is needed")
	}
}

// through skips past end, and returns what came before it.
func (s *Scanner) through(end string) string {
	before, _, found := strings.Cut(s.source[s.at:], end)
	if !found {
		s.fail("no " + end + " where one is needed")
		return ""
	}
	s.at += len(before) + len(end)
	return before
}

// The classes of bytes.
const (
	isLess = 1 << iota
	isAmpersand
	isBracket
	isBreak
	startsName // This class and the next hold only ASCII, and no colon.
	continuesName
)

var classes = func() (table [256]uint8) {
	for class, members := range map[uint8]string{
		isLess: "<", isAmpersand: "&", isBracket: "]", isBreak: "\n\t", continuesName: "0123456789.-",
		startsName | continuesName: "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_",
	} {
		for _, member := range members {
			table[member] = class
		}
	}
	return table
}()

// scanTo finds a byte or else the end of the text, and gives the classes of the bytes before it.
func scanTo(text string, wanted byte) (end int, seen uint8) {
	for end < len(text) && text[end] != wanted {
		seen |= classes[text[end]]
		end++
	}
	return end, seen
}

// name reads a name with at most one prefix.
func (s *Scanner) name() (name Name) {
	s.readName(&name)
	return name
}

func (s *Scanner) readName(name *Name) {
	start, local := s.at, s.at
	// This is a shortcut for the usual name of an element, which is in ASCII and has no prefix.
	if rest, length := s.source[start:], asciiNameLength(s.source[start:]); 0 < length && length < len(rest) && (rest[length] == ' ' || rest[length] == '>') {
		name.Written, name.Local, name.Namespace = rest[:length], rest[:length], ""
		s.at += length
		return
	}
	s.at += nameLength(s.source[start:])
	if s.at > start && s.takeByte(':') {
		local = s.at
		s.at += nameLength(s.source[local:])
	}
	if s.peek() == ':' || s.at == local && local > start {
		s.fail("a misplaced colon")
	} else if s.at == local {
		s.fail("no name where one is needed")
	}
	name.Written, name.Local, name.Namespace = s.source[start:s.at], s.source[local:s.at], ""
}

func asciiNameLength(text string) (length int) {
	if text != "" && classes[text[0]]&startsName != 0 {
		for length < len(text) && classes[text[length]]&continuesName != 0 {
			length++
		}
	}
	return length
}

// nameLength measures the name, without colons, that text starts with.
func nameLength(text string) int {
	length := asciiNameLength(text)
	if length == len(text) || text[length] < utf8.RuneSelf {
		return length
	}
	for i, r := range text {
		if !IsNameStart(r) && (i == 0 || !isNameRest(r)) {
			return i
		}
	}
	return len(text)
}

// IsNameStart reports whether a name may start with r, by the fifth edition of XML 1.0.
func IsNameStart(r rune) bool {
	if r < utf8.RuneSelf {
		return classes[r]&startsName != 0
	}
	return 0xc0 <= r && r <= 0x2ff && r != 0xd7 && r != 0xf7 || 0x370 <= r && r <= 0x1fff && r != 0x37e ||
		r == 0x200c || r == 0x200d || 0x2070 <= r && r <= 0x218f || 0x2c00 <= r && r <= 0x2fef ||
		0x3001 <= r && r <= 0xd7ff || 0xf900 <= r && r <= 0xfdcf || 0xfdf0 <= r && r <= 0xfffd ||
		0x10000 <= r && r <= 0xeffff
}

func isNameRest(r rune) bool {
	return '0' <= r && r <= '9' || r == '-' || r == '.' || r == 0xb7 || 0x300 <= r && r <= 0x36f || r == 0x203f || r == 0x2040
}

func isCharacter(r rune) bool {
	if r < ' ' {
		return r == '\t' || r == '\n' || r == '\r'
	}
	return utf8.ValidRune(r) && r != 0xfffe && r != 0xffff
}

// forbiddenAt finds the first byte that is not part of a character of XML, or gives -1.
func forbiddenAt(text string) int {
	for at := 0; at < len(text); {
		if len(text)-at >= 8 && isPrintableASCII(text[at:at+8]) {
			at += 8
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if !isCharacter(r) || r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
	return -1
}

// isPrintableASCII tests eight bytes at once. A byte below the space gets its high bit from the subtraction.
func isPrintableASCII(eight string) bool {
	word := uint64(eight[7])<<56 | uint64(eight[6])<<48 | uint64(eight[5])<<40 | uint64(eight[4])<<32 |
		uint64(eight[3])<<24 | uint64(eight[2])<<16 | uint64(eight[1])<<8 | uint64(eight[0])
	return (word|(word-0x2020202020202020))&0x8080808080808080 == 0
}

var builtInEntities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "apos": '\'', "quot": '"'}

func (s *Scanner) resolveReferences(raw string) string {
	var out strings.Builder
	out.Grow(len(raw))
	for s.err == nil {
		before, after, found := strings.Cut(raw, "&")
		out.WriteString(before)
		if !found {
			break
		}
		reference, after, closed := strings.Cut(after, ";")
		if !closed {
			s.fail("a reference that is not closed")
		}
		out.WriteRune(s.referenced(reference))
		raw = after
	}
	return out.String()
}

func (s *Scanner) referenced(reference string) rune {
	digits, isNumeric := strings.CutPrefix(reference, "#")
	if !isNumeric {
		r, isKnown := builtInEntities[reference]
		if !isKnown && s.Doctype != nil && s.Doctype.SystemID != nil {
			s.stop(ErrEntities)
		} else if !isKnown {
			s.fail("an unknown entity")
		}
		return r
	}
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	if err != nil || !isCharacter(rune(code)) {
		s.fail("a forbidden character")
	}
	return rune(code)
}
