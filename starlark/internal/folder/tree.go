package folder

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// Disk reads a workspace as package os does. Its paths start at the workspace's root, which is ".".
type Disk interface {
	ReadDir(path string) ([]fs.DirEntry, error)
	ReadFile(path string) ([]byte, error)
	Stat(path string) (fs.FileInfo, error)
}

// Root is the Disk of the workspace in this folder. os.DirFS would refuse names that are not UTF-8.
type Root string

// ReadDir lists a folder.
func (r Root) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(r.join(path)) }

// ReadFile returns the content of a file.
func (r Root) ReadFile(path string) ([]byte, error) { return os.ReadFile(r.join(path)) }

// Stat follows links.
func (r Root) Stat(path string) (fs.FileInfo, error) { return os.Stat(r.join(path)) }

func (r Root) join(path string) string { return string(r) + string(filepath.Separator) + path }

// Tree is what the folders of one workspace share. All reading of the workspace goes through it.
type Tree struct {
	Disk    Disk
	Ignored func(path string) bool // folders that hold no packages and that glob skips
	Deleted map[string]bool        // folders whose BUILD file does not count
}

// Top returns the root folder, not yet listed.
func (t *Tree) Top() *Folder { return &Folder{tree: t} }

func diskPath(path string) string { return filepath.FromSlash(cmp.Or(path, ".")) }

// Read returns the content of a file.
func (t *Tree) Read(path string) ([]byte, error) { return t.Disk.ReadFile(diskPath(path)) }

// Stat says what a path is or leads to.
func (t *Tree) Stat(path string) (fs.FileInfo, error) { return t.Disk.Stat(diskPath(path)) }
