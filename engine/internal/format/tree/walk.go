package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Skip says whether to leave out a path, and all below it. It is asked before a
// dangling link, a special file or a bad name is an error.
type Skip func(path string, isFolder bool) bool

// ReadFolder is the plan of the files below dir.
func ReadFolder(dir string) (*Plan, error) { return ReadFolderExcept(dir, nil) }

// ReadFolderExcept is ReadFolder without what skip leaves out.
func ReadFolderExcept(dir string, skip Skip) (*Plan, error) {
	w := walk{plan: new(Plan), skip: skip}
	return w.plan, w.add("", dir, dir, nil)
}

// AddFolder adds every file below dir under prefix, which may be empty. Messages call the
// folder origin. Links are followed; a dangling link, a loop or a special file is an error.
func (p *Plan) AddFolder(prefix, dir, origin string) error {
	return walk{plan: p}.add(prefix, dir, origin, nil)
}

type walk struct {
	plan *Plan
	skip Skip
}

func (w walk) add(prefix, dir, origin string, above []fs.FileInfo) error {
	self, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(above, func(info fs.FileInfo) bool { return os.SameFile(info, self) }) {
		return fmt.Errorf("%s is a link to a folder that holds it; remove the link", dir)
	}
	children, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, child := range children {
		onDisk, path := filepath.Join(dir, child.Name()), child.Name()
		if prefix != "" {
			path = prefix + "/" + path
		}
		from := onDisk
		if origin != dir {
			from = origin + "/" + child.Name()
		}
		kind, err := followedType(child, onDisk)
		switch {
		case w.skip != nil && w.skip(path, kind.IsDir()):
			continue
		case err != nil:
		case kind.IsDir():
			err = w.add(path, onDisk, from, append(above, self))
		case kind.IsRegular():
			err = w.plan.Add(path, File(onDisk), from)
		default:
			err = fmt.Errorf("%s is not a regular file; remove it", onDisk)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func followedType(child fs.DirEntry, onDisk string) (fs.FileMode, error) {
	if child.Type()&fs.ModeSymlink == 0 {
		return child.Type(), nil
	}
	info, err := os.Stat(onDisk)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s is a link to nothing; mend or remove it", onDisk)
	} else if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}
