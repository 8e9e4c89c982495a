package folder

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"sync"
)

// Tree is what the folders of one workspace share. All reading of the workspace goes through it.
type Tree struct {
	Root    string
	Ignored func(path string) bool // folders that hold no packages and that glob skips
	Deleted map[string]bool        // folders whose BUILD file does not count

	mutex sync.Mutex
	seen  map[string]bool
}

// Top returns the root folder, not yet listed.
func (t *Tree) Top() *Folder { return &Folder{tree: t} }

func (t *Tree) diskPath(path string) string {
	return t.Root + string(filepath.Separator) + filepath.FromSlash(path)
}

// Read returns the content of a file.
func (t *Tree) Read(path string) ([]byte, error) {
	content, err := os.ReadFile(t.diskPath(path))
	t.note(path, err)
	return content, err
}

func (t *Tree) note(path string, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.seen == nil {
		t.seen = map[string]bool{}
	}
	t.seen[cmp.Or(path, ".")] = err == nil
}

// Seen maps each file that was read, folder that was listed and link that was followed to whether that worked.
func (t *Tree) Seen() map[string]bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return maps.Clone(t.seen)
}
