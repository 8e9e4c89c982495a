// Package spell suggests what a mistyped name was meant to be.
package spell

import (
	"fmt"
	"iter"
	"strings"
)

// Hint is ` (did you mean "x"?)` for the candidate nearest to word, or empty when none is near.
func Hint(word string, candidates iter.Seq[string]) string {
	best, least := "", min((len(word)+1)/2, 4)
	for candidate := range candidates {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) > least {
			continue
		}
		d := Distance(strings.ToLower(word), strings.ToLower(candidate))
		if d < least || d == least && best != "" && candidate < best {
			best, least = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// Distance counts insertions, deletions, replacements and swaps of neighbours.
func Distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
