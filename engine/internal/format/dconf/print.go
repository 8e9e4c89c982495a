package dconf

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// printer writes serialised values as GVariant text. A value is annotated with
// its type wherever a reader could not infer it.
type printer struct {
	text  []byte
	limit int
}

func (p *printer) write(s string) { p.text = append(p.text, s...) }

func (p *printer) writef(format string, args ...any) { p.text = fmt.Appendf(p.text, format, args...) }

// boxed prints the content of a variant: a value, a NUL and the value's type.
func (p *printer) boxed(data []byte, depth int) error {
	cut := bytes.LastIndexByte(data, 0)
	// Reading a type is work too, even where none of it is printed.
	if p.limit -= len(data) - cut; cut < 0 || len(data)-cut > 1<<16 {
		return errDamaged
	}
	t := parseType(string(data[cut+1:]))
	if t == nil {
		return errDamaged
	}
	if err := p.value(t, data[:cut], true, depth); err != nil || len(p.text) <= p.limit {
		return err
	}
	return errTooLarge
}

func (p *printer) value(t *gtype, data []byte, annotate bool, depth int) error {
	switch {
	case len(p.text) > p.limit:
		return errTooLarge
	case depth > maxDepth, t.size > 0 && len(data) != t.size:
		return errDamaged
	}
	switch t.kind {
	case 'v':
		p.write("<")
		defer p.write(">")
		return p.boxed(data, depth+1)
	case 'm':
		return p.maybe(t, data, annotate, depth)
	case 'a':
		return p.array(t, data, annotate, depth)
	case '{':
		p.write("{")
		defer p.write("}")
		return p.members(t, data, ", ", annotate, depth)
	case '(':
		p.write("(")
		defer p.write(")")
		if len(t.items) == 1 {
			defer p.write(",")
		}
		return p.members(t, data, ", ", annotate, depth)
	}
	if annotate && !t.is("bids") {
		p.write(keywords[t.kind] + " ")
	}
	return p.basic(t, data)
}

func (p *printer) maybe(t *gtype, data []byte, annotate bool, depth int) error {
	if annotate {
		p.writef("@%s ", t)
	}
	if len(data) == 0 {
		p.write("nothing")
		return nil
	}
	if t.items[0].size == 0 {
		data = data[:len(data)-1]
	}
	start := len(p.text)
	err := p.value(t.items[0], data, false, depth+1)
	if bytes.HasSuffix(p.text[start:], []byte("nothing")) {
		p.text = slices.Insert(p.text, start, []byte("just ")...)
	}
	return err
}

func (p *printer) array(t *gtype, data []byte, annotate bool, depth int) error {
	element := t.items[0]
	if element.kind == 'y' && len(data) > 0 && bytes.IndexByte(data, 0) == len(data)-1 {
		p.byteString(data[:len(data)-1])
		return nil
	}
	if annotate && len(data) == 0 {
		p.writef("@%s ", t)
	}
	brackets := "[]"
	if element.kind == '{' {
		brackets = "{}"
	}
	p.write(brackets[:1])
	defer p.write(brackets[1:])
	first := true
	return eachElement(element, data, func(item []byte) error {
		if !first {
			p.write(", ")
		}
		annotate, first = annotate && first, false
		if element.kind == '{' {
			return p.members(element, item, ": ", annotate, depth+1)
		}
		return p.value(element, item, annotate, depth+1)
	})
}

func (p *printer) members(t *gtype, data []byte, separator string, annotate bool, depth int) error {
	members, err := fields(t, data)
	for i := 0; err == nil && i < len(members); i++ {
		if i > 0 {
			p.write(separator)
		}
		err = p.value(t.items[i], members[i], annotate, depth+1)
	}
	return err
}

func (p *printer) basic(t *gtype, data []byte) error {
	if t.is(stringKinds) {
		if len(data) == 0 || bytes.IndexByte(data, 0) != len(data)-1 || !utf8.Valid(data) {
			return errDamaged
		}
		p.quoted(string(data[:len(data)-1]))
		return nil
	}
	bits, unused := littleEndian(data), 64-8*len(data)
	switch t.kind {
	case 'b':
		p.write(strconv.FormatBool(bits != 0))
	case 'y':
		p.writef("0x%02x", bits)
	case 'q', 'u', 't':
		p.write(strconv.FormatUint(bits, 10))
	case 'd':
		p.write(formatDouble(math.Float64frombits(bits)))
	default:
		p.write(strconv.FormatInt(int64(bits<<unused)>>unused, 10))
	}
	return nil
}

func formatDouble(value float64) string {
	sign := ""
	if math.Signbit(value) {
		sign = "-"
	}
	switch {
	case math.IsNaN(value):
		return sign + "nan"
	case math.IsInf(value, 0):
		return sign + "inf"
	}
	digits := strconv.FormatFloat(value, 'g', 17, 64)
	if !strings.ContainsAny(digits, ".e") {
		digits += ".0"
	}
	return digits
}

const controls, controlLetters = "\a\b\f\n\r\t\v", "abfnrtv"

func quoteFor(hasApostrophe bool) rune {
	if hasApostrophe {
		return '"'
	}
	return '\''
}

func (p *printer) quoted(s string) {
	// The version is that of Ubuntu 24.04's GLib, or near it, and must not move with Go's.
	assigned := rangetable.Assigned("15.0.0")
	quote := quoteFor(strings.Contains(s, "'"))
	p.writef("%c", quote)
	for _, r := range s {
		switch control := strings.IndexRune(controls, r); {
		case r == quote || r == '\\':
			p.writef(`\%c`, r)
		case control >= 0:
			p.writef(`\%c`, controlLetters[control])
		case unicode.Is(assigned, r) && !unicode.In(r, unicode.Cc, unicode.Cf):
			p.text = utf8.AppendRune(p.text, r)
		case r <= 0xffff:
			p.writef(`\u%04x`, r)
		default:
			p.writef(`\U%08x`, r)
		}
	}
	p.writef("%c", quote)
}

func (p *printer) byteString(data []byte) {
	quote := quoteFor(bytes.IndexByte(data, '\'') >= 0)
	p.writef("b%c", quote)
	for _, b := range data {
		switch control := strings.IndexByte(controls, b); {
		case b == '"' || b == '\\':
			p.writef(`\%c`, b)
		case control > 0: // a bell has no letter here
			p.writef(`\%c`, controlLetters[control])
		case b < ' ' || b > '~':
			p.writef(`\%03o`, b)
		default:
			p.text = append(p.text, b)
		}
	}
	p.writef("%c", quote)
}
