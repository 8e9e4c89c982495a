package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// CheckReplaceable guards a file that the user has named as an output. The path must be free, or hold an
// empty file, or hold one that recognise takes for an earlier output. noun says what that is, as in "a bundle".
func CheckReplaceable(path, noun string, recognise func(path string) bool) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a folder or a special file; name the file to write", path)
	case info.Size() > 0 && !recognise(path):
		return fmt.Errorf("%s exists and is not %s; remove it or choose another name", path, noun)
	}
	return nil
}
