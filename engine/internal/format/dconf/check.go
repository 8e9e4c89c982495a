package dconf

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isKey(key string) bool {
	return strings.HasPrefix(key, "/") && !strings.HasSuffix(key, "/") && !strings.Contains(key, "//")
}

// CheckKey refuses a full key that dconf would, or that a key file cannot carry.
func CheckKey(key string) error {
	_, name := Split(key)
	switch {
	case !isKey(key):
		return fmt.Errorf("the dconf key %q must be a full path with no empty part, such as /org/app/key", key)
	case !utf8.ValidString(key), strings.ContainsAny(key, "[]"), strings.ContainsFunc(key, unicode.IsControl):
		return fmt.Errorf("the dconf key %q must be UTF-8 without brackets or control characters", key)
	case strings.Contains(name, "="), name[0] == '#', strings.Trim(name, " ") != name:
		return fmt.Errorf(`the last part of the dconf key %q cannot hold "=", start with "#", or start or end with a space`, key)
	}
	return nil
}

// CheckValue refuses text that `dconf compile` would not take as a value.
func CheckValue(text string) error {
	if err := checkValue(text); err != nil {
		return fmt.Errorf("%.80q is not a GVariant value as `dconf dump` prints them: %w", text, err)
	}
	return nil
}

func checkValue(text string) error {
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\n\x00") {
		return errors.New(`it must be one line of UTF-8; write a line break in a string as \n`)
	}
	p := parser{rest: text}
	value, err := p.value()
	if err != nil {
		return err
	}
	if p.take(""); p.rest != "" {
		return p.expected("the end")
	}
	return value.standsAlone()
}

// standsAlone checks a value that has no context to take its type from.
func (l *literal) standsAlone() error {
	t, err := l.infer()
	if err != nil {
		return err
	}
	pattern := t.String()
	if strings.IndexByte(pattern, anyType) >= 0 {
		return errors.New("its type cannot be inferred; name it, as in @as [] or @ms nothing")
	}
	if t = parseType(strings.ReplaceAll(strings.ReplaceAll(pattern, "N", "i"), "S", "s")); t == nil {
		return errors.New("a dictionary's keys must be numbers, strings or booleans")
	}
	return l.fits(t)
}

// infer finds the most general type that a literal can have.
func (l *literal) infer() (*gtype, error) {
	bare := func(kind byte, items ...*gtype) (*gtype, error) {
		return &gtype{kind: kind, items: items, bare: kind != 'm'}, nil
	}
	unknown := &gtype{kind: anyType}
	switch l.kind {
	case '@':
		return l.declared, nil
	case 'y':
		return bare('a', newType('y'))
	case 'b', 'v', anyString:
		return bare(l.kind)
	case anyNumber:
		if strings.ContainsAny(l.text, ".n") || strings.Contains(l.text, "e") && !strings.HasPrefix(l.text, "0x") {
			return bare('d')
		}
		return bare(anyNumber)
	case 'D':
		unknown = &gtype{kind: '{', items: []*gtype{unknown, unknown}}
	}
	var items []*gtype
	for i, item := range l.items {
		t, err := item.infer()
		if err != nil {
			return nil, err
		}
		if l.kind == 'D' && i > 0 {
			t.items[1] = &gtype{kind: anyType} // GLib looks at the first value only
		}
		items = append(items, t)
	}
	switch l.kind {
	case '(', '{':
		return bare(l.kind, items...)
	case 'm':
		return bare('m', append(items, unknown)[0])
	}
	common := unknown
	for _, item := range items {
		if common = unify(common, item); common == nil {
			return nil, errors.New("the members of a list must have one type")
		}
	}
	return bare('a', common)
}

// unify returns the type that has the values of both, or nil.
func unify(a, b *gtype) *gtype {
	if b.kind == anyType || a.kind != anyType && (b.kind == 'm' || b.is("NS") && a.kind != 'm') {
		a, b = b, a
	}
	both := &gtype{kind: b.kind, bare: a.bare && b.bare}
	switch {
	case a.kind == anyType:
		return b
	case a.kind == anyNumber && b.is(numberKinds), a.kind == anyString && b.is(stringKinds):
		return both
	case a.kind == 'm' && b.bare:
		return unify(a, &gtype{kind: 'm', items: []*gtype{b}})
	case a.kind != b.kind || len(a.items) != len(b.items):
		return nil
	}
	for i := range a.items {
		item := unify(a.items[i], b.items[i])
		if item == nil {
			return nil
		}
		both.items = append(both.items, item)
	}
	return both
}

// fits checks that the literal is a value of type t.
func (l *literal) fits(t *gtype) error {
	for t.kind == 'm' && l.kind != 'm' && l.kind != '@' {
		t = t.items[0]
	}
	itemType := func(int) *gtype { return t.items[0] }
	switch {
	case l.kind == '@': // a declared type only guides inference
		return l.items[0].fits(t)
	case l.kind == anyNumber && t.is(numberKinds):
		return checkNumber(l.text, t.kind)
	case l.kind == anyString && t.is(stringKinds):
		return checkString(l.text, t.kind)
	case l.kind == 'v' && t.kind == 'v':
		return l.items[0].standsAlone()
	case l.kind == 'y' && t.String() == "ay", l.kind == 'D' && strings.HasPrefix(t.String(), "a{"):
	case l.kind == t.kind && t.is("abm"):
	case l.kind == t.kind && t.is("({") && len(l.items) == len(t.items):
		itemType = func(i int) *gtype { return t.items[i] }
	default:
		return fmt.Errorf("a value does not have the type %q", t)
	}
	for i, item := range l.items {
		if err := item.fits(itemType(i)); err != nil {
			return err
		}
	}
	return nil
}

func checkNumber(text string, kind byte) error {
	digits := strings.ToLower(strings.TrimLeft(text[:1], "+-") + text[1:])
	var err error
	switch {
	case kind == 'd':
		err = checkDouble(digits)
	case strings.HasPrefix(digits, "0b"), strings.HasPrefix(digits, "0o"): // Go's prefixes, which C lacks
		err = strconv.ErrSyntax
	case strings.IndexByte("yqut", kind) >= 0:
		var n uint64
		if n, err = strconv.ParseUint(digits, 0, 8*newType(kind).size); n > 0 && text[0] == '-' {
			err = strconv.ErrRange
		}
	default:
		_, err = strconv.ParseInt(text, 0, 8*newType(kind).size)
	}
	if err != nil {
		return fmt.Errorf("%s is not a number of the type %s; another type is named as in uint32 1 or int64 1", text, keywords[kind])
	}
	return nil
}

func checkDouble(digits string) error {
	mantissa, _, _ := strings.Cut(digits, "e")
	if strings.HasPrefix(digits, "0x") {
		if mantissa, _, _ = strings.Cut(digits, "p"); mantissa == digits {
			digits += "p0"
		}
	}
	value, err := strconv.ParseFloat(digits, 64)
	// C reports a number too small for full precision as out of range.
	if underflow := math.Abs(value) < 0x1p-1022 && strings.Trim(mantissa, "0.x") != ""; underflow || strings.IndexAny(digits, "+-") == 0 {
		return strconv.ErrRange
	}
	return err
}

func checkString(content string, kind byte) error {
	switch kind {
	case 'o':
		if content != "/" && (!isKey(content) || strings.Trim(content, alphanumerics+"_/") != "") {
			return fmt.Errorf("%q is not an object path", content)
		}
	case 'g':
		if strings.Contains(content, "m") || parseType("("+content+")") == nil {
			return fmt.Errorf("%q is not a signature", content)
		}
	}
	return nil
}
