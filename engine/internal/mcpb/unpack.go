package mcpb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Unpack writes the members below dest, and returns how many there are. Every
// member is read and checked before any is moved into place. What is in dest
// stays, and a file that differs from its member is replaced only with force.
func (r *Reader) Unpack(ctx context.Context, dest string, force bool) (int, error) {
	dest = filepath.Clean(dest)
	info, err := os.Stat(dest)
	exists := err == nil
	if exists && !info.IsDir() {
		return 0, fmt.Errorf("%s is not a folder; name one to unpack into", dest)
	}
	beside := dest
	if !exists {
		beside = filepath.Dir(dest)
		if err := os.MkdirAll(beside, 0o777); err != nil {
			return 0, err
		}
	}
	stage := disk.StagePrefix + rand.Text()
	staged := filepath.Join(beside, stage)
	defer os.RemoveAll(staged)
	listing, err := r.write(ctx, staged)
	switch {
	case err != nil:
		return 0, err
	case !exists:
		return len(listing), os.Rename(staged, dest)
	}
	root, err := os.OpenRoot(dest)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	if err := r.checkVacancies(root, listing, force); err != nil {
		return 0, err
	}
	return len(listing), mergeInto(root, stage, "")
}

func (r *Reader) write(ctx context.Context, folder string) (tree.Listing, error) {
	listing, err := disk.Write(ctx, tree.Artifact{Folder: r.plan}, folder, disk.Options{})
	if err != nil {
		return nil, err
	}
	for _, item := range listing {
		if !r.isExecutable(item.Path) {
			continue
		}
		path := filepath.Join(folder, item.Path)
		info, err := os.Stat(path)
		if err == nil {
			// Whoever may read the file may run it, which honours the umask.
			err = os.Chmod(path, info.Mode()|info.Mode()&0o444>>2)
		}
		if err != nil {
			return nil, err
		}
	}
	return listing, nil
}

// checkVacancies makes sure that moving the files in loses nothing and follows no link.
func (r *Reader) checkVacancies(root *os.Root, listing tree.Listing, force bool) error {
	for _, folder := range r.plan.Folders() {
		if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a file or a link where the bundle has a folder; unpack into another folder", filepath.Join(root.Name(), folder))
		}
	}
	for _, item := range listing {
		path := filepath.Join(root.Name(), item.Path)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return err
		case info.IsDir():
			return fmt.Errorf("%s is a folder where the bundle has a file; unpack into another folder", path)
		case force:
			continue
		case info.Mode().IsRegular():
			if sum, err := tree.File(path).Sum(); err == nil && sum == item.Sum {
				continue
			}
		}
		return fmt.Errorf("%s exists and differs from the bundle's; unpack into another folder, or replace it with --force", path)
	}
	return nil
}

// mergeInto moves the children of stage/folder to folder, whole where nothing is in the way.
func mergeInto(root *os.Root, stage, folder string) error {
	children, err := os.ReadDir(filepath.Join(root.Name(), stage, folder))
	for i := 0; i < len(children) && err == nil; i++ {
		path := filepath.Join(folder, children[i].Name())
		if _, missing := root.Lstat(path); missing == nil && children[i].IsDir() {
			err = mergeInto(root, stage, path)
		} else {
			err = root.Rename(filepath.Join(stage, path), path)
		}
	}
	return err
}
