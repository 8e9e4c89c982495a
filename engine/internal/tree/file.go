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

// CreateFile writes a new file with exactly this mode, less the umask. A failure may leave part of it.
func CreateFile(path string, mode fs.FileMode, content Source) error {
	dest, err := workingFolder.create(path, mode)
	if err != nil {
		return err
	}
	if _, inMemory := content.Memory(); inMemory || content.path == "" {
		return errors.Join(content.Copy(dest), dest.Close())
	}
	source, err := OpenFile(content.path)
	if err != nil {
		return errors.Join(err, dest.Close())
	}
	defer source.Close()
	kernel := asOSFile(dest) // copies within the kernel, where the system can
	_, err = kernel.ReadFrom(source)
	return errors.Join(err, kernel.Close())
}

// finish closes a written file, and with sync flushes it first.
func finish(f file, sync bool) error {
	if !sync {
		return f.Close()
	}
	flushable := asOSFile(f) // knows that fsync is not enough on macOS
	return errors.Join(flushable.Sync(), flushable.Close())
}
