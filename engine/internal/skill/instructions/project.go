package instructions

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

// workspaceMarkers are the files by which Bazel knows the top of a workspace.
var workspaceMarkers = []string{"MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"}

// workingFolder is where a session runs. A library holds no checkout's
// location, so the workspace is looked for above this folder.
type workingFolder struct {
	path   string
	places map[string][]string // by marker
}

func (w *workingFolder) isInside(project, marker string) bool {
	if w.places == nil {
		w.places = map[string][]string{}
	}
	places, known := w.places[marker]
	if !known {
		places = w.findPlaces(marker)
		w.places[marker] = places
	}
	return slices.ContainsFunc(places, func(place string) bool { return project == "." || tree.Within(place, project) })
}

// findPlaces gives the folder's path within each workspace that holds it. All
// of them count, since a project may have a module of its own nested in it.
func (w *workingFolder) findPlaces(marker string) []string {
	markers := workspaceMarkers
	if marker != "" {
		markers = []string{marker}
	}
	var places []string
	for root := w.path; ; root = filepath.Dir(root) {
		isRoot := slices.ContainsFunc(markers, func(name string) bool {
			// Where case is ignored, a folder named "workspace" would pass for the marker.
			info, err := os.Stat(filepath.Join(root, filepath.FromSlash(name)))
			return err == nil && !info.IsDir()
		})
		if place, err := filepath.Rel(root, w.path); isRoot && err == nil {
			places = append(places, filepath.ToSlash(place))
		}
		if root == filepath.Dir(root) {
			return places
		}
	}
}
