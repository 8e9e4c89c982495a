package tree

import (
	"io/fs"
	"os"
)

// OpenFile opens a file for reading.
func OpenFile(path string) (*os.File, error) { return os.Open(path) }

// CreateFile opens a new file for writing.
func CreateFile(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// rename replaces a file or an empty folder; os.Rename refuses the latter.
func rename(from, to string) error {
	if info, err := os.Lstat(to); err == nil && info.IsDir() {
		if err := os.Remove(to); err != nil {
			return err
		}
	}
	return os.Rename(from, to)
}

// Windows cannot flush a folder; NTFS journals the rename itself.
func syncFolder(string) error { return nil }
