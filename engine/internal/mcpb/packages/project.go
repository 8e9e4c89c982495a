package packages

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

// LockOf is the lock that FetchForFolder would take, or empty if there is none that pins its packages.
func LockOf(folder string, isPython bool) string {
	folder, _ = filepath.Abs(folder) // FetchForFolder reports a failure.
	file, err := findLock(folder, isPython, new(finding.List))
	if err != nil {
		return ""
	}
	if content, _ := os.ReadFile(file); filepath.Ext(file) == ".txt" && !bytes.Contains(content, []byte("--hash")) {
		return ""
	}
	return file
}

// PinnedPython is the version in the .python-version of a project or of its workspace, or empty.
func PinnedPython(folder, lockFile string) string {
	version, _ := pinnedPython(folder, filepath.Dir(lockFile))
	return version
}
