package match

import (
	"encoding/hex"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

const (
	// Applications write numbers with 15 or 17 digits, and add in different orders.
	constantTolerance = 1e-14
	resultTolerance   = 1e-9
	measureTolerance  = 0.005
	colourTolerance   = 2
)

var unitTolerances = map[string]float64{"mm": 1, "pt": 0.26, "°": 0.5, "%": 0.5}

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	numeral  = pattern(`-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?`)
	measured = pattern(`^(-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)(mm|pt|°|%|)$`)
	colour   = pattern(`^#[0-9a-f]{6}$`)
	span     = pattern(`^(.*) at ([0-9]+)-([0-9]+)$`)
)

// amountOf reads a number and its unit, which may be empty.
func amountOf(text string) (amount float64, unit string, ok bool) {
	parts := measured().FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	amount, _ = strconv.ParseFloat(parts[1], 64)
	return amount, parts[2], true
}

func millimetres(amount float64) string { return strconv.FormatFloat(amount, 'f', 1, 64) + "mm" }

func sameValue(expected, actual *document.Node) bool {
	switch {
	case expected.Type != actual.Type:
		return false
	case expected.Value == actual.Value:
		return true
	case expected.Type == document.Picture || expected.Type == document.Sound:
		return sameSignal(expected, actual)
	case expected.Type == document.Measures:
		return numbersWithin(expected.Value, actual.Value, measureTolerance)
	case expected.Type != document.Number:
		return false
	}
	a, _, okA := amountOf(expected.Value)
	b, _, okB := amountOf(actual.Value)
	tolerance := resultTolerance
	if expected.Formula+actual.Formula == "" {
		// A long id has more digits than a float.
		if !strings.ContainsAny(expected.Value+actual.Value, ".eE") {
			return okA && okB && a == 0 && b == 0
		}
		tolerance = constantTolerance
	}
	return okA && okB && !math.IsInf(a-b, 0) && math.Abs(a-b) <= tolerance*max(math.Abs(a), math.Abs(b))
}

// distances compares two runs of bytes in hex.
func distances(a, b string) (largest, total int) {
	first, _ := hex.DecodeString(a)
	second, _ := hex.DecodeString(b)
	for i := range min(len(first), len(second)) {
		distance := int(max(first[i], second[i]) - min(first[i], second[i]))
		largest, total = max(largest, distance), total+distance
	}
	return largest, total
}

func sameSetting(a, b string) bool {
	if a == b {
		return true
	} else if colour().MatchString(a) && colour().MatchString(b) {
		largest, _ := distances(a[1:], b[1:])
		return largest <= colourTolerance
	}
	// A measure of zero is not written.
	x, unit, okA := amountOf(a)
	y, otherUnit, okB := amountOf(b)
	if a == "" {
		unit, okA = otherUnit, true
	} else if b == "" {
		otherUnit, okB = unit, true
	}
	return okA && okB && unit == otherUnit && math.Abs(x-y) <= unitTolerances[unit]+1e-9 && unitTolerances[unit] > 0
}

// byCharacter gives a property's value for each character of a paragraph.
func byCharacter(property string, length int) []string {
	values := make([]string, length)
	for piece := range strings.SplitSeq(property, "; ") {
		parts := span().FindStringSubmatch(piece)
		if parts == nil {
			return slices.Repeat([]string{property}, length)
		}
		first, _ := strconv.Atoi(parts[2])
		last, _ := strconv.Atoi(parts[3])
		for i := max(first, 1); i <= min(last, length); i++ {
			values[i-1] = parts[1]
		}
	}
	return values
}

// numbersWithin compares texts that differ only in their numbers.
func numbersWithin(a, b string, tolerance float64) bool {
	distance, comparable := numberDistance(a, b)
	// Without the margin, 0.105 would be further than 0.005 from 0.1.
	return comparable && distance <= tolerance*(1+resultTolerance)
}

func numberDistance(a, b string) (distance float64, comparable bool) {
	if !slices.Equal(numeral().Split(a, -1), numeral().Split(b, -1)) {
		return 0, false
	}
	others := numeral().FindAllString(b, -1)
	for i, number := range numeral().FindAllString(a, -1) {
		x, _ := strconv.ParseFloat(number, 64)
		y, _ := strconv.ParseFloat(others[i], 64)
		distance = max(distance, math.Abs(x-y))
	}
	return distance, len(others) > 0
}
