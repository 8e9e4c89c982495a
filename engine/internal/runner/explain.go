package runner

import (
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

const maxReasons = 5

// withoutEqualEnds keeps one edit among many inputs from costing a map of them all.
func withoutEqualEnds(a, b []cache.Input) (_, _ []cache.Input) {
	equal := func(i, j int) bool { return a[i].Path == b[j].Path && a[i].Sum == b[j].Sum }
	for len(a) > 0 && len(b) > 0 && equal(0, 0) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && equal(len(a)-1, len(b)-1) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// explain says why a step whose stamp was last is not up to date.
func explain(last, next *cache.Stamp) string {
	switch {
	case last == nil:
		return "the cache has no record of a build in this workspace"
	case last.Key == next.Key:
		return "an output was edited or removed"
	case last.Engine != next.Engine:
		return "the agentpack program changed"
	}
	before, after := withoutEqualEnds(last.Inputs, next.Inputs)
	gone := make(map[string]tree.Sum, len(before))
	for _, input := range before {
		gone[input.Path] = input.Sum
	}
	var reasons []string
	seen := make(map[string]bool, len(after))
	for _, input := range after {
		sum, known := gone[input.Path]
		switch {
		case seen[input.Path]:
		case !known:
			reasons = append(reasons, input.Path+" was added")
		case sum != input.Sum && !isFolder(input):
			reasons = append(reasons, input.Path+" changed")
		}
		seen[input.Path] = true
	}
	sameFiles := len(seen) == len(gone)
	for _, input := range before {
		if !seen[input.Path] {
			reasons, seen[input.Path], sameFiles = append(reasons, input.Path+" was removed"), true, false
		}
	}
	// The arguments name the files too, so they say nothing more when those differ.
	if sameFiles && last.Arguments != next.Arguments {
		reasons = append([]string{"an attribute changed"}, reasons...)
	}
	if extra := len(reasons) - maxReasons; extra > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("%d more", extra))
	}
	return strings.Join(reasons, "; ")
}
