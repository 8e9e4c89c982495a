package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// maxStamps is how many such values of one file are named. A file with more is a table of dates.
const maxStamps = 8

const (
	monthName = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	dayName   = `(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?`
	date      = `(?:20\d\d[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]20\d\d|` + dayName + `(?:\d\d? ` + monthName + `|` + monthName + ` +\d\d?,?) 20\d\d)`
	clock     = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d))?`
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	// The last form is seconds or milliseconds since 1970, for the years 2020 to 2033.
	moment = pattern(date + `[T ]` + clock + `|` + dayName + monthName + ` +\d\d? ` + clock + ` 20\d\d|\b1[6-9]\d{8}(?:\d{3}|\.\d+)?\b`)
	// A date alone is usually the user's, unless a word near it says that a program wrote it.
	day       = pattern(date)
	stampWord = pattern(`(?i)creat|modif|updat|saved|edited|generated|stamp`)
	digits    = pattern(`\d+`)
)

// noteStamps warns of new values that look like the time of recording. It decides nothing: the author does.
func (p *proof) noteStamps(c check.Check, edit match.Edit) {
	var found []check.Freedom
	for place := range edit.Written() {
		if len(found) > maxStamps {
			break
		}
		if len(place.Value) < len("1/1/2020") || place.Type == document.Picture || place.Type == document.Sound || place.Type == document.Stamp || !strings.Contains(place.Value, "20") && !strings.Contains(place.Value, "1") {
			continue
		}
		stamp := moment().FindString(place.Value)
		if stamp == "" && stampWord().MatchString(place.Name+place.Value) {
			stamp = day().FindString(place.Value)
		}
		if stamp == "" || p.isChosen(stamp) || p.isToday(stamp) || place.IsFree() {
			continue
		}
		before, after, _ := strings.Cut(place.Value, stamp)
		found = append(found, check.Freedom{Kind: check.FreeValue, Address: place.Address(), File: edit.File, Matches: regexp.QuoteMeta(before) + ".+" + regexp.QuoteMeta(after)})
	}
	if len(found) == 0 || len(found) > maxStamps {
		return
	}
	wayOut := "add a `repeat-*` case that was made at another time."
	if p.env.Clock.IsZero() {
		wayOut = "give the environment a `clock`, or " + wayOut
	}
	isLong := slices.ContainsFunc(found, func(f check.Freedom) bool { return len(f.Matches) > maxAdvisedLength })
	if !isLong && p.loosened(c, found) != nil {
		wayOut += " Or add this to `free` in check.matches_solution:\n" + check.FreedomLines(found) + "\n "
	}
	p.findings.Add(finding.SolutionHoldsTime, "%s holds, at %s, what looks like the time of recording, which no agent can repeat. If so, %s", edit.File, found[0].Address, wayOut)
}

// isChosen reports whether the prompt has all the numbers of a date.
func (p *proof) isChosen(stamp string) bool {
	plain := func(text string) []string {
		numbers := digits().FindAllString(text, -1)
		for i := range numbers {
			numbers[i] = strings.TrimLeft(numbers[i], "0")
		}
		return numbers
	}
	inPrompt := append(plain(p.task.Prompt), "")
	return !slices.ContainsFunc(plain(stamp), func(number string) bool { return !slices.Contains(inPrompt, number) })
}
