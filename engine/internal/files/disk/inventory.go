package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Inventory lists what we wrote in a folder to which the user may add files, so that only
// ours is ever replaced or removed. A path is entered before anything is put there, and the
// list only grows, so a killed process leaves nothing unlisted. Its methods may be called from
// several goroutines, and they take paths that start with the folder's.
type Inventory struct {
	folder, file string

	mutex  sync.Mutex
	listed map[string]bool // listed is nil until the list is needed. Names have slashes, and start below the folder.
}

// NewInventory is the inventory of a folder, which is kept in file.
func NewInventory(folder, file string) *Inventory { return &Inventory{folder: folder, file: file} }

// ErrNotOurs says that something of the user's is where an output belongs.
var ErrNotOurs = errors.New("is in the way, and agentpack did not write it")

// IsLitter recognises what Python and file managers leave in any folder that they open. It is nobody's work.
func IsLitter(name string) bool {
	return slices.Contains([]string{".DS_Store", "Thumbs.db"}, path.Base(name)) || path.Base(path.Dir(name)) == "__pycache__"
}

func (v *Inventory) nameOf(onDisk string) string { return filepath.ToSlash(onDisk[len(v.folder)+1:]) }

// Enter adds paths to the list, and makes the list if there is none.
func (v *Inventory) Enter(paths ...string) error {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	// The first line break ends a line that a full disk may have cut short.
	lines := []byte{'\n'}
	for _, onDisk := range paths {
		name := v.nameOf(onDisk)
		if !v.listed[name] && !strings.Contains(name, "\n") {
			lines = append(append(lines, name...), '\n')
		}
		if v.listed != nil {
			v.listed[name] = true
		}
	}
	if len(lines) == 1 && len(paths) > 0 {
		return nil
	}
	file, err := os.OpenFile(v.file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return cmp.Or(err, file.Close())
}

// load reads the list once. The caller holds the mutex.
func (v *Inventory) load() error {
	if v.listed != nil {
		return nil
	}
	content, err := os.ReadFile(v.file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	v.listed = map[string]bool{}
	for name := range strings.SplitSeq(string(content), "\n") {
		v.listed[name] = true
	}
	return nil
}

// Strangers lists the files and links at or below a path that we did not write, and reports whether the path itself is listed.
func (v *Inventory) Strangers(top string) (strangers []string, isListed bool, err error) {
	files, err := FilesAt(top)
	if err != nil || len(files) == 0 {
		return nil, false, err
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if err := v.load(); err != nil {
		return nil, false, err
	}
	strangers = slices.DeleteFunc(files, func(file string) bool { return v.listed[v.nameOf(file)] || IsLitter(v.nameOf(file)) })
	return strangers, v.listed[v.nameOf(top)], nil
}

// FilesAt lists all but the folders at or below a path. It follows no link.
func FilesAt(top string) (files []string, err error) {
	if _, err := os.Lstat(top); err != nil {
		return nil, nil //nolint:nilerr // Nothing is there, or a parent is a file. Whoever writes there hears of any other cause.
	}
	err = filepath.WalkDir(top, func(onDisk string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, onDisk)
		}
		return err
	})
	return files, err
}

// MakeRoom makes sure that replacing what is at a path loses nothing. What the user added to
// an output of ours is moved to a new folder beside it, which is returned. Anything else is ErrNotOurs.
func (v *Inventory) MakeRoom(top string) (keptIn string, err error) {
	strangers, isListed, err := v.Strangers(top)
	if err != nil || len(strangers) == 0 {
		return "", err
	}
	if !isListed {
		return "", fmt.Errorf("%s %w", strangers[0], ErrNotOurs)
	}
	return SetAside(top, strangers)
}

// SetAside moves files at or below top to a new place beside it, and returns that.
func SetAside(top string, files []string) (string, error) {
	keptIn := FreeName(top, ".kept")
	for _, file := range files {
		moved := keptIn + file[len(filepath.Clean(top)):]
		if err := cmp.Or(os.MkdirAll(filepath.Dir(moved), 0o700), rename(file, moved)); err != nil {
			return "", err
		}
	}
	return keptIn, nil
}

// FreeName joins a path and an ending, with a number between them if that is taken.
func FreeName(start, ending string) string {
	name := start + ending
	for number := 2; ; number++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d%s", start, number, ending)
	}
}

// RemoveListed removes what we wrote, and the folders that this leaves empty. It follows no
// link below the folder, and returns the files and folders that stay.
func (v *Inventory) RemoveListed() (kept []string, err error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if err := v.load(); err != nil {
		return nil, err
	}
	parents := map[string]bool{}
	for name := range v.listed {
		for parent := path.Dir(name); parent != "." && !parents[parent]; parent = path.Dir(parent) {
			parents[parent] = true
		}
	}
	return v.removeIn(v.folder, parents)
}

func (v *Inventory) removeIn(folder string, parents map[string]bool) (kept []string, err error) {
	children, err := os.ReadDir(folder)
	for _, child := range children {
		onDisk := folder + string(filepath.Separator) + child.Name()
		name := v.nameOf(onDisk)
		isOurs := v.listed[name] || folder != v.folder && (IsLitter(name) || child.IsDir() && child.Name() == "__pycache__")
		switch {
		case child.IsDir() && (isOurs || parents[name]):
			inside, failure := v.removeIn(onDisk, parents)
			if failure == nil && len(inside) == 0 {
				failure = os.Remove(onDisk)
			}
			kept, err = append(kept, inside...), errors.Join(err, failure)
		case isOurs:
			err = errors.Join(err, os.Remove(onDisk))
		default:
			kept = append(kept, onDisk)
		}
	}
	return kept, err
}
