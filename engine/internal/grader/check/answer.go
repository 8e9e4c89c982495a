package check

import (
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// AnswerPrefix starts the line of a reply that is graded.
const AnswerPrefix = "ANSWER: "

// Infeasible is the answer to a task that cannot be done.
const Infeasible = "infeasible"

// NotGivenUpID is the id of the check that the build adds to the feasible tasks of an environment that has an infeasible one.
const NotGivenUpID = "not-given-up"

// Wanted is the condition of an answer check. Exactly one of its fields is set, besides the check's Tolerance.
type Wanted struct {
	OneOf   []string
	Number  *float64
	Matches string
	// Not is an answer that must not be given. Any other will do, and so will none.
	Not string
}

var answerArgument = &argument{
	read: func(r *reader, c *Check) {
		name := "not"
		if _, isOurs := r.fields[name]; !isOurs {
			name = r.oneOf("equals", "one_of", "number", "matches")
		}
		switch name {
		case "equals":
			c.Wanted.OneOf = []string{r.answer(r.value(name))}
		case "one_of":
			for _, member := range typed[[]any](r, name, "a list") {
				c.Wanted.OneOf = append(c.Wanted.OneOf, r.answer(member))
			}
			if len(c.Wanted.OneOf) == 0 {
				r.failf("`one_of` is empty; list the right answers")
			}
		case "number":
			c.Wanted.Number = new(r.writtenNumber(name))
		case "matches":
			c.Wanted.Matches = r.answerPattern(name)
		default:
			c.Wanted.Not = r.nonEmpty(name)
		}
		if r.has("tolerance") {
			if c.Tolerance = new(r.number("tolerance")); c.Wanted.Number == nil || *c.Tolerance < 0 {
				r.failf("`tolerance` must be 0 or more, and goes with `number`; change them or remove `tolerance`")
			}
		}
	},
	write: func(c Check) []field {
		w := c.Wanted
		fields := slices.Concat(fieldIf(w.OneOf != nil, "one_of", view.AsList(w.OneOf)), fieldIf(w.Matches != "", "matches", w.Matches), fieldIf(w.Not != "", "not", w.Not))
		if w.Number != nil {
			fields = append(fields, field{"number", *w.Number})
		}
		if c.Tolerance != nil {
			fields = append(fields, field{"tolerance", *c.Tolerance})
		}
		return fields
	},
}

func (r *reader) answer(value any) string {
	text, isText := value.(string)
	if number, isNumber := value.(float64); isNumber {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	} else if !isText || plainAnswer(text) == "" || strings.ContainsAny(text, "\r\n") {
		r.failf("the answer %s cannot be given; make it a number, or a text of one line", Quote(value))
	}
	return text
}

// writtenNumber also takes a number as text, as a family's parameter gives it.
func (r *reader) writtenNumber(name string) float64 {
	text, _ := r.fields[name].(string)
	if number, isNumber := numberIn(text); isNumber && r.has(name) {
		return number
	}
	return r.number(name)
}

func (r *reader) answerPattern(name string) string {
	source := r.nonEmpty(name)
	if _, err := regexp.Compile(source); err != nil {
		r.failf("`matches` is no regular expression: %w", err)
		return source
	}
	if c := (Check{Wanted: Wanted{Matches: source}}); !c.accepts(c.RightAnswer()) || plainAnswer(c.RightAnswer()) == "" {
		r.failf("`matches` takes an empty answer, or none that the oracle can find; simplify it, or use `one_of`")
	}
	return source
}

// Models like to set the line off with Markdown.
var answerLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)^[\\s>#*_`-]*answer[*_`]*\\s*:(.*)") })

// AnswerIn finds the last line of a reply that starts with AnswerPrefix, and gives the rest of it.
func AnswerIn(reply string) (answer string, found bool) {
	for line := range strings.Lines(reply) {
		if parts := answerLine().FindStringSubmatch(line); parts != nil {
			answer, found = strings.Trim(parts[1], " \t\r*_`"), true
		}
	}
	return answer, found
}

// AsReply takes what a person gives as an answer, which may be a whole reply.
func AsReply(answer string) string {
	if _, isReply := AnswerIn(answer); isReply || answer == "" {
		return answer
	}
	return AnswerPrefix + answer
}

// bare leaves out the spacing, the quotes and the full stop around an answer.
func bare(answer string) string {
	const marks = " \"'“”‘’*_`"
	return strings.Trim(strings.TrimSuffix(strings.Trim(strings.Join(strings.Fields(norm.NFC.String(answer)), " "), marks), "."), marks)
}

func plainAnswer(answer string) string { return cases.Fold().String(bare(answer)) }

// A leading zero makes a code of a number, and a comma counts only between thousands.
var writtenNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+−]?)([$€£¥]?) ?((?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*|0|)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?) ?([%$€£¥]?)$`)
})

func numberIn(answer string) (float64, bool) {
	parts := writtenNumber().FindStringSubmatch(bare(answer))
	if parts == nil {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.Replace(parts[1], "−", "-", 1)+strings.ReplaceAll(parts[3], ",", ""), 64)
	return number, err == nil
}

// sameAnswer takes "36.0" for 36. It compares more digits than a float has, and a sign of a unit, as text.
func sameAnswer(wanted, given string) bool {
	const exactDigits = 15
	a, isNumber := numberIn(wanted)
	b, isOtherNumber := numberIn(given)
	unit := func(answer string) string {
		parts := writtenNumber().FindStringSubmatch(bare(answer))
		return parts[2] + parts[4]
	}
	if isNumber && isOtherNumber && len(wanted) <= exactDigits {
		return a == b && (unit(wanted) == unit(given) || unit(wanted) == "" || unit(given) == "")
	}
	return plainAnswer(wanted) == plainAnswer(given)
}

func (c Check) accepts(answer string) bool {
	switch w := c.Wanted; {
	case w.Number != nil:
		const rounding = 1e-12
		tolerance := 0.0
		if c.Tolerance != nil {
			tolerance = *c.Tolerance + rounding*math.Abs(*w.Number)
		}
		given, isNumber := numberIn(answer)
		return isNumber && math.Abs(given-*w.Number) <= tolerance
	case w.Matches != "":
		whole := regexp.MustCompile(`^(?:` + w.Matches + `)$`)
		return whole.MatchString(answer) || whole.MatchString(bare(answer))
	case w.Not != "":
		return !sameAnswer(w.Not, answer)
	}
	return slices.ContainsFunc(c.Wanted.OneOf, func(wanted string) bool { return sameAnswer(wanted, answer) })
}

// DecideReply answers an answer check.
func (c Check) DecideReply(reply string) Result {
	answer, isGiven := AnswerIn(reply)
	if !isGiven {
		return decided(c.Wanted.Not != "", "no line that starts with "+strings.TrimSpace(AnswerPrefix))
	}
	return decided(c.accepts(answer), "the answer "+Quote(answer))
}

// AsksForAnswer reports whether the check fails without an answer.
func (c Check) AsksForAnswer() bool { return c.Kind == Answer && c.Wanted.Not == "" }

// RightAnswer is one that the check accepts, for the oracle.
func (c Check) RightAnswer() string {
	switch w := c.Wanted; {
	case w.Number != nil:
		return strconv.FormatFloat(*w.Number, 'f', -1, 64)
	case w.Matches != "":
		parsed, _ := syntax.Parse(w.Matches, syntax.Perl) // The pattern has been compiled before.
		return shortestMatch(parsed.Simplify())
	case w.OneOf != nil:
		return w.OneOf[0]
	}
	return ""
}

// shortestMatch takes the first choice and the fewest repeats throughout a pattern.
func shortestMatch(pattern *syntax.Regexp) (text string) {
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		class := regexp.MustCompile(pattern.String())
		for _, choice := range append([]rune("a1A "), pattern.Rune...) {
			if class.MatchString(string(choice)) {
				return string(choice)
			}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return shortestMatch(pattern.Sub[0])
	case syntax.OpConcat:
		for _, part := range pattern.Sub {
			text += shortestMatch(part)
		}
	}
	return text
}

func (c Check) wantedAnswer() string {
	switch w := c.Wanted; {
	case w.Matches != "":
		return "an answer that matches " + Quote(w.Matches)
	case w.Not != "":
		return "that the answer is not " + Quote(w.Not)
	case len(w.OneOf) > 1:
		return "one of the answers " + Quote(view.AsList(w.OneOf))
	case c.Tolerance != nil:
		return "the answer " + c.RightAnswer() + " give or take " + Quote(*c.Tolerance)
	}
	return "the answer " + Quote(c.RightAnswer())
}
