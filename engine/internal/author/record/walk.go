package record

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"syscall"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// version is what shows that a path has changed, without reading its content.
type version struct {
	mode        fs.FileMode
	size, mtime int64
	inode       uint64
}

func versionOf(info fs.FileInfo) version {
	_, inode := deviceAndInode(info)
	return version{mode: info.Mode(), size: info.Size(), mtime: info.ModTime().UnixNano(), inode: inode}
}

// node is one walked path.
type node struct {
	version
	sum    string // of a file whose content is kept
	target string // of a link
	listed bool   // a folder all of whose children are in the walk
}

func (n *node) kind() string {
	switch {
	case n.mode.IsRegular():
		return "file"
	case n.mode.IsDir():
		return "directory"
	case n.mode&fs.ModeSymlink != 0:
		return "symlink"
	}
	return "other"
}

// storedTarget is empty for a link whose target JSON cannot hold.
func (n *node) storedTarget() string {
	if !utf8.ValidString(n.target) {
		return ""
	}
	return n.target
}

func (n *node) facts() *capture.Facts {
	if n == nil {
		return nil
	}
	mode := int(n.mode.Perm())
	for flag, bit := range map[fs.FileMode]int{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000} {
		if n.mode&flag != 0 {
			mode |= bit
		}
	}
	return &capture.Facts{Type: n.kind(), Size: n.size, Mode: mode, MtimeNS: strconv.FormatInt(n.mtime, 10), SHA256: capture.OrNull(n.sum), Target: n.storedTarget()}
}

// walkResult is one walk.
type walkResult struct {
	nodes                 map[string]*node
	absent                map[string]bool // looked for and not found
	truncated             bool
	unreadable, unchecked int
	skipped               []string // other file systems, and names that JSON cannot hold
}

func (s *walkResult) paths() []string { return slices.Sorted(maps.Keys(s.nodes)) }

// scope is what every walk of a recording covers.
type scope struct {
	roots, excluded []string
	// first is walked ahead of the rest, so that a walk that hits the limit has it.
	first []string
	limit int
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (sc scope) walk() *walkResult {
	s := &walkResult{nodes: map[string]*node{}, absent: map[string]bool{}}
	for _, root := range slices.Concat(sc.first, sc.roots) {
		if !tree.WithinAny(root, sc.excluded) {
			sc.visit(s, root, nil)
		}
	}
	return s
}

// visit adds a path and all below it to the walk. It returns false if it could
// not find out whether the path exists.
func (sc scope) visit(s *walkResult, name string, parentDevice *uint64) bool {
	if s.nodes[name] != nil || slices.Contains(sc.excluded, name) {
		return true
	}
	info, err := os.Lstat(name)
	switch {
	case isAbsent(err):
		s.absent[name] = true
		return true
	case err != nil:
		s.unchecked++
		return false
	case len(s.nodes) >= sc.limit:
		s.truncated = true
		return false
	case !utf8.ValidString(name):
		s.skipped = append(s.skipped, name)
		return true
	}
	n := &node{version: versionOf(info)}
	s.nodes[name] = n
	if info.Mode()&fs.ModeSymlink != 0 {
		n.target, _ = os.Readlink(name)
	}
	if !info.IsDir() {
		return true
	}
	device, _ := deviceAndInode(info)
	if parentDevice != nil && device != *parentDevice {
		s.unchecked++
		s.skipped = append(s.skipped, name)
		return true
	}
	children, err := os.ReadDir(name)
	if n.listed = err == nil; !n.listed {
		s.unreadable++
	}
	for _, child := range children {
		n.listed = sc.visit(s, name+"/"+child.Name(), &device) && n.listed
	}
	return true
}

// lacks reports whether the path was certainly absent, and not merely unseen.
func (s *walkResult) lacks(name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if s.absent[name] {
			return true
		}
		if n := s.nodes[name]; n != nil {
			return n.listed || !n.mode.IsDir()
		}
	}
	return false
}

// compare lists what differs from before, sorted, and counts the differences that
// are not certain. Unchanged files inherit their sums.
func compare(before, after *walkResult) (changes []capture.Change, unconfirmed int) {
	all := maps.Clone(before.nodes)
	maps.Copy(all, after.nodes)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, now := before.nodes[name], after.nodes[name]
		change := capture.Change{Path: name}
		switch {
		case old == nil && before.lacks(name):
			change.Kind = "created"
		case now == nil && after.lacks(name):
			change.Kind = "deleted"
		case old == nil || now == nil:
			unconfirmed++
			continue
		case old.kind() != now.kind():
			change.Kind = "type_changed"
		case old.version != now.version && !now.mode.IsDir():
			change.Kind = "modified"
		default:
			now.sum = old.sum
			continue
		}
		changes = append(changes, change)
	}
	return changes, unconfirmed
}
