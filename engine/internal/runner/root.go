package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

// OutputRoot is the folder of a workspace that holds the outputs by default. Actions name
// their outputs below it even if they go elsewhere, so that their keys stay the same.
const OutputRoot = action.OutputRoot

// ownFolder, in an output root, holds its lock, its stage and its inventory.
const (
	ownFolder = ".agentpack"

	lockName      = "lock"
	stageName     = "stage"
	inventoryName = "written"
)

// OnDisk is where a path that an action names lies, if the outputs are in root.
func OnDisk(root, path string) string {
	if rest, ok := strings.CutPrefix(path, OutputRoot); ok && rest != "" && os.IsPathSeparator(rest[0]) {
		return root + filepath.FromSlash(rest)
	}
	return path
}

// checkRoot refuses a folder that is plainly for something else. isOurs says whether a build has used it.
func checkRoot(root string) (isOurs bool, err error) {
	own := filepath.Join(root, ownFolder)
	marker, err := os.Lstat(own)
	if err == nil {
		children, _ := os.ReadDir(own)
		isStranger := func(child fs.DirEntry) bool {
			return !slices.Contains([]string{lockName, stageName, inventoryName}, child.Name()) && !disk.IsLitter(child.Name())
		}
		if !marker.IsDir() || slices.ContainsFunc(children, isStranger) {
			return false, fmt.Errorf("%s is not the one that agentpack makes in an output root; name another folder with --output-root", own)
		}
		return true, nil
	}
	if children, _ := os.ReadDir(root); filepath.Base(root) != OutputRoot && len(children) > 0 {
		return false, fmt.Errorf("the output root %s holds files that agentpack did not build; name a new or empty folder", root)
	}
	// The marker of an earlier release was an empty folder, which an archive of the root may have lost.
	info, err := os.Lstat(root)
	return err == nil && info.IsDir(), nil
}

// lockRoot makes the output root if need be, and waits until no other build has it.
func lockRoot(ctx context.Context, root string, waiting func()) (inventory *disk.Inventory, unlock func(), err error) {
	wasOurs, err := checkRoot(root)
	if err != nil {
		return nil, nil, err
	}
	list := filepath.Join(root, ownFolder, inventoryName)
	inventory = disk.NewInventory(root, list)
	unlock, err = disk.Lock(ctx, filepath.Join(root, ownFolder, lockName), waiting)
	if err == nil && !disk.IsFile(list) {
		var earlier []string
		if wasOurs {
			earlier = unlistedOutputs(root)
		}
		if err = inventory.Enter(earlier...); err != nil {
			_ = os.Remove(list)
			unlock()
		}
	}
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("cannot write the outputs: %w; name another folder for them with --output-root", err)
	}
	return inventory, unlock, err
}

// OpenInventory is for writing other files than a build's in an output root, which Clean then removes too.
func OpenInventory(ctx context.Context, root string) (*disk.Inventory, error) {
	inventory, unlock, err := lockRoot(ctx, root, nil)
	if err == nil {
		unlock()
	}
	return inventory, err
}

// Clean removes what was written in an output root, once no build has it, and reports whether
// any build has used it. kept lists what else is there. The root goes too if it is then empty and no link.
func Clean(ctx context.Context, root string, waiting func()) (found bool, kept []string, err error) {
	if found, err = checkRoot(root); !found {
		return false, nil, err
	}
	inventory, unlock, err := lockRoot(ctx, root, waiting)
	if err != nil {
		return true, nil, err
	}
	own := filepath.Join(root, ownFolder)
	kept, err = inventory.RemoveListed()
	kept = slices.DeleteFunc(kept, func(path string) bool { return path == own })
	if err = errors.Join(err, os.RemoveAll(filepath.Join(own, stageName))); err == nil {
		err = os.Remove(filepath.Join(own, inventoryName))
	}
	if err == nil && len(kept) > 0 {
		// An empty list keeps the folder an output root, in which all is the user's.
		err = inventory.Enter()
	}
	unlock()
	// These fail, rightly, if something stays, or a build that was waiting has begun to use the folders.
	if info, _ := os.Lstat(root); err == nil && os.Remove(own) == nil && info != nil && info.IsDir() {
		_ = os.Remove(root)
	}
	return true, kept, err
}
