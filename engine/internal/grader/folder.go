package grader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// GradeFolder grades a folder that is known to stand for the home, with the agent's reply, which may be empty.
func (t *Task) GradeFolder(ctx context.Context, folder, reply string) (Grade, error) {
	home, err := match.ReadHome(folder, t.Owned)
	if err != nil {
		return Grade{}, err
	}
	return t.Grade(ctx, Attempt{Home: home, Folder: folder, Reply: reply})
}

// unfitHome is a home that cannot be copied whole. It earns a 0, and is no fault of the grader.
type unfitHome string

func (u unfitHome) Error() string { return string(u) }

// withCopy calls use with a temporary folder that holds the files, folders and links of a home.
func withCopy(home *match.Home, use func(folder string) error) error {
	if err := CheckCopyLimits(home); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "agentpack-home-")
	if err != nil {
		return err
	}
	defer removeCopy(folder)
	if err := copyHome(home, folder); err != nil {
		return err
	}
	return use(folder)
}

// CheckCopyLimits says what keeps a home from being copied for Python to read. The
// limits are those of what a Harbor trial collects, so that every door agrees.
func CheckCopyLimits(home *match.Home) error {
	if unknown := slices.Sorted(maps.Keys(home.Unknown)); len(unknown) > 0 {
		return unfitHome(fmt.Sprintf("that %.200q cannot be read (%s)", unknown[0], home.Unknown[unknown[0]]))
	}
	if home.Files.Len()+len(home.Folders)+len(home.Links) > collected.MaxEntries {
		return unfitHome(fmt.Sprintf("more than the limit of %d files and folders", collected.MaxEntries))
	}
	for _, name := range slices.Concat(home.Files.Paths(), home.Folders) {
		if len(name) > collected.MaxPathBytes {
			return unfitHome(fmt.Sprintf("a path longer than the limit of %d bytes", collected.MaxPathBytes))
		}
	}
	total := int64(0)
	for _, file := range home.Files.Entries() {
		size, _ := file.Source.KnownSize()
		total += size
		if size > collected.MaxFileBytes {
			return unfitHome(fmt.Sprintf("that %q is larger than the limit of %d MiB", file.Path, collected.MaxFileBytes>>20))
		} else if total > collected.MaxContentBytes {
			return unfitHome(fmt.Sprintf("files larger than the limit of %d MiB in all", collected.MaxContentBytes>>20))
		}
	}
	return nil
}

func copyHome(home *match.Home, folder string) error {
	// The names may come from a computer that the agent controls, and a root keeps them inside.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range home.Folders {
		if err := root.MkdirAll(name, 0o700); err != nil {
			return copyFailure(name, err)
		}
	}
	for _, file := range home.Files.Entries() {
		if err := copyFile(root, file); err != nil {
			return copyFailure(file.Path, err)
		}
	}
	if err := copyLinks(root, home); err != nil {
		return err
	}
	return setModes(root, home)
}

func copyFile(root *os.Root, file tree.Entry) error {
	if err := root.MkdirAll(path.Dir(file.Path), 0o700); err != nil {
		return err
	}
	destination, err := root.Create(file.Path)
	if err != nil {
		return err
	}
	return errors.Join(file.Source.Copy(destination), destination.Close())
}

// copyFailure tells a full disk, which says nothing about the agent's work, from a file that is at fault.
func copyFailure(name string, err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return &fs.PathError{Op: "copy the home to", Path: os.TempDir(), Err: syscall.ENOSPC}
	}
	return unfitHome(fmt.Sprintf("that %.200q cannot be read (%s)", name, cause(err)))
}
