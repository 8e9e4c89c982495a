//go:build unix

package tree

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// OpenFile is os.Open without the four system calls that try to make a regular
// file pollable, which cost more than reading a small file does.
func OpenFile(path string) (*os.File, error) { return open(path, syscall.O_RDONLY, 0) }

// CreateFile opens a new file for writing.
func CreateFile(path string, mode fs.FileMode) (*os.File, error) {
	return open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, uint32(mode))
}

func open(path string, flags int, mode uint32) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC, mode)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// rename replaces a file or an empty folder; os.Rename refuses the latter.
func rename(from, to string) error {
	if err := syscall.Rename(from, to); err != nil {
		return &fs.PathError{Op: "replace", Path: to, Err: err}
	}
	return nil
}

func syncFolder(path string) error {
	folder, err := OpenFile(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
