//go:build unix

package tree

import (
	"io/fs"
	"syscall"
)

// rename replaces a file or an empty folder; os.Rename refuses the latter.
func rename(from, to string) error {
	if err := syscall.Rename(from, to); err != nil {
		return &fs.PathError{Op: "replace", Path: to, Err: err}
	}
	return nil
}
