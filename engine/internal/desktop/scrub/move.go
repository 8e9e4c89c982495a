package scrub

import (
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Mover replaces one home's path with another's, and changes nothing else.
func Mover(from, to string) *Scrubber {
	rules := homeRules(from, to, endsPath)
	return &Scrubber{rules: rules, needles: needlesOf(rules)}
}

// Move gives files that were made in one home as they would be in another.
// Files that do not mention the first keep their bytes.
func Move(files *tree.Plan, from, to string) (*tree.Plan, error) {
	mover, moved := Mover(from, to), new(tree.Plan)
	for _, file := range files.Entries() {
		outcome, err := mover.File(file.Path, file.Source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Origin, err)
		}
		if outcome.Scrubbed {
			file.Source = outcome.Source
		}
		if err := moved.Add(file.Path, file.Source, file.Origin); err != nil {
			return nil, err
		}
	}
	return moved, nil
}
