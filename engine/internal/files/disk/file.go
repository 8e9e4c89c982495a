package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// CreateFile opens a new file for writing. O_NONBLOCK means nothing to a regular
// file, and saves the four system calls with which package os would set and clear it.
func CreateFile(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
}

// IsFile reports whether path is a regular file, or a link to one.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// FollowLinks resolves the links in as much of an absolute path as exists, so that a
// folder that is reached through a link has one spelling.
func FollowLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(FollowLinks(parent), filepath.Base(path))
	}
	return path
}

// SyncFolder makes the names in a folder last. Windows cannot, and NTFS journals them itself.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := tree.OpenFile(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
