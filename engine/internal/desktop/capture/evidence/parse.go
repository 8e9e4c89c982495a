package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// maxDepth is far above the eight levels that a capture has.
const maxDepth = 64

type object = map[string]any

// parseObject builds the tree of a JSON object. encoding/json judges the syntax
// but cannot build the tree: it replaces lone surrogates, which the id covers,
// and lets a repeated member pass.
func parseObject(data []byte) (object, error) {
	if !json.Valid(data) {
		if err := text.ParseJSON(data, new(json.RawMessage)); err != nil {
			return nil, err
		}
		return nil, errors.New("it is not JSON")
	}
	return parseValid(data)
}

func parseValid(data []byte) (object, error) {
	reader := treeReader{rest: string(data)}
	document, ok := reader.value(0).(object)
	if reader.err == nil && !ok {
		return nil, errors.New("it is not a JSON object")
	}
	return document, reader.err
}

// treeReader walks text that is known to be valid JSON.
type treeReader struct {
	rest string
	err  error
}

// peek returns the first byte of the next token. Separators need no checking.
func (r *treeReader) peek() byte {
	for r.rest[0] <= ' ' || r.rest[0] == ',' || r.rest[0] == ':' {
		r.rest = r.rest[1:]
	}
	return r.rest[0]
}

// more steps over the closing bracket when that is next.
func (r *treeReader) more(closing byte) bool {
	if r.err != nil {
		return false
	}
	if r.peek() == closing {
		r.rest = r.rest[1:]
		return false
	}
	return true
}

func (r *treeReader) value(depth int) any {
	if depth > maxDepth {
		r.err = fmt.Errorf("it is nested deeper than the limit of %d levels", maxDepth)
		return nil
	}
	switch r.peek() {
	case '"':
		return r.string()
	case '[':
		items := []any{}
		for r.rest = r.rest[1:]; r.more(']'); {
			items = append(items, r.value(depth+1))
		}
		return items
	case '{':
		members := object{}
		for r.rest = r.rest[1:]; r.more('}'); {
			name := r.string()
			if _, repeated := members[name]; repeated {
				r.err = fmt.Errorf("the member %q occurs twice in one object", name)
				break
			}
			members[name] = r.value(depth + 1)
		}
		return members
	}
	return r.literal()
}

func (r *treeReader) literal() any {
	end := strings.IndexAny(r.rest, ",]} \t\r\n")
	if end < 0 {
		end = len(r.rest)
	}
	word := r.rest[:end]
	r.rest = r.rest[end:]
	switch word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	}
	number, err := strconv.ParseFloat(word, 64)
	if err != nil {
		r.err = fmt.Errorf("the number %.40s is out of range", word)
	}
	return number
}

// string keeps a lone surrogate as the three bytes that UTF-8 would give it.
func (r *treeReader) string() string {
	var decoded []byte
	for r.rest = r.rest[1:]; ; {
		end := 0
		for r.rest[end] != '"' && r.rest[end] != '\\' {
			end++
		}
		plain, stop := r.rest[:end], r.rest[end]
		r.rest = r.rest[end+1:]
		if stop == '"' && decoded == nil {
			return plain
		}
		decoded = append(decoded, plain...)
		if stop == '"' {
			return string(decoded)
		}
		if unit := r.escape(); utf16.IsSurrogate(unit) {
			decoded = append(decoded, 0xed, 0x80|byte(unit>>6&0x3f), 0x80|byte(unit&0x3f))
		} else {
			decoded = utf8.AppendRune(decoded, unit)
		}
	}
}

// escape reads what follows a backslash.
func (r *treeReader) escape() rune {
	if simple := strings.IndexByte(`"\/bfnrt`, r.rest[0]); simple >= 0 {
		r.rest = r.rest[1:]
		return rune("\"\\/\b\f\n\r\t"[simple])
	}
	unit := hexUnit(r.rest[1:5])
	r.rest = r.rest[5:]
	if strings.HasPrefix(r.rest, `\u`) {
		if pair := utf16.DecodeRune(unit, hexUnit(r.rest[2:6])); pair != utf8.RuneError {
			r.rest = r.rest[6:]
			return pair
		}
	}
	return unit
}

func hexUnit(digits string) rune {
	unit, _ := strconv.ParseUint(digits, 16, 16)
	return rune(unit)
}
