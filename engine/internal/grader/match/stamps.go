package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// maxStamps is how many such values of one file are named. A file with more is a table of dates.
const maxStamps = 8

const (
	monthName = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	dayName   = `(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?`
	date      = `(?:20\d\d[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]20\d\d|` + dayName + `(?:\d\d? ` + monthName + `|` + monthName + ` +\d\d?,?) 20\d\d)`
	clock     = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d))?`
)

var (
	// The last form is seconds or milliseconds since 1970, for the years 2020 to 2033.
	moment = pattern(date + `[T ]` + clock + `|` + dayName + monthName + ` +\d\d? ` + clock + ` 20\d\d|\b1[6-9]\d{8}(?:\d{3}|\.\d+)?\b`)
	// A date alone is usually the user's, unless a word near it says that a program wrote it.
	day       = pattern(date)
	stampWord = pattern(`(?i)creat|modif|updat|saved|edited|generated|stamp`)
	digits    = pattern(`\d+`)
)

// noteStamps warns of new values that look like the time of recording. It decides nothing: the author does.
func (p *planner) noteStamps(name string, file *File, root *place) {
	var found []check.Freedom
	c := comparison{rules: file.Rules}
	root.walk(nil, false, func(child *place, at *address, isNew bool) {
		if len(found) > maxStamps || len(child.Value) < len("1/1/2020") || child.Type == document.Picture || !isNew && !child.marked().Changed ||
			!strings.Contains(child.Value, "20") && !strings.Contains(child.Value, "1") {
			return
		}
		stamp := moment().FindString(child.Value)
		if stamp == "" && stampWord().MatchString(child.Name+child.Value) {
			stamp = day().FindString(child.Value)
		}
		if stamp == "" || p.isChosen(stamp) || c.isAllowed(at.String(), child.Value, child.Value, false) {
			return
		}
		before, after, _ := strings.Cut(child.Value, stamp)
		found = append(found, check.Freedom{Kind: freeValue, Address: at.String(), File: name, Matches: regexp.QuoteMeta(before) + ".+" + regexp.QuoteMeta(after)})
	})
	if len(found) == 0 || len(found) > maxStamps {
		return
	}
	p.find(finding.SolutionHoldsTime, "%s holds what looks like the time of recording, which no agent can repeat. "+
		"If so, add this to `free` in check.matches_solution:\n%s\n ", name, check.FreedomLines(found))
}

// isChosen reports whether the prompt has all the numbers of a date.
func (p *planner) isChosen(stamp string) bool {
	plain := func(text string) []string {
		numbers := digits().FindAllString(text, -1)
		for i := range numbers {
			numbers[i] = strings.TrimLeft(numbers[i], "0")
		}
		return numbers
	}
	inPrompt := append(plain(p.Prompt), "")
	return !slices.ContainsFunc(plain(stamp), func(number string) bool { return !slices.Contains(inPrompt, number) })
}
