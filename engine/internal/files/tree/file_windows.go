package tree

import (
	"io/fs"
	"os"
	"path/filepath"
)

type file = *os.File

// folder is where names are looked up.
type folder struct{ path string }

var workingFolder = new(folder)

func openFolder(path string) (*folder, error) { return &folder{path}, nil }

func (*folder) close() {}

func (d *folder) mkdir(name string, mode fs.FileMode) error {
	return os.Mkdir(filepath.Join(d.path, name), mode)
}

func (d *folder) create(name string, mode fs.FileMode) (file, error) {
	return os.OpenFile(filepath.Join(d.path, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func openFile(path string) (file, error) { return os.Open(path) }

func sizeOf(f file) (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Windows has no such mode.
func makeExecutable(file) error { return nil }

func asOSFile(f file) *os.File { return f }
