// Package disk writes a plan of files, and publishes it whole or not at all.
package disk

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// StagePrefix starts the name of an output that is still being written.
const StagePrefix = ".agentpack-stage-"

// Publish holds a lock beside each of its stages, by which a later one can tell that it was killed.
const (
	publishPrefix = StagePrefix + "copy-"
	lockSuffix    = ".lock"
	asideSuffix   = ".old"
)

// ErrUnflushed is the one failure of Publish after which the artifact is in place.
var ErrUnflushed = errors.New("complete, but its name could not be flushed to the disk")

// Publish writes the artifact beside dest and renames it into place, so that
// dest is whole or as it was. Without Options.Replace, dest must be absent, or
// an empty folder for a folder. Missing parent folders are created.
func Publish(ctx context.Context, artifact tree.Artifact, dest string, options Options) (tree.Listing, error) {
	dest, err := filepath.Abs(dest)
	if err != nil {
		return nil, err
	}
	if !options.Replace {
		if dest, err = vacancy(dest, artifact.Folder != nil); err != nil {
			return nil, err
		}
	} else if info, err := os.Lstat(dest); err == nil && info.IsDir() && artifact.Folder == nil {
		return nil, fmt.Errorf("%s is a folder; name a file", dest)
	}
	folder := filepath.Dir(dest)
	if err := os.MkdirAll(folder, options.mode(0o777)); err != nil {
		return nil, err
	}
	if !options.IsCleared {
		removeAbandonedStages(folder)
	}
	staged := filepath.Join(folder, publishPrefix+rand.Text())
	// On a file system without locks, a stage is never taken for abandoned either.
	if unlock, err := Lock(ctx, staged+lockSuffix, nil); err == nil {
		defer unlock()
	} else {
		defer os.Remove(staged + lockSuffix)
	}
	defer os.RemoveAll(staged)
	listing, err := Write(ctx, artifact, staged, options)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if options.Replace {
		err = Replace(staged, dest)
	} else {
		err = rename(staged, dest)
	}
	if err == nil && options.Sync {
		if err = SyncFolder(folder); err != nil {
			err = fmt.Errorf("%s is %w: %w", dest, ErrUnflushed, err)
		}
	}
	return listing, err
}

func removeAbandonedStages(folder string) {
	children, _ := os.ReadDir(folder)
	for _, child := range children {
		if name, isLock := strings.CutSuffix(child.Name(), lockSuffix); isLock && strings.HasPrefix(name, publishPrefix) {
			staged := filepath.Join(folder, name)
			if unlock, _ := tryLock(staged + lockSuffix); unlock != nil {
				_, _ = os.RemoveAll(staged), os.RemoveAll(staged+asideSuffix)
				unlock()
			}
		}
	}
}

// vacancy checks that nothing would be lost at dest, and resolves a link to an empty folder.
func vacancy(dest string, folder bool) (string, error) {
	if _, err := os.Lstat(dest); errors.Is(err, fs.ErrNotExist) {
		return dest, nil
	} else if err != nil {
		return "", err
	}
	if !folder {
		return "", fmt.Errorf("%s already exists; remove it or choose another name", dest)
	}
	if children, err := os.ReadDir(dest); err != nil || len(children) > 0 {
		return "", fmt.Errorf("%s exists and is not an empty folder; name a new or empty one", dest)
	}
	return filepath.EvalSymlinks(dest)
}

// Replace moves staged to dest, whatever is there. Readers see the old or the
// new content (or, where the system cannot swap folders, briefly none).
func Replace(staged, dest string) error {
	if renameToNew(staged, dest) == nil {
		return nil
	}
	// A swap also serves for files, since renaming over one makes ext4 flush the new one.
	if exchange(staged, dest) == nil {
		return os.RemoveAll(staged)
	}
	err := rename(staged, dest)
	if err == nil {
		return nil
	}
	if _, missing := os.Lstat(dest); missing != nil {
		return err
	}
	aside := staged + asideSuffix
	if err := rename(dest, aside); err != nil {
		return err
	}
	if err := rename(staged, dest); err != nil {
		return errors.Join(err, rename(aside, dest))
	}
	return os.RemoveAll(aside)
}
