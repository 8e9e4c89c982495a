package tree

import (
	"errors"
	"io/fs"
	"os"
)

// OpenFile is os.Open without the system calls that try to make a regular file pollable.
func OpenFile(path string) (*os.File, error) {
	f, err := openFile(path)
	if err != nil {
		return nil, err
	}
	return asOSFile(f), nil
}

// CreateFile opens a new file for writing.
func CreateFile(path string, mode fs.FileMode) (*os.File, error) {
	f, err := workingFolder.create(path, mode)
	if err != nil {
		return nil, err
	}
	return asOSFile(f), nil
}

// finish closes a written file, and with sync flushes it first.
func finish(f file, sync bool) error {
	if !sync {
		return f.Close()
	}
	flushable := asOSFile(f) // knows that fsync is not enough on macOS
	return errors.Join(flushable.Sync(), flushable.Close())
}
