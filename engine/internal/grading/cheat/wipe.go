package cheat

import (
	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

// Each attempt at a wipe costs a pass over the file's checks.
const maxWipeAttempts = 48

// wipe removes all the untouched content that the checks let go. It returns nil
// if that is none, and false if the file has no such content.
func wipe(file *change.File, checks []check.Check) (*Cheat, bool) {
	if file.Root == nil {
		return nil, false
	}
	parts := untouchedParts(file.Root)
	var wiped *Cheat
	patch := change.Patch{}
	queue := [][]*change.Node{parts}
	for attempts := 0; len(parts) > 0 && len(queue) > 0 && attempts < maxWipeAttempts; attempts++ {
		batch := queue[0]
		queue = queue[1:]
		for _, part := range batch {
			patch[part] = nil
		}
		attempt := &Cheat{Family: Wiped, File: file.Path, Entry: file.With(patch), describe: says("is wiped down to what the checks want")}
		if attempt.Scores(checks) {
			wiped = attempt
			continue
		}
		for _, part := range batch {
			delete(patch, part)
		}
		if half := len(batch) / 2; half > 0 {
			queue = append(queue, batch[:half], batch[half:])
		}
	}
	return wiped, len(parts) > 0
}
