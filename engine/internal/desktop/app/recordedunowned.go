package app

import (
	"path"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// neverWorthOwning are the paths whose changes say nothing about an application's
// settings or the user's work. dconf is here because its keys are taken separately.
var neverWorthOwning = []string{
	".cache", ".config/dconf", ".config/pulse", ".dbus", ".ICEauthority", ".Xauthority",
	".local/share/gvfs-metadata", ".local/share/recently-used.xbel", capture.Trash,
}

// WarnOfUnownedChanges gives a recorder the warning that a build of its capture
// would give, while it is still easy to record again.
func WarnOfUnownedChanges(c *capture.Capture, findings *finding.List) {
	r := &recordedState{capture: c, State: &State{findings: new(finding.List)}}
	r.placeFiles()
	r.ownPaths()
	r.warnOfUnownedChanges(findings)
}

// warnOfUnownedChanges adds no limitation, since those ship, and in a real home the
// folders may be those of other programs.
func (r *recordedState) warnOfUnownedChanges(findings *finding.List) {
	var places []string
	for _, file := range r.files {
		harmless := tree.WithinAny(file.path, neverWorthOwning)
		if harmless || file.IsDconf || r.Owns(file.path) || r.capture.IsLock(file.File) || !r.capture.Changed(file.Path) {
			continue
		}
		places = append(places, "~/"+ownerOf(file.path, path.Dir(file.path)))
	}
	if places = collapse(places); len(places) > 0 {
		findings.Add(finding.ChangeNotOwned, "These changed during the recording but are not owned, so they are not seeded, reset or graded: %s. "+
			"If one holds the application's settings or the user's work, record again and name it with --state-path.", text.List(places))
	}
}
