package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

// OutputRoot is the folder of a workspace that holds the outputs by default. Actions name
// their outputs below it even if they go elsewhere, so that their keys stay the same.
const OutputRoot = action.OutputRoot

// ownFolder, in an output root, holds its lock and its stage, and marks it as ours.
const ownFolder = ".agentpack"

// OnDisk is where a path that an action names lies, if the outputs are in root.
func OnDisk(root, path string) string {
	if rest, ok := strings.CutPrefix(path, OutputRoot); ok && rest != "" && os.IsPathSeparator(rest[0]) {
		return root + filepath.FromSlash(rest)
	}
	return path
}

// lockRoot makes the output root if need be, and waits until no other build has it.
func lockRoot(ctx context.Context, root string, waiting func()) (unlock func(), err error) {
	// A build replaces whatever is in its way there, and Clean removes it all.
	if children, _ := os.ReadDir(root); root != OutputRoot && len(children) > 0 {
		if _, err := os.Stat(filepath.Join(root, ownFolder)); err != nil {
			return nil, fmt.Errorf("the output root %s holds files that agentpack did not build; name a new or empty folder", root)
		}
	}
	unlock, err = disk.Lock(ctx, filepath.Join(root, ownFolder, "lock"), waiting)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("cannot write the outputs: %w; name another folder for them with --output-root", err)
	}
	return unlock, err
}

// Clean removes an output root, once no build has it, and reports whether there was one.
// If the root is a link, the folder that it leads to is left empty.
func Clean(ctx context.Context, root string, waiting func()) (found bool, err error) {
	info, err := os.Lstat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	unlock, err := lockRoot(ctx, root, waiting)
	if err != nil {
		return true, err
	}
	children, err := os.ReadDir(root)
	for _, child := range children {
		if child.Name() != ownFolder {
			err = errors.Join(err, os.RemoveAll(filepath.Join(root, child.Name())))
		}
	}
	err = errors.Join(err, os.RemoveAll(filepath.Join(root, ownFolder, "stage")))
	unlock()
	// These fail, rightly, if a build that was waiting has begun to use the folders.
	if err == nil && os.Remove(filepath.Join(root, ownFolder)) == nil && info.IsDir() {
		_ = os.Remove(root)
	}
	return true, err
}
