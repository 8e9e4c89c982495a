package capture

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/evidence"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Role says whose file something is.
type Role string

// The roles. A bundle owns the folders of the first two.
const (
	ApplicationState Role = "application_state"
	Document         Role = "document"
	SharedDesktop    Role = "shared_desktop"
	Unrelated        Role = "unrelated"
)

// File is a path at which the recording saw a regular file. Its role takes the
// whole recording into account.
type File struct {
	Path     string // as recorded
	HomePath string // see Capture.HomePath
	Reasons  []Reason
	Role     Role

	// StateDirectory is the home-relative state directory that holds it, if any.
	StateDirectory string
	// IsDconf says that some version is a dconf database.
	IsDconf bool
}

// Has reports whether reason is among the file's.
func (f *File) Has(reason Reason) bool { return slices.Contains(f.Reasons, reason) }

// Files is the capture's file set: what the baseline retained, and each file
// that changed. Callers share it, and must not change it.
func (c *Capture) Files() []*File { return c.files() }

func (c *Capture) classifyFiles() []*File {
	clues := cluesOf(c)
	var files []*File
	for _, path := range slices.SortedFunc(maps.Keys(c.histories), evidence.CompareUTF16) {
		if c.histories[path].isFile() {
			file := &File{Path: path, HomePath: c.HomePath(path)}
			clues.explain(file)
			file.Role = roleOf(file)
			files = append(files, file)
		}
	}
	return files
}

func roleOf(file *File) Role {
	service := file.Has(DesktopService)
	switch {
	case file.Has(DesktopTrash):
		return SharedDesktop
	case file.Has(DconfApplicationKeys), file.Has(InStateDirectory) && !service:
		return ApplicationState
	case file.Has(NamedInWindowTitle):
		return Document
	case file.Has(Selected) && (strings.HasPrefix(file.HomePath, ".") || snapshot.HasLockName(file.Path)):
		return ApplicationState
	case file.Has(Selected):
		return Document
	case file.Has(OpenedByApplication) && !service:
		return ApplicationState
	case service:
		return SharedDesktop
	}
	return Unrelated
}
