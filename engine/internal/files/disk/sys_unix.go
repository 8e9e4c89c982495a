//go:build unix

package disk

import (
	"cmp"
	"errors"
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

// writeNew writes a file that does not exist yet. It makes no os.File, since setting
// one up and closing it adds up over the thousands of small files of a monorepo.
func writeNew(path string, data []byte, mode fs.FileMode) error {
	descriptor, err := 0, error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		descriptor, err = syscall.Open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL|syscall.O_CLOEXEC, uint32(mode))
	}
	if err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	if err := cmp.Or(writeAll(descriptor, data), syscall.Close(descriptor)); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

func writeAll(descriptor int, data []byte) error {
	for len(data) > 0 {
		// macOS refuses to write 2 GiB at once.
		written, err := syscall.Write(descriptor, data[:min(len(data), 1<<30)])
		if err == nil {
			data = data[written:]
		} else if !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
	return nil
}
