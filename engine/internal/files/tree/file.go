package tree

import (
	"io/fs"
	"os"
	"syscall"
)

// OpenFile is os.Open, but does not wait for a writer if the path has become a named pipe.
func OpenFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// CreateFile opens a new file for writing. O_NONBLOCK means nothing to a regular
// file, and saves the four system calls with which package os would set and clear it.
func CreateFile(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
}
