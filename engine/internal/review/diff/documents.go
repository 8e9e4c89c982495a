package diff

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/review/changes"
)

// viewedFormats are better explained through their views, whose pointers a listed check takes, or member by member.
var viewedFormats = []string{"dconf", "ini", "json", "sqlite", "text", "zip"}

// documents explains two files of one format by the addresses that grading uses. It reports false if they mean
// the same, or are of a format that is left out.
func (d *differ) documents(path string, before, after file, leftOut []string) bool {
	var formats [2]string
	var roots [2]*document.Node
	for i, f := range []file{before, after} {
		data, err := f.source().Read(document.MaxFileBytes)
		if detected := document.Detect(f.name, data, nil); err != nil || len(detected) == 0 || slices.Contains(leftOut, detected[0]) {
			return false
		}
		// A file that cannot be read as a document is explained by its bytes.
		formats[i], roots[i], _ = (&match.Home{Home: snapshot.Home{Files: f.plan}}).Document(f.name, roots[0])
	}
	if roots[0] == nil || formats[0] != formats[1] || slices.Contains(leftOut, formats[0]) {
		return false
	}
	difference := Difference{Path: path, Kind: Changed, Detail: formats[0]}
	for _, found := range changes.Of(roots[0], roots[1]).List() {
		change := Change{Kind: Changed, Address: found.Address, Before: found.Before, After: found.After}
		if found.Before == "" {
			change.Kind, change.Before = Added, nil
		} else if found.After == "" {
			change.Kind, change.After = Removed, nil
		}
		difference.Changes = append(difference.Changes, change)
	}
	if difference.Changes != nil {
		d.found = append(d.found, difference)
	}
	return difference.Changes != nil
}
