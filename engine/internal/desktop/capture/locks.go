package capture

import (
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// IsLock reports whether a file only says that the application was running.
// Left in a seed, it can keep the application from opening a window.
func (c *Capture) IsLock(file *File) bool {
	if slices.ContainsFunc(c.State.SelectedPaths, func(s SelectedPath) bool { return s.Physical == file.Path }) {
		return false
	}
	if c.guardsSibling(file.Path) {
		return true
	}
	if file.Role == Document {
		return false
	}
	folder, extension := path.Dir(file.HomePath), strings.ToLower(path.Ext(file.Path))
	topLevel := file.HomePath != "" && (folder == "." || folder == file.StateDirectory)
	return snapshot.HasLockName(file.Path) || topLevel && (extension == ".lock" || extension == ".lck")
}

// guardsSibling reports whether the lock is named after a recorded file beside it.
func (c *Capture) guardsSibling(lock string) bool {
	folder, name := path.Split(lock)
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	var guarded []string
	switch strings.ToLower(extension) {
	case ".lck":
		guarded = []string{stem, strings.TrimPrefix(stem, ".")}
	case ".lock":
		if strings.LastIndexByte(stem, '.') > 0 { // The stem must be a file name, or Cargo.lock would count as a lock.
			guarded = append(guarded, stem)
		}
		if visible, hidden := strings.CutPrefix(stem, "."); hidden {
			guarded = append(guarded, visible)
		}
	default:
		if rest, ok := strings.CutPrefix(name, ".~lock."); ok && strings.HasSuffix(rest, "#") {
			guarded = []string{strings.TrimSuffix(rest, "#")}
		}
	}
	return slices.ContainsFunc(guarded, func(name string) bool {
		h := c.historyOf(folder + name)
		return h.isFile() || h.omission != ""
	})
}
