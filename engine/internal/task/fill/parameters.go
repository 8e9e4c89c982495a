// Package fill puts other values in the place of a task's parameters, inside its real files.
//
// Parameters has the values with which the files were saved, and finds them as whole words or
// values. Parameters.Compile reads a file once, and gives a Template: the bytes that stay, and
// the slots between them. Template.Fill then writes the file for one row of Values, without
// parsing it again. Each slot knows its format, so a value stays text and a number a number.
//
// Nothing here knows of tasks, and the same inputs always give the same bytes.
package fill

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Values has a value for each parameter, in the order of Parameters.Names.
type Values []string

// Uses counts how often each parameter occurs, in the order of Parameters.Names.
type Uses []int

// Parameters is the names of a family's parameters, and the values with which its files were saved.
type Parameters struct {
	Names []string // The names are sorted.
	Saved Values

	longestFirst []int
	// isResult is set while a workbook is read, and says which parameters its formulas give.
	isResult []bool
	results  *results // results is set while a workbook is read.
}

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	parameterName = pattern(`^[A-Za-z_][A-Za-z0-9_]*$`)
	placeholder   = pattern(`\{\{[A-Za-z_][A-Za-z0-9_]*\}\}|\{[A-Za-z_][A-Za-z0-9_]*\}`)
	numeral       = pattern(`^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$`)
	jsonNumber    = pattern(`^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?$`)
)

// NewParameters takes each parameter's name to its saved value.
func NewParameters(saved map[string]string) (*Parameters, error) {
	p := &Parameters{Names: slices.Sorted(maps.Keys(saved))}
	for i, name := range p.Names {
		value := norm.NFC.String(saved[name])
		twin := slices.IndexFunc(p.Saved, func(other string) bool { return Canonical(other) == Canonical(value) })
		switch {
		case !parameterName().MatchString(name):
			return nil, fmt.Errorf("the name %q is not letters, digits and underscores; rename it", name)
		case slices.ContainsFunc(p.Names[:i], func(other string) bool { return strings.EqualFold(other, name) }):
			return nil, fmt.Errorf("the name %q differs from another only in case; rename one", name)
		case strings.TrimSpace(value) == "":
			return nil, fmt.Errorf("%s is empty; give the value with which the files were saved", name)
		case twin >= 0:
			return nil, fmt.Errorf("%s and %s are both %q, so their places cannot be told apart; save the files with different values", p.Names[twin], name, value)
		}
		p.Saved = append(p.Saved, value)
		p.longestFirst = append(p.longestFirst, i)
	}
	slices.SortStableFunc(p.longestFirst, func(a, b int) int { return cmp.Compare(len(p.Saved[b]), len(p.Saved[a])) })
	return p, nil
}

// Number reads a text that is a decimal number and nothing else.
func Number(text string) (float64, bool) {
	if text == "" || !strings.Contains("+-.0123456789", text[:1]) || !numeral().MatchString(text) {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// Canonical spells equal numbers alike, and leaves other text as it is.
func Canonical(value string) string {
	// A longer number, such as an account's, has more digits than a float can tell apart.
	const exactDigits = 15
	if number, isNumber := Number(value); isNumber && len(value) <= exactDigits {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return value
}

// occurrence is where a text has a parameter's saved value.
type occurrence struct{ start, end, parameter int }

// find lists the whole words of a text that are saved values, in order. Of two that overlap, the earlier and longer counts.
func (p *Parameters) find(text string) (found []occurrence) {
	for _, parameter := range p.longestFirst {
		value := p.Saved[parameter]
		for from := 0; ; {
			at := strings.Index(text[from:], value)
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(value)
			if !isCut(text[:start], text[start:]) && !isCut(text[:end], text[end:]) {
				found = append(found, occurrence{start, end, parameter})
			}
			from = start + 1
		}
	}
	slices.SortStableFunc(found, func(a, b occurrence) int { return cmp.Compare(a.start, b.start) })
	covered := 0
	return slices.DeleteFunc(found, func(o occurrence) bool {
		overlaps := o.start < covered
		if !overlaps {
			covered = o.end
		}
		return overlaps
	})
}

// isCut reports whether a word, a number, a date or a time runs from the first text into the second.
func isCut(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	if isInWord(last) && isInWord(first) {
		return true
	}
	joinsDigits := func(text string) bool {
		return len(text) == 3 && isDigit(text[0]) && strings.Contains(".,:/-", text[1:2]) && isDigit(text[2])
	}
	return joinsDigits(before[max(len(before)-1, 0):]+after[:min(len(after), 2)]) && before != "" ||
		joinsDigits(before[max(len(before)-2, 0):]+after[:min(len(after), 1)]) && after != ""
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// isInWord is false for the scripts that put no spaces between words.
func isInWord(r rune) bool {
	return (r == '_' || unicode.In(r, unicode.L, unicode.Nd, unicode.M)) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// numbered gives the parameter whose saved value is this number, or -1.
func (p *Parameters) numbered(literal string) int {
	if _, isNumber := Number(literal); !isNumber {
		return -1
	}
	literal = Canonical(literal)
	return slices.IndexFunc(p.Saved, func(saved string) bool { return Canonical(saved) == literal })
}

// number spells a parameter's value for a place that holds a number.
func (p *Parameters) number(parameter int, values Values) (string, error) {
	value := values[parameter]
	number, isNumber := Number(value)
	if !isNumber {
		return "", fmt.Errorf("%s is %q, where the file has the number %s; give a number such as 1234.5", p.Names[parameter], value, p.Saved[parameter])
	} else if !jsonNumber().MatchString(value) {
		value = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return value, nil
}

// Text replaces the saved values in a text.
func (p *Parameters) Text(text string, values Values) string {
	return p.Escaped(text, values, verbatim)
}

// Escaped is Text for a text with a syntax, such as a pattern, in which escape keeps a value literal.
func (p *Parameters) Escaped(text string, values Values, escape func(string) string) string {
	return phrase{text, p.find(text)}.with(values, escape)
}

// Written is Escaped for what an author writes, where {NAME} also stands for a value and {{NAME}} for {NAME}.
// It adds to uses, and lists the names in braces that no parameter has.
func (p *Parameters) Written(text string, values Values, escape func(string) string, uses Uses) (filled string, unknown []string) {
	var out strings.Builder
	from := 0
	for _, span := range append(placeholder().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		p.Count(text[from:span[0]], uses)
		out.WriteString(p.Escaped(text[from:span[0]], values, escape))
		from = span[1]
		written := text[span[0]:span[1]]
		switch parameter := slices.Index(p.Names, strings.Trim(written, "{}")); {
		case written == "":
		case strings.HasPrefix(written, "{{"):
			out.WriteString(written[1 : len(written)-1])
		case parameter < 0:
			unknown = append(unknown, written)
			out.WriteString(written)
		default:
			uses[parameter]++
			out.WriteString(escape(values[parameter]))
		}
	}
	return out.String(), unknown
}

// WrittenNumber is Written for a number.
func (p *Parameters) WrittenNumber(literal string, values Values, uses Uses) (string, error) {
	parameter := p.numbered(literal)
	if parameter < 0 {
		return literal, nil
	}
	uses[parameter]++
	return p.number(parameter, values)
}

// NoUses is a count at zero.
func (p *Parameters) NoUses() Uses { return make(Uses, len(p.Names)) }

// Count adds the occurrences in a text to uses.
func (p *Parameters) Count(text string, uses Uses) {
	for _, o := range p.find(text) {
		uses[o.parameter]++
	}
}

// Add adds another count, which may be nil.
func (u Uses) Add(other Uses) {
	for i, count := range other {
		u[i] += count
	}
}

// phrase is a text and the parameters in it. An occurrence whose parameter is dropped is left out.
type phrase struct {
	text  string
	found []occurrence
}

// dropped marks the rest of a value that began in an earlier run.
const dropped = -1

func (h phrase) with(values Values, escape func(string) string) string {
	if len(h.found) == 0 {
		return h.text
	}
	var out strings.Builder
	from := 0
	for _, o := range h.found {
		out.WriteString(h.text[from:o.start])
		if o.parameter != dropped {
			out.WriteString(escape(values[o.parameter]))
		}
		from = o.end
	}
	return out.String() + h.text[from:]
}

func verbatim(text string) string { return text }
