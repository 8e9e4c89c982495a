package capture

import (
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// link is a folder or file that the walk met under another name than the one
// that the application uses.
type link struct{ spelled, physical string }

// linksOf lists the links whose usual spelling lies in the home, innermost first.
func linksOf(result *Result) []link {
	var links []link
	add := func(spelled, physical string) {
		spelled = path.Clean(spelled)
		if spelled != physical && strings.HasPrefix(spelled, result.Host.Home+"/") {
			links = append(links, link{spelled, physical})
		}
	}
	if physical := result.State.StateDirectories; len(physical) == len(result.Application.StateDirectories) {
		for i, directory := range result.Application.StateDirectories {
			add(directory.Path, physical[i])
		}
	}
	for _, selected := range result.State.SelectedPaths {
		add(selected.Path, selected.Physical)
	}
	slices.SortStableFunc(links, func(a, b link) int { return len(b.physical) - len(a.physical) })
	return links
}

// spelling maps a recorded path back through a linked state directory or selection.
func (c *Capture) spelling(recorded string) string {
	for _, link := range c.links {
		if tree.Within(recorded, link.physical) {
			return link.spelled + recorded[len(link.physical):]
		}
	}
	return recorded
}

// HomePath is where the application finds a recorded path, relative to the
// home. It is empty for a path that maps outside the home.
func (c *Capture) HomePath(recorded string) string { return c.belowHome(c.spelling(recorded)) }

func (c *Capture) belowHome(absolute string) string {
	if rest, ok := strings.CutPrefix(absolute, c.Host.Home+"/"); ok {
		return rest
	}
	return ""
}
