package disk

import (
	"cmp"
	"io/fs"
	"os"
)

// rename replaces a file or an empty folder; os.Rename refuses the latter.
func rename(from, to string) error {
	if info, err := os.Lstat(to); err == nil && info.IsDir() {
		if err := os.Remove(to); err != nil {
			return err
		}
	}
	return os.Rename(from, to)
}

// writeNew writes a file that does not exist yet.
func writeNew(path string, data []byte, mode fs.FileMode) error {
	file, err := CreateFile(path, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}
