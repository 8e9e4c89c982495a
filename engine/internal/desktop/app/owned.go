package app

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// IsSharedFolder reports whether a folder belongs to every application, so that
// a reset must not empty it. The home itself is ".".
func IsSharedFolder(folder string) bool {
	return slices.Contains([]string{".", ".config", ".local", ".local/share", ".local/state", ".cache"}, folder)
}

// ownerOf is the path to own for a file: folder, unless that is shared.
func ownerOf(file, folder string) string {
	if IsSharedFolder(folder) {
		return file
	}
	return folder
}

// DefaultPaths is what a desktop_app with these files owns when it has no
// `paths`: a hidden file's first folder that is not shared, and another file's own folder.
func DefaultPaths(files []string) []string {
	owned := make([]string, len(files))
	for i, file := range files {
		owned[i] = ownerOf(file, defaultFolder(file))
	}
	return collapse(owned)
}

func defaultFolder(file string) string {
	folder := path.Dir(file)
	for strings.HasPrefix(file, ".") && !IsSharedFolder(folder) && !IsSharedFolder(path.Dir(folder)) {
		folder = path.Dir(folder)
	}
	return folder
}

const sqliteMagic = "SQLite format 3\x00"

func isSQLite(head []byte) bool { return bytes.HasPrefix(head, []byte(sqliteMagic)) }

// SidecarsOf lists what must be owned with a database that is owned by itself.
// A log that outlived a reset would bring the agent's rows back.
func SidecarsOf(database string) []string {
	var sidecars []string
	for _, suffix := range snapshot.SidecarSuffixes {
		sidecars = append(sidecars, database+suffix)
	}
	return sidecars
}

// collapse sorts paths, in the form that agentenv stores, and drops those within another.
func collapse(paths []string) []string {
	all := map[string]bool{}
	for _, owned := range paths {
		all[norm.NFC.String(owned)] = true
	}
	outermost := []string{}
	for owned := range all {
		above := path.Dir(owned)
		for above != "." && !all[above] {
			above = path.Dir(above)
		}
		if above == "." {
			outermost = append(outermost, owned)
		}
	}
	slices.Sort(outermost)
	return outermost
}

// canOwn reports whether agentenv takes the path, and a reset may delete it.
func canOwn(owned string) bool {
	return tree.CheckPath(owned) == nil && !IsSharedFolder(owned) &&
		!tree.Within(owned, capture.Trash) && !tree.Within(owned, dconfFolder)
}
