package tree

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Entry is one regular file of a plan.
type Entry struct {
	Path   string // relative, with forward slashes
	Source Source
	Origin string // where it came from, for messages only
}

// Plan maps the paths of an artifact to their content. The zero value is empty.
type Plan struct {
	entries []Entry // as added, which is nearly sorted and so quick to sort
	files   map[string]int
	folders map[string]string // folder -> one file below it
}

// NewPlan is an empty plan with room for this many files.
func NewPlan(files int) *Plan {
	return &Plan{entries: make([]Entry, 0, files), files: make(map[string]int, files), folders: map[string]string{}}
}

// CheckPath refuses a path that could leave its folder or break a digest listing.
func CheckPath(path string) error {
	if !utf8.ValidString(path) {
		return fmt.Errorf("the path %q is not UTF-8; rename it", path)
	}
	if strings.ContainsAny(path, "\\\n\r\x00") {
		return fmt.Errorf("the path %q holds a backslash, a line break or a NUL; rename it", path)
	}
	if path == "." || !fs.ValidPath(path) {
		return fmt.Errorf(`the path %q must be relative, with no empty, "." or ".." part`, path)
	}
	return nil
}

// Within reports whether path is root or lies below it.
func Within(path, root string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || rest[0] == '/')
}

// WithinAny reports whether path is within one of the roots.
func WithinAny(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return Within(path, root) })
}

// Add puts source at path. The same file on disk may be added twice.
func (p *Plan) Add(path string, source Source, origin string) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	if first, taken := p.Get(path); taken {
		if source.path != "" && source.path == first.Source.path {
			return nil
		}
		return fmt.Errorf("%q comes from both %s and %s; rename one or leave it out", path, first.Origin, origin)
	}
	if below, taken := p.Get(p.folders[path]); taken {
		return fileAndFolder(path, origin, below.Path, below.Origin)
	}
	var created []string
	for folder := Parent(path); folder != "" && p.folders[folder] == ""; folder = Parent(folder) {
		if file, taken := p.Get(folder); taken {
			return fileAndFolder(folder, file.Origin, path, origin)
		}
		created = append(created, folder)
	}
	if p.files == nil {
		*p = *NewPlan(4)
	}
	for _, folder := range created {
		p.folders[folder] = path
	}
	p.files[path] = len(p.entries)
	p.entries = append(p.entries, Entry{Path: path, Source: source, Origin: origin})
	return nil
}

func fileAndFolder(path, origin, below, belowOrigin string) error {
	return fmt.Errorf("%q is both a file (from %s) and the folder of %q (from %s); rename one", path, origin, below, belowOrigin)
}

// Parent is the folder of a path in a plan, which is empty at the top.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// Get returns the entry at path.
func (p *Plan) Get(path string) (Entry, bool) {
	if at, ok := p.files[path]; ok {
		return p.entries[at], true
	}
	return Entry{}, false
}

// HasFolder reports whether some file lies below path.
func (p *Plan) HasFolder(path string) bool { return p.folders[path] != "" }

// Len is the number of files.
func (p *Plan) Len() int { return len(p.files) }

// Paths lists the files, sorted by path bytes.
func (p *Plan) Paths() []string { return slices.Sorted(maps.Keys(p.files)) }

// Folders lists the folders that hold the files, parents first.
func (p *Plan) Folders() []string { return slices.Sorted(maps.Keys(p.folders)) }

// Entries lists the files, sorted by path bytes.
func (p *Plan) Entries() []Entry {
	entries := slices.Clone(p.entries)
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries
}
