package view

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/jsonfile"
)

// maxSafeInteger is the last integer that a double tells from its neighbours.
const maxSafeInteger = 1<<53 - 1

// ExactNumber reports whether a JSON number survives being read as a double
// and written again, so that every reader of a view sees the same value.
func ExactNumber(literal string) bool {
	value, err := strconv.ParseFloat(literal, 64)
	size := math.Abs(value)
	switch {
	case err != nil, value == 0 && math.Signbit(value):
		return false
	case !strings.ContainsAny(literal, ".eE"):
		return size <= maxSafeInteger
	case size > maxSafeInteger && size < 1e21:
		// JavaScript would write it as an integer that is not safe.
		return false
	}
	return significantDigits(literal) == significantDigits(strconv.FormatFloat(value, 'e', -1, 64))
}

func significantDigits(literal string) string {
	if exponent := strings.IndexAny(literal, "eE"); exponent >= 0 {
		literal = literal[:exponent]
	}
	return strings.Trim(strings.Replace(literal, ".", "", 1), "-0")
}

func (l Limits) jsonView(content string, size int) (Entry, bool) {
	measures := jsonfile.Survey(content, MaxJSONDepth)
	switch {
	case !measures.IsJSON:
		return Entry{}, false
	case size > l.ParsedBytes:
		return failed(JSON, largerThan("the JSON", l.ParsedBytes)), true
	case measures.Depth > MaxJSONDepth:
		return failed(JSON, fmt.Sprintf("the JSON is nested more than %d levels deep", MaxJSONDepth)), true
	}
	inexact := ""
	entry := Entry{Format: JSON}
	entry.View = jsonfile.Decode(content, jsonfile.Conversions{Number: func(literal string) any {
		value, _ := strconv.ParseFloat(literal, 64)
		if ExactNumber(literal) {
			return value
		} else if inexact == "" {
			inexact = literal
		}
		return nearestNumber(literal, value)
	}})
	if inexact != "" && !l.roundsNumbers {
		return failed(JSON, fmt.Sprintf("the number %.40s cannot be read exactly as a double", inexact)), true
	}
	entry.measure("", "bytes", size, l.ParsedBytes)
	entry.measure("", "JSON levels", measures.Depth, MaxJSONDepth)
	return entry, true
}

// nearestNumber stands for a number that a view cannot hold. A long integer takes the form that it has in a SQLite view.
func nearestNumber(literal string, value float64) any {
	switch {
	case value == 0:
		return 0.0
	case !strings.ContainsAny(literal, ".eE"):
		return map[string]any{"integer": literal}
	case math.Abs(value) > maxSafeInteger:
		return literal
	}
	return value
}
