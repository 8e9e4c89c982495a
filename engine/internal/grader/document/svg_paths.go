package document

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// pathOperands says what the numbers of each command are: an x, a y, a plain number, or an arc's flag.
var pathOperands = map[string]string{"M": "xy", "L": "xy", "H": "x", "V": "y", "C": "xyxyxy", "S": "xyxy", "Q": "xyxy", "T": "xy", "A": "nnnffxy", "Z": ""}

var pathNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?`)
})

// absolutePath spells a path with the commands M, L, C, Q, A and Z alone, as an editor
// respells each path that it touches. A malformed path is left as it is.
func absolutePath(written string) string {
	var steps []string
	var x, y, startX, startY, controlX, controlY float64
	command, previous := "", ""
	for rest := strings.TrimLeft(written, " ,"); rest != ""; {
		if _, isCommand := pathOperands[strings.ToUpper(rest[:1])]; isCommand {
			command, rest = rest[:1], strings.TrimLeft(rest[1:], " ,")
		} else if command == "" || previous == "Z" {
			return written
		}
		kind := strings.ToUpper(command)
		var numbers []float64
		for _, operand := range pathOperands[kind] {
			text := pathNumber().FindString(rest)
			if text == "" {
				return written
			} else if operand == 'f' {
				text = text[:1]
			}
			number, _ := strconv.ParseFloat(text, 64)
			if kind != command {
				number += map[rune]float64{'x': x, 'y': y}[operand]
			}
			numbers, rest = append(numbers, number), strings.TrimLeft(rest[len(text):], " ,")
		}
		switch kind {
		case "H":
			kind, numbers = "L", append(numbers, y)
		case "V":
			kind, numbers = "L", []float64{x, numbers[0]}
		case "S", "T":
			if kind = map[string]string{"S": "C", "T": "Q"}[kind]; previous != kind {
				controlX, controlY = x, y
			}
			numbers = append([]float64{x + (x - controlX), y + (y - controlY)}, numbers...)
		case "A":
			widenArc(numbers, numbers[5]-x, numbers[6]-y)
		case "Z":
			// Closing a path draws the line to its start anyway.
			if previous == "L" && math.Abs(x-startX)+math.Abs(y-startY) < 1e-3 {
				steps = steps[:len(steps)-1]
			}
			x, y = startX, startY
		}
		step := kind
		for i, number := range numbers {
			step += " " + strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(number, 'f', 4, 64), "0"), ".")
			if i%2 == len(numbers)%2 && i+1 < len(numbers) {
				controlX, controlY, x, y = x, y, number, numbers[i+1]
			}
		}
		if kind == "M" {
			startX, startY, command = x, y, strings.NewReplacer("M", "L", "m", "l").Replace(command)
		}
		steps, previous = append(steps, step), kind
	}
	return strings.Join(steps, " ")
}

// widenArc scales radii that cannot span the arc's ends, as SVG demands when it is drawn.
func widenArc(numbers []float64, across, down float64) {
	if numbers[0] == 0 || numbers[1] == 0 {
		return
	}
	sine, cosine := math.Sincos(numbers[2] * math.Pi / 180)
	if scale := math.Hypot((cosine*across+sine*down)/numbers[0], (cosine*down-sine*across)/numbers[1]) / 2; scale > 1 {
		numbers[0], numbers[1] = numbers[0]*scale, numbers[1]*scale
	}
}
