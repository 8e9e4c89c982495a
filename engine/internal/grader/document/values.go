package document

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// A Format's values carry their unit, from which package match knows the tolerance:
// "12.0pt" for type and spacing, "25.4mm" for boxes, "#rrggbb" for colours.

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func flag(condition bool) string { return when(condition, "true") }

func isTrue(text string) bool { return text == "1" || text == "true" || text == "on" }

// words joins the texts that are not empty.
func words(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

// unless is empty for a value that is one of the defaults.
func unless(value string, defaults ...string) string {
	return when(!slices.Contains(defaults, value), value)
}

// amount is the number that a text starts with, or 0.
func amount(text string) float64 {
	const maxWholeDigits = 15
	afterDigits := func(at, most int) int {
		for last := min(at+most, len(text)); at < last && isDigit(text[at]); {
			at++
		}
		return at
	}
	start := len(text) - len(strings.TrimPrefix(text, "-"))
	end := afterDigits(start, maxWholeDigits)
	if end == start {
		return 0
	} else if strings.HasPrefix(text[end:], ".") {
		end = afterDigits(end+1, len(text))
	}
	value, _ := strconv.ParseFloat(text[:end], 64)
	return value
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// whole is amount as a count or an index.
func whole(text string) int {
	// Every cell of a sheet comes here, mostly with a few digits or none.
	const safeDigits = 9
	number, length := 0, 0
	for ; length < min(len(text), safeDigits) && isDigit(text[length]); length++ {
		number = 10*number + int(text[length]-'0')
	}
	if length == len(text) {
		return number
	}
	return int(min(max(amount(text), 0), 1<<30))
}

func measure(value float64, unit string) string {
	return when(math.Abs(value) >= 0.05, strconv.FormatFloat(value, 'f', 1, 64)+unit)
}

func points(value float64) string { return measure(value, "pt") }

func millimetres(inPoints float64) string { return measure(inPoints*25.4/72, "mm") }

var pointsPerUnit = map[string]float64{"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1, "pc": 12, "px": 0.75}

// length reads a length with a unit, and gives it in points.
func length(text string) float64 {
	return amount(text) * pointsPerUnit[text[max(len(text)-2, 0):]]
}

// hexColour reads rrggbb at the end of a text, and is empty for such as "auto".
func hexColour(text string) string {
	digits := strings.ToLower(text[max(len(text)-6, 0):])
	return when(len(digits) == 6 && strings.Trim(digits, "0123456789abcdef") == "", "#"+digits)
}

// ink is empty for black, which text has anyway.
func ink(colour string) string { return unless(colour, "#000000") }

// relit changes a colour's lightness to lightness*factor+offset, and keeps its hue and saturation.
func relit(colour string, factor, offset float64) string {
	bits, err := strconv.ParseUint(strings.TrimPrefix(colour, "#"), 16, 24)
	if err != nil || factor == 1 && offset == 0 {
		return colour
	}
	channels := []float64{float64(bits>>16) / 255, float64(bits>>8&255) / 255, float64(bits&255) / 255}
	before := (slices.Max(channels) + slices.Min(channels)) / 2
	after := min(max(float64(before*factor)+offset, 0), 1)
	scale := 0.0
	if room := min(before, 1-before); room > 0 {
		scale = min(after, 1-after) / room
	}
	changed := "#"
	for _, channel := range channels {
		// The conversions keep a processor from fusing two operations, which would round differently.
		changed += fmt.Sprintf("%02x", int(float64((after+float64((channel-before)*scale))*255)+0.5))
	}
	return changed
}

// digest stands for content that is compared by its bytes.
func digest(data []byte) string { return "sha256:" + tree.SumOf(data).Hex()[:24] }

// pick is an item of a list, or the zero value.
func pick[T any](items []T, index int) (item T) {
	if index >= 0 && index < len(items) {
		item = items[index]
	}
	return item
}
