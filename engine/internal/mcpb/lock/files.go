package lock

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// MaxFileSize is the limit for a lock, and for each file that is read with it.
const MaxFileSize = 256 << 20

// Files is the project around a lock. Each name is a path relative to the lock's folder.
type Files interface {
	// Locate returns a file's path on disk, or nothing if there is no such file.
	Locate(name string) string
	// Glob lists the names that match a pattern, in order.
	Glob(pattern string) []string
}

// ReadText returns a file of the project. The error is fs.ErrNotExist if there is none.
func ReadText(files Files, name string) ([]byte, error) {
	onDisk := files.Locate(name)
	if onDisk == "" {
		return nil, fs.ErrNotExist
	}
	content, err := tree.File(onDisk).Read(MaxFileSize)
	if err != nil {
		return nil, err
	}
	return text.Decode(content)
}

// Folder is a project on disk, by the path of its lock's folder.
type Folder string

// Locate implements Files.
func (f Folder) Locate(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(string(f), name)
	}
	if !disk.IsFile(name) {
		return ""
	}
	return name
}

// Glob implements Files.
func (f Folder) Glob(pattern string) []string {
	// A pattern that is not valid matches nothing.
	names, _ := doublestar.Glob(os.DirFS(string(f)), path.Clean(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	slices.Sort(names)
	return names
}

// Inputs is the files that an action was given, from each name to its path on disk.
type Inputs map[string]string

// Locate implements Files.
func (in Inputs) Locate(name string) string { return in[path.Clean(name)] }

// Glob implements Files.
func (in Inputs) Glob(pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(in)), func(name string) bool {
		return !doublestar.MatchUnvalidated(path.Clean(pattern), name)
	})
}

// Patches lists the inputs that do not describe a project.
func (in Inputs) Patches() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(in)), func(name string) bool {
		return slices.Contains([]string{"package.json", "pnpm-workspace.yaml", ".yarnrc.yml"}, path.Base(name))
	})
}
