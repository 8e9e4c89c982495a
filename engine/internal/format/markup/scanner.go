// Package markup reads XML 1.0 with namespaces, and refuses what is not well formed.
//
// A Scanner gives a document token by token, and Parse makes a tree of Elements from those tokens. Both take text that
// is decoded already, and the strings that they give share its memory. Nothing outside the text is ever read, and
// no entity is expanded but the five that are built in.
//
// encoding/xml does not serve here. It accepts much that is not well formed, leaves attribute values
// as they are written, ignores their declared defaults, and is several times slower.
package markup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kind is the kind of a token.
type Kind int

// The kinds of token. An empty element gives a Start and an End. Nothing outside the root element gives a token.
const (
	Done Kind = iota // The document has ended, or Err says why it cannot be read further.
	Start
	End
	Text   // A CDATA section is a token of its own.
	Remark // A comment or a processing instruction.
)

// Space has the characters that XML counts as white space.
const Space = " \t\r\n"

var (
	// ErrEntities is the error for a document that defines entities, or that may rely on those of its DTD.
	ErrEntities = errors.New("it defines XML entities")
	// ErrLimit is part of the error for a document that is too large or too deep.
	ErrLimit = errors.New("the limit")
)

// SyntaxError says where and why a document is not well formed.
type SyntaxError struct {
	Line  int
	Fault string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("it is not well-formed XML: line %d has %s", e.Line, e.Fault)
}

// Name is the name of an element or an attribute.
type Name struct {
	Written   string // This includes the prefix.
	Local     string
	Namespace string
}

// Attribute has its value normalised as XML demands.
type Attribute struct {
	Name
	Value string
}

// Scanner reads one document. Its exported fields describe the last token, until Next is called again.
type Scanner struct {
	Name       Name        // Name is set by a Start.
	Attributes []Attribute // The attributes are set by a Start, and include the declarations of namespaces.
	Text       string      // Text is set by a Text.

	// The prolog sets these, if it has them.
	Encoding string
	Doctype  *Doctype

	source string
	at     int
	err    error
	open   []openTag
	// isEmpty is set between the Start and the End of an element that has no end tag.
	isEmpty bool
	hasRoot bool
	// needsResolving is unset if no attribute of the last start tag has a prefix or declares a namespace.
	needsResolving bool
	namespaces
	attributeLists
}

type openTag struct {
	written  string
	bindings int // This many bindings of prefixes were made before the tag.
}

// NewScanner reads the prolog of a document.
func NewScanner(source string) *Scanner {
	source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	s := &Scanner{source: strings.TrimPrefix(source, "\ufeff")}
	if s.at = forbiddenAt(s.source); s.at >= 0 {
		s.fail("a forbidden character")
		return s
	}
	s.at = 0
	s.declaration()
	s.outsideRoot()
	if s.take("<!DOCTYPE") {
		s.doctype()
		s.outsideRoot()
	}
	return s
}

// Err is nil unless Next gave Done before the end of a well-formed document.
func (s *Scanner) Err() error { return s.err }

// Depth is the number of elements that have started and not ended.
func (s *Scanner) Depth() int { return len(s.open) }

// Next reads a token.
func (s *Scanner) Next() Kind {
	if kind := s.token(); s.err == nil {
		return kind
	}
	return Done
}

func (s *Scanner) token() Kind {
	if s.isEmpty {
		s.isEmpty = false
		return s.closeElement()
	}
	if len(s.open) == 0 {
		return s.topLevel()
	}
	if s.peek() != '<' {
		return s.characters()
	}
	s.at++
	switch s.peek() {
	case '/':
		s.at++
		return s.endTag()
	case '?':
		s.at++
		s.instruction()
		return Remark
	case '!':
		if s.take("!--") {
			s.comment()
			return Remark
		}
		if !s.take("![CDATA[") {
			s.fail("a declaration within an element")
		}
		s.Text = s.through("]]>")
		return Text
	}
	return s.startTag()
}

func (s *Scanner) topLevel() Kind {
	if s.hasRoot {
		s.outsideRoot()
		if s.at < len(s.source) {
			s.fail("content outside the root element")
		}
		return Done
	}
	s.hasRoot = true
	if !s.take("<") || s.peek() == '!' {
		s.fail("content outside the root element")
	}
	return s.startTag()
}

func (s *Scanner) outsideRoot() {
	for {
		s.space()
		switch {
		case s.take("<!--"):
			s.comment()
		case s.take("<?"):
			s.instruction()
		default:
			return
		}
	}
}

func (s *Scanner) comment() {
	s.through("--")
	s.expect(">")
}

func (s *Scanner) instruction() {
	target := s.name()
	switch {
	case strings.EqualFold(target.Written, "xml"):
		s.fail("a misplaced or malformed XML declaration")
	case target.Local != target.Written:
		s.fail("a misplaced colon")
	case !s.take("?>"):
		s.expectSpace()
		s.through("?>")
	}
}

func (s *Scanner) characters() Kind {
	rest := s.source[s.at:]
	end, seen := scanTo(rest, '<')
	if end == len(rest) {
		s.fail("an element that never ends")
		return Done
	}
	s.Text = rest[:end]
	s.at += end
	if seen&isBracket != 0 && strings.Contains(s.Text, "]]>") {
		s.fail("]]> outside a CDATA section")
	}
	if seen&isAmpersand != 0 {
		s.Text = s.resolveReferences(s.Text)
	}
	return Text
}

// maxAttributes is the most that one element may have.
const maxAttributes = 10_000

func (s *Scanner) startTag() Kind {
	s.readName(&s.Name)
	s.Attributes = s.Attributes[:0]
	s.needsResolving = false
	for s.space() && s.peek() != '>' && s.peek() != '/' {
		// Filling the attribute in its place spares copying it, which would take much of the scanner's time.
		s.Attributes = slices.Grow(s.Attributes, 1)[:len(s.Attributes)+1]
		attribute := &s.Attributes[len(s.Attributes)-1]
		if !s.plainAttribute(attribute) {
			s.readName(&attribute.Name)
			s.equals()
			attribute.Value = s.attributeValue()
			s.needsResolving = true
		}
		if len(s.Attributes) > maxAttributes {
			s.stop(fmt.Errorf("an XML element has more than %w of %d attributes", ErrLimit, maxAttributes))
		}
	}
	s.isEmpty = s.takeByte('/')
	if !s.takeByte('>') {
		s.fail("a malformed tag")
	}
	s.open = append(s.open, openTag{s.Name.Written, len(s.shadowed)})
	if s.lists != nil {
		s.applyAttributeList()
	}
	s.resolveNames()
	return Start
}

// plainAttribute is a shortcut for the usual attribute, such as r="A1", which has no prefix and nothing to normalise.
// It reports false, and reads nothing, for any other.
func (s *Scanner) plainAttribute(attribute *Attribute) bool {
	rest := s.source[s.at:]
	length := asciiNameLength(rest)
	if length == 0 || len(rest) < length+2 || rest[length:length+2] != `="` || rest[:length] == "xmlns" {
		return false
	}
	name, rest := rest[:length], rest[length+2:]
	end, seen := scanTo(rest, '"')
	if end == len(rest) || seen&(isLess|isAmpersand|isBreak) != 0 {
		return false
	}
	attribute.Written, attribute.Local, attribute.Namespace, attribute.Value = name, name, "", rest[:end]
	s.at += length + end + len(`=""`)
	return true
}

func (s *Scanner) equals() {
	s.space()
	if !s.takeByte('=') {
		s.fail("an attribute without a value")
	}
	s.space()
}

func (s *Scanner) attributeValue() string {
	quote := s.peek()
	if quote != '"' && quote != '\'' {
		s.fail("a value without quotes")
		return ""
	}
	rest := s.source[s.at+1:]
	end, seen := scanTo(rest, quote)
	if end == len(rest) || seen&isLess != 0 {
		s.fail("a value that is not closed")
		return ""
	}
	value := rest[:end]
	s.at += end + 2
	if seen&isBreak != 0 {
		value = strings.ReplaceAll(strings.ReplaceAll(value, "\n", " "), "\t", " ")
	}
	if seen&isAmpersand != 0 {
		value = s.resolveReferences(value)
	}
	return value
}

func (s *Scanner) endTag() Kind {
	written, rest := s.open[len(s.open)-1].written, s.source[s.at:]
	if len(rest) > len(written) && rest[len(written)] == '>' && sameName(rest[:len(written)], written) {
		s.at += len(written) + 1
		return s.closeElement()
	}
	matches := s.take(written)
	s.space()
	if !matches || !s.takeByte('>') {
		s.fail("an end tag that does not match")
	}
	return s.closeElement()
}

func (s *Scanner) closeElement() Kind {
	s.unbindAfter(s.open[len(s.open)-1].bindings)
	s.open = s.open[:len(s.open)-1]
	return End
}
