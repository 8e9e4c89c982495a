// Package jsonfile reads JSON whose shape is not known, such as an application's settings.
//
// Survey checks a text and measures it, so that a caller can apply its limits before Decode builds anything.
// encoding/json judges the syntax and resolves escapes. Its decoder is not used for the whole text,
// because it copies the text several times over to keep the spelling of numbers.
package jsonfile

import (
	"encoding/json"
	"slices"
	"strings"
)

const space = " \t\r\n"

// Measures is what can be told of a text without building its value.
type Measures struct {
	IsJSON bool
	Depth  int // Depth is the depth of the deepest value below the root.
	Commas int // These part values, and so are about as many.
}

// Survey reads no further than the first value that lies below maxDepth. The text counts as JSON if it is sound up to there.
func Survey(text string, maxDepth int) (m Measures) {
	var closers []byte
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			at += stringLength(text[at:]) - 1
		case c == ',':
			m.Commas++
		case c == '[' || c == '{':
			// In ASCII, each closing bracket comes two places after its opening one.
			closers = append(closers, c+2)
			if rest := strings.TrimLeft(text[at+1:], space); rest != "" && rest[0] != ']' && rest[0] != '}' {
				m.Depth = max(m.Depth, len(closers))
			}
			if m.Depth > maxDepth {
				slices.Reverse(closers)
				m.IsJSON = json.Valid(append([]byte(text[:at+1]), closers...))
				return m
			}
		case c == ']' || c == '}':
			if len(closers) == 0 {
				return m
			}
			closers = closers[:len(closers)-1]
		case strings.IndexByte(space+":0123456789.E+-truefalsn", c) < 0:
			return m
		}
	}
	m.IsJSON = json.Valid([]byte(text))
	return m
}

// stringLength measures the string that text starts with, with its quotes. A string that is never closed takes all the text.
func stringLength(text string) int {
	for at := 1; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return len(text)
}

// Conversions says what the values of a text become.
type Conversions struct {
	Number func(literal string) any
	// Record, if it is set, is given each item of the outermost arrays as soon as it is complete, so that a long list is never held in two forms.
	Record func(item any) any
}

// Decode builds the value of a text that Survey found to be JSON, and not too deep. It has the types of
// encoding/json, but for the conversions. Of two equal keys, the later counts.
func Decode(text string, conversions Conversions) any {
	d := decoder{rest: text, Conversions: conversions}
	return d.value()
}

type decoder struct {
	Conversions
	rest   string
	arrays int // This counts the arrays that are open.
}

// next skips to the next value or closing bracket, and returns its first byte.
func (d *decoder) next() byte {
	for d.rest[0] <= ' ' || d.rest[0] == ',' || d.rest[0] == ':' {
		d.rest = d.rest[1:]
	}
	return d.rest[0]
}

func (d *decoder) take(length int) (taken string) {
	taken, d.rest = d.rest[:length], d.rest[length:]
	return taken
}

func (d *decoder) value() any {
	switch d.next() {
	case '{':
		object := map[string]any{}
		for d.take(1); d.next() != '}'; {
			key := d.text()
			object[key] = d.value()
		}
		d.take(1)
		return object
	case '[':
		return d.array()
	case '"':
		return d.text()
	case 't':
		d.take(len("true"))
		return true
	case 'f':
		d.take(len("false"))
		return false
	case 'n':
		d.take(len("null"))
		return nil
	}
	return d.Number(d.take(numberLength(d.rest)))
}

func (d *decoder) array() []any {
	array := []any{}
	d.arrays++
	for d.take(1); d.next() != ']'; {
		item := d.value()
		if d.arrays == 1 && d.Record != nil {
			item = d.Record(item)
		}
		array = append(array, item)
	}
	d.take(1)
	d.arrays--
	return array
}

func numberLength(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789.eE+-")) }

func (d *decoder) text() string {
	quoted := d.take(stringLength(d.rest))
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	var unquoted string
	_ = json.Unmarshal([]byte(quoted), &unquoted) // Survey has checked the syntax.
	return unquoted
}
