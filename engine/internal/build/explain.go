package build

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/store"
	"github.com/agentpack/rules_agentpack/engine/internal/tree"
)

const maxReasons = 5

// explain says why a step whose stamp was last is not up to date.
func explain(last, next *store.Stamp) string {
	switch {
	case last == nil:
		return "the cache has no record of a build in this workspace"
	case last.Key == next.Key:
		return "an output was edited or removed"
	case last.Engine != next.Engine:
		return "the agentpack program changed"
	}
	gone := make(map[string]tree.Sum, len(last.Inputs))
	for _, input := range last.Inputs {
		gone[input.Path] = input.Sum
	}
	var reasons []string
	seen := make(map[string]bool, len(next.Inputs))
	for _, input := range next.Inputs {
		sum, known := gone[input.Path]
		switch {
		case seen[input.Path]:
		case !known:
			reasons = append(reasons, input.Path+" was added")
		case sum != input.Sum && !fs.FileMode(input.Stat.Mode).IsDir():
			reasons = append(reasons, input.Path+" changed")
		}
		seen[input.Path] = true
	}
	sameFiles := len(seen) == len(gone)
	for _, input := range last.Inputs {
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
