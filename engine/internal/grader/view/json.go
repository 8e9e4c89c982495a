package view

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxSafeInteger is the last integer that a double tells from its neighbours.
const maxSafeInteger = 1<<53 - 1

// jsonScan is what can be told of a text without building its value.
type jsonScan struct {
	isJSON  bool
	depth   int    // of the deepest value below the root, up to MaxJSONDepth+1
	inexact string // the first number that a double would alter
}

// scanJSON reads no further than the first value that lies too deep. The text
// counts as JSON when it is sound up to there.
func scanJSON(content string) (scan jsonScan) {
	var closers []byte
	for i := 0; i < len(content); i++ {
		switch c := content[i]; {
		case c == '"':
			for i++; i < len(content) && content[i] != '"'; i++ {
				if content[i] == '\\' {
					i++
				}
			}
		case c == '[' || c == '{':
			closers = append(closers, c+2)
			if rest := strings.TrimLeft(content[i+1:], " \t\r\n"); rest != "" && rest[0] != ']' && rest[0] != '}' {
				scan.depth = max(scan.depth, len(closers))
			}
			if scan.depth > MaxJSONDepth {
				slices.Reverse(closers)
				scan.isJSON = json.Valid(append([]byte(content[:i+1]), closers...))
				return scan
			}
		case c == ']' || c == '}':
			if len(closers) == 0 {
				return scan
			}
			closers = closers[:len(closers)-1]
		case c == '-' || '0' <= c && c <= '9':
			start := i
			for i+1 < len(content) && strings.IndexByte("0123456789.eE+-", content[i+1]) >= 0 {
				i++
			}
			if scan.inexact == "" && !ExactNumber(content[start:i+1]) {
				scan.inexact = content[start : i+1]
			}
		case strings.IndexByte(" \t\r\n,:truefalsn", c) < 0:
			return scan
		}
	}
	scan.isJSON = json.Valid([]byte(content))
	return scan
}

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
	scan := scanJSON(content)
	switch {
	case !scan.isJSON:
		return Entry{}, false
	case size > l.ParsedBytes:
		return failed(JSON, largerThan("the JSON", l.ParsedBytes)), true
	case scan.depth > MaxJSONDepth:
		return failed(JSON, fmt.Sprintf("the JSON is nested more than %d levels deep", MaxJSONDepth)), true
	case scan.inexact != "":
		return failed(JSON, fmt.Sprintf("the number %.40s cannot be read exactly as a double", scan.inexact)), true
	}
	entry := Entry{Format: JSON}
	if err := json.Unmarshal([]byte(content), &entry.View); err != nil {
		return failed(JSON, err.Error()), true
	}
	entry.measure("", "bytes", size, l.ParsedBytes)
	entry.measure("", "JSON levels", scan.depth, MaxJSONDepth)
	return entry, true
}
