package match

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// rule is a free.at, free.value or free.numbers as it ships.
type rule struct {
	Kind string `json:"kind"`
	// Pattern matches the addresses that the rule covers. It is empty for all that the task changes.
	Pattern string `json:"pattern"`
	// Bounds has the first and last column and row. Pattern's two groups capture an address's.
	Bounds []int `json:"bounds,omitempty"`

	Matches   string    `json:"matches,omitempty"`
	Between   []float64 `json:"between,omitempty"`
	OneOf     []string  `json:"one_of,omitempty"`
	Colour    []float64 `json:"colour,omitempty"` // Colour holds ranges of hue, saturation and brightness.
	Tolerance float64   `json:"tolerance,omitempty"`
}

var compiledPatterns sync.Map

// compiled takes a pattern that the build has checked. A damaged one matches only its own text.
func compiled(source string) *regexp.Regexp {
	if known, ok := compiledPatterns.Load(source); ok {
		return known.(*regexp.Regexp)
	}
	made, err := regexp.Compile("(?s)" + source)
	if err != nil {
		made = regexp.MustCompile(regexp.QuoteMeta(source))
	}
	compiledPatterns.Store(source, made)
	return made
}

func (r rule) covers(address string) bool {
	parts := compiled(r.Pattern).FindStringSubmatch(address)
	if parts == nil || len(r.Bounds) < 4 || len(parts) < 3 {
		return parts != nil
	}
	column := document.ColumnNumber(parts[1])
	row, _ := strconv.Atoi(parts[2])
	return r.Bounds[0] <= column && column <= r.Bounds[1] && r.Bounds[2] <= row && row <= r.Bounds[3]
}

// allows reports whether the rule lets one value stand for another.
func (r rule) allows(expected, actual string, isChanged bool) bool {
	switch r.Kind {
	case freeValue:
		// A rule for a slide's colour says nothing of the slide's title.
		return r.accepts(expected) && r.accepts(actual)
	case freeNumbers:
		return (isChanged || r.Pattern != "") && numbersWithin(expected, actual, r.Tolerance)
	}
	return true
}

func (r rule) accepts(value string) bool {
	switch {
	case r.Matches != "":
		return compiled(`\A(?:` + r.Matches + `)\z`).MatchString(value)
	case len(r.Between) == 2:
		amount, _, ok := amountOf(value)
		return ok && r.Between[0] <= amount && amount <= r.Between[1]
	case len(r.Colour) == 6:
		return colour().MatchString(value) && hasColour(value, r.Colour)
	}
	return slices.ContainsFunc(r.OneOf, func(option string) bool {
		amount, _, ok := amountOf(value)
		other, unit, otherOK := amountOf(option)
		return option == value || ok && otherOK && unit == "" && amount == other
	})
}

func hasColour(value string, ranges []float64) bool {
	bits, _ := strconv.ParseUint(value[1:], 16, 24)
	red, green, blue := float64(bits>>16), float64(bits>>8&255), float64(bits&255)
	top, spread := max(red, green, blue), max(red, green, blue)-min(red, green, blue)
	hue := 0.0
	switch {
	case spread == 0:
	case top == red:
		hue = 60 * (green - blue) / spread
	case top == green:
		hue = 120 + 60*(blue-red)/spread
	default:
		hue = 240 + 60*(red-green)/spread
	}
	saturation, brightness := spread/max(top, 1), top/255
	return math.Mod(hue-ranges[0]+720, 360) <= ranges[1]-ranges[0] &&
		ranges[2] <= saturation && saturation <= ranges[3] && ranges[4] <= brightness && brightness <= ranges[5]
}
