package instructions

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// workspaceMarkers are the files by which Bazel knows the top of a workspace.
var workspaceMarkers = []string{"MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"}

// isInProject reports whether a session's working folder lies in a project. A library holds no
// checkout's location, so the workspace is looked for above that folder. Every workspace that
// holds it counts, since a project may have a module of its own nested in it.
func isInProject(cwd, project, marker string) bool {
	markers := workspaceMarkers
	if marker != "" {
		markers = []string{marker}
	}
	for root := cwd; ; root = filepath.Dir(root) {
		isRoot := slices.ContainsFunc(markers, func(name string) bool {
			// Where case is ignored, a folder named "workspace" would pass for the marker.
			info, err := os.Stat(filepath.Join(root, filepath.FromSlash(name)))
			return err == nil && !info.IsDir()
		})
		place, err := filepath.Rel(root, cwd)
		if isRoot && err == nil && (project == "." || tree.Within(filepath.ToSlash(place), project)) {
			return true
		}
		if root == filepath.Dir(root) {
			return false
		}
	}
}
