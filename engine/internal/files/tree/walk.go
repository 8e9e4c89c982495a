package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Skip says whether to leave out a path, and all below it. It is asked before a
// dangling link, a special file or a bad name is an error.
type Skip func(path string, isFolder bool) bool

// ReadFolder is the plan of the files below dir.
func ReadFolder(dir string) (*Plan, error) { return ReadFolderExcept(dir, nil) }

// ReadFolderExcept is ReadFolder without what skip leaves out.
func ReadFolderExcept(dir string, skip Skip) (*Plan, error) {
	w := walk{plan: new(Plan), skip: skip}
	return w.plan, w.add("", dir, dir, listAhead(dir), nil)
}

// AddFolder adds every file below dir under prefix, which may be empty. Links
// are followed; a dangling link, a loop or a special file is an error.
func (p *Plan) AddFolder(prefix, dir string) error { return p.AddNamedFolder(prefix, dir, dir) }

// AddNamedFolder is AddFolder for a folder that messages should call origin.
func (p *Plan) AddNamedFolder(prefix, dir, origin string) error {
	return walk{plan: p}.add(prefix, dir, origin, listAhead(dir), nil)
}

type walk struct {
	plan *Plan
	skip Skip
}

type folderListing struct {
	self     fs.FileInfo
	children []fs.DirEntry
}

// listers bounds the folders that are open at once.
var listers = make(chan struct{}, 8)

// listAhead starts to read a folder, and returns what waits for that.
func listAhead(dir string) func() (folderListing, error) {
	wait := sync.OnceValues(func() (listed folderListing, err error) {
		if listed.self, err = os.Stat(dir); err == nil {
			listed.children, err = os.ReadDir(dir)
		}
		return listed, err
	})
	go func() {
		listers <- struct{}{}
		_, _ = wait()
		<-listers
	}()
	return wait
}

// add adds a folder's files while other goroutines list its subfolders, and then those.
func (w walk) add(prefix, dir, origin string, listing func() (folderListing, error), above []fs.FileInfo) error {
	listed, err := listing()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(above, func(info fs.FileInfo) bool { return os.SameFile(info, listed.self) }) {
		return fmt.Errorf("%s is a link to a folder that holds it; remove the link", dir)
	}
	var subfolders []func() error
	for _, child := range listed.children {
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
			listing := listAhead(onDisk)
			subfolders = append(subfolders, func() error { return w.add(path, onDisk, from, listing, append(above, listed.self)) })
		case kind.IsRegular():
			err = w.plan.Add(path, File(onDisk), from)
		default:
			err = fmt.Errorf("%s is not a regular file; remove it", onDisk)
		}
		if err != nil {
			return err
		}
	}
	for _, add := range subfolders {
		if err := add(); err != nil {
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
