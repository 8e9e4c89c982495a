// Package folder is the source tree as Bazel sees it. Each folder is listed at
// most once, for the package walk, glob and labels alike.
package folder

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"sync"
)

// Folder is one folder of a tree. It is safe for concurrent use.
type Folder struct {
	Path    string // from the root, with slashes; empty for the root
	Ignored bool

	tree   *Tree
	parent *Folder
	linked bool

	once      sync.Once
	entries   []Entry
	buildFile string
	err       error
}

// Entry is a file or, when Folder is set, a folder. Links are followed, and dangling ones left out.
type Entry struct {
	Name   string
	Folder *Folder
}

// Join is the path of an entry from the root.
func (f *Folder) Join(name string) string {
	if f.Path == "" {
		return name
	}
	return f.Path + "/" + name
}

// Entries lists the folder, sorted by name.
func (f *Folder) Entries() ([]Entry, error) {
	f.once.Do(f.list)
	return f.entries, f.err
}

func (f *Folder) list() {
	if f.linked && f.loops() {
		f.err = &LoopError{f.Path}
		return
	}
	listed, err := f.tree.Disk.ReadDir(diskPath(f.Path))
	if err != nil {
		f.err = err
		return
	}
	f.entries = make([]Entry, 0, len(listed))
	for _, item := range listed {
		entry, kind := Entry{Name: item.Name()}, item.Type()
		linked := kind&(fs.ModeSymlink|fs.ModeIrregular) != 0
		if linked {
			info, err := f.tree.Stat(f.Join(entry.Name))
			if err != nil {
				continue
			}
			kind = info.Mode().Type()
		}
		switch {
		case kind.IsDir():
			path := f.Join(entry.Name)
			entry.Folder = &Folder{Path: path, Ignored: f.Ignored || f.tree.Ignored(path), tree: f.tree, parent: f, linked: linked}
		case !kind.IsRegular():
			continue
		case entry.Name == "BUILD" || entry.Name == "BUILD.bazel":
			// The latter sorts last, and wins.
			f.buildFile = entry.Name
		}
		f.entries = append(f.entries, entry)
	}
	if f.Ignored || f.tree.Deleted[f.Path] {
		f.buildFile = ""
	}
}

// LoopError is a link to a folder that contains it.
type LoopError struct{ Path string }

func (e *LoopError) Error() string {
	return fmt.Sprintf("%s links to a folder that contains it; remove the link, or list it in .bazelignore", e.Path)
}

func (f *Folder) loops() bool {
	self, err := f.tree.Stat(f.Path)
	for above := f.parent; err == nil && above != nil; above = above.parent {
		if info, err := f.tree.Stat(above.Path); err == nil && os.SameFile(self, info) {
			return true
		}
	}
	return false
}

// IsBazelLink reports whether this is one of the links to its outputs that Bazel leaves in the root.
func (f *Folder) IsBazelLink() bool {
	return f.linked && f.parent.parent == nil && strings.HasPrefix(f.Path, "bazel-")
}

// BuildFile is the name of the file that makes this folder a package, or empty.
func (f *Folder) BuildFile() string {
	f.once.Do(f.list)
	return f.buildFile
}

// FirstPackage returns a package below this folder, or nil.
func (f *Folder) FirstPackage() *Folder {
	entries, _ := f.Entries()
	for _, entry := range entries {
		if below := entry.Folder; below != nil && !below.Ignored && !below.IsBazelLink() {
			if below.BuildFile() != "" {
				return below
			}
			if found := below.FirstPackage(); found != nil {
				return found
			}
		}
	}
	return nil
}

// Names yields the names of the entries.
func (f *Folder) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		entries, _ := f.Entries()
		for _, entry := range entries {
			if !yield(entry.Name) {
				return
			}
		}
	}
}

// Child finds an entry by its exact name, also where the disk ignores case.
func (f *Folder) Child(name string) (Entry, bool) {
	entries, _ := f.Entries()
	i, found := slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
	if !found {
		return Entry{}, false
	}
	return entries[i], true
}

// Lookup is the outcome of following a path.
type Lookup struct {
	Entry
	Found      bool
	Parent     *Folder // the last folder that was searched
	Missing    string  // the name that it lacks, unless Found
	Subpackage *Folder // the innermost package that was passed on the way, if any
}

// Find follows a slash-separated path from this folder.
func (f *Folder) Find(path string) Lookup {
	result := Lookup{Entry: Entry{Folder: f}, Found: true, Parent: f}
	if path == "" || path == "." {
		return result
	}
	for name := range strings.SplitSeq(path, "/") {
		if result.Folder == nil {
			result.Found, result.Missing = false, name
			break
		}
		result.Parent = result.Folder
		if result.Parent != f && result.Parent.BuildFile() != "" {
			result.Subpackage = result.Parent
		}
		if result.Entry, result.Found = result.Parent.Child(name); !result.Found {
			result.Missing = name
			break
		}
	}
	return result
}

// Read returns the content of a file below this folder.
func (f *Folder) Read(name string) ([]byte, error) { return f.tree.Read(f.Join(name)) }
