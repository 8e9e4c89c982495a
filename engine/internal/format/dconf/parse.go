package dconf

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// literal is one value of GVariant text, before its type is known.
type literal struct {
	// kind is 'b', anyNumber, anyString, 'y' (a byte string), 'a', 'm', 'v', '(' or '{',
	// 'D' for a dictionary, whose items are entries, or '@' for a declared type.
	kind     byte
	text     string // a number as written, or a string's content
	items    []*literal
	declared *gtype
}

type parser struct {
	rest  string
	depth int
}

func (p *parser) take(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\f"), token)
	return ok
}

func (p *parser) expected(what string) error {
	if p.rest == "" {
		return fmt.Errorf("%s is missing at the end", what)
	}
	return fmt.Errorf("%s is expected before %.20q", what, p.rest)
}

// span consumes the longest run of characters from a set.
func (p *parser) span(set string) string {
	rest := strings.TrimLeft(p.rest, set)
	run := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return run
}

const alphanumerics = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

func (p *parser) value() (*literal, error) {
	if p.depth++; p.depth > maxDepth/2 {
		return nil, fmt.Errorf("it is nested more than %d levels deep", maxDepth/2)
	}
	defer func() { p.depth-- }()
	switch {
	case p.take("["):
		return p.list('a', "]", p.value)
	case p.take("("):
		return p.tuple()
	case p.take("{"):
		return p.braces()
	case p.take("<"):
		return p.wrap(&literal{kind: 'v'}, ">")
	case p.take("@"):
		t, rest := cutType(p.rest, maxDepth/2)
		if t == nil || !strings.HasPrefix(rest, " ") {
			return nil, p.expected("a type and a space")
		}
		p.rest = rest
		return p.wrap(&literal{kind: '@', declared: t}, "")
	case strings.HasPrefix(p.rest, "'"), strings.HasPrefix(p.rest, `"`):
		return p.quoted(anyString)
	case strings.HasPrefix(p.rest, "b'"), strings.HasPrefix(p.rest, `b"`):
		p.rest = p.rest[1:]
		return p.quoted('y')
	case p.rest != "" && strings.IndexByte("0123456789+-.", p.rest[0]) >= 0:
		return &literal{kind: anyNumber, text: p.span(alphanumerics + "+-.")}, nil
	}
	return p.word()
}

func (p *parser) word() (*literal, error) {
	word := p.span(alphanumerics)
	switch word {
	case "":
		return nil, p.expected("a value")
	case "true", "false":
		return &literal{kind: 'b'}, nil
	case "inf", "nan":
		return &literal{kind: anyNumber, text: word}, nil
	case "nothing":
		return &literal{kind: 'm'}, nil
	case "just":
		return p.wrap(&literal{kind: 'm'}, "")
	}
	for kind, keyword := range keywords {
		if keyword == word {
			return p.wrap(&literal{kind: '@', declared: newType(kind)}, "")
		}
	}
	return nil, fmt.Errorf("%q is not a keyword; a string needs quotes of its own, and a boolean is true or false", word)
}

// wrap adds the next value to outer, and then consumes end.
func (p *parser) wrap(outer *literal, end string) (*literal, error) {
	inner, err := p.value()
	if err == nil && !p.take(end) {
		err = p.expected(strconv.Quote(end))
	}
	outer.items = append(outer.items, inner)
	return outer, err
}

func (p *parser) list(kind byte, end string, item func() (*literal, error), first ...*literal) (*literal, error) {
	list := &literal{kind: kind, items: first}
	for !p.take(end) {
		if len(list.items) > 0 && !p.take(",") {
			return nil, p.expected(fmt.Sprintf(`"," or %q`, end))
		}
		next, err := item()
		if err != nil {
			return nil, err
		}
		list.items = append(list.items, next)
	}
	return list, nil
}

func (p *parser) tuple() (*literal, error) {
	tuple := &literal{kind: '('}
	if p.take(")") {
		return tuple, nil
	}
	// The first member is followed by a comma even when it is the only one.
	if _, err := p.wrap(tuple, ","); err != nil || p.take(")") {
		return tuple, err
	}
	if _, err := p.wrap(tuple, ""); err != nil {
		return nil, err
	}
	return p.list('(', ")", p.value, tuple.items...)
}

// braces reads a dictionary, {key: value, ...}, or a lone entry, {key, value}.
func (p *parser) braces() (*literal, error) {
	if p.take("}") {
		return &literal{kind: 'D'}, nil
	}
	first, err := p.wrap(&literal{kind: '{'}, "")
	switch {
	case err != nil:
		return nil, err
	case p.take(","):
		return p.wrap(first, "}")
	case !p.take(":"):
		return nil, p.expected(`":"`)
	}
	if _, err := p.wrap(first, ""); err != nil {
		return nil, err
	}
	return p.list('D', "}", func() (*literal, error) {
		entry, err := p.wrap(&literal{kind: '{'}, ":")
		if err != nil {
			return nil, err
		}
		return p.wrap(entry, "")
	}, first)
}

func (p *parser) quoted(kind byte) (*literal, error) {
	var content strings.Builder
	quote, s := p.rest[0], p.rest
	for i := 1; i < len(s); i++ {
		if s[i] == quote {
			p.rest = s[i+1:]
			return &literal{kind: kind, text: content.String()}, nil
		}
		if s[i] != '\\' || i+1 == len(s) {
			content.WriteByte(s[i])
			continue
		}
		i++
		if control := strings.IndexByte(controlLetters, s[i]); control >= 0 {
			content.WriteByte(controls[control])
		} else if long := strings.IndexByte("uU", s[i]); long >= 0 && kind == anyString {
			length := 4 << long
			digits := s[i+1 : min(i+1+length, len(s))]
			code, err := strconv.ParseUint(digits, 16, 31)
			if err != nil || len(digits) < length || code == 0 || !utf8.ValidRune(rune(code)) {
				return nil, fmt.Errorf(`\%c must be followed by the %d hex digits of a character`, s[i], length)
			}
			content.WriteRune(rune(code))
			i += length
		} else {
			content.WriteByte(s[i])
		}
	}
	return nil, errors.New("a string has no closing quote")
}
