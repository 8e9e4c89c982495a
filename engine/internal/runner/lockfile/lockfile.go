// Package lockfile pins the digests of targets.
package lockfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const version = 1

// File is a lock file.
type File struct {
	Version int               `json:"format_version"`
	Digests map[string]string `json:"digests"` // by label

	path string
}

// New is a lock file that pins nothing.
func New(path string) *File { return &File{Version: version, Digests: map[string]string{}, path: path} }

// Read loads the lock file at path. An empty file pins nothing.
func Read(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file := New(path)
	if err := file.parse(data); err != nil {
		return nil, fmt.Errorf("lock file %s: %w", path, err)
	}
	return file, nil
}

func (f *File) parse(data []byte) error {
	data, err := text.Decode(data)
	if err != nil || len(data) == 0 {
		return err
	}
	// The version is read alone first, since a newer format may have other fields.
	var head struct {
		Version *int `json:"format_version"`
	}
	if json.Unmarshal(data, &head) == nil {
		if head.Version == nil {
			return fmt.Errorf("it has no %q, so it is not ours; name another file", "format_version")
		}
		if *head.Version != version {
			return fmt.Errorf("it has format version %d and this agentpack reads %d; upgrade agentpack", *head.Version, version)
		}
	}
	if err := text.ParseJSON(data, f); err != nil {
		return fmt.Errorf("%w; mend it, or delete it and build with --update", err)
	}
	if f.Digests == nil {
		f.Digests = map[string]string{}
	}
	for label, digest := range f.Digests {
		if _, err := tree.ParseSum(digest); err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
	}
	return nil
}

// Check fails unless the target is pinned to this digest.
func (f *File) Check(label string, digest tree.Sum) error {
	name := filepath.Base(f.path)
	pinned, ok := f.Digests[label]
	if !ok {
		return fmt.Errorf("%s has no digest for it; pin it with `agentpack build %s --check %s --update`", name, label, name)
	}
	if sum, _ := tree.ParseSum(pinned); sum != digest {
		return fmt.Errorf("the digest is %s, but %s pins %s; if the change is meant, run `agentpack build %s --check %s --update`",
			digest, name, pinned, label, name)
	}
	return nil
}

// Update reads the lock file at path, if there is one, lets change edit its digests, and
// writes it whole or not at all. Updates by several processes take turns.
func Update(ctx context.Context, path string, change func(digests map[string]string)) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	unlock, err := disk.Lock(ctx, filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".updating"), nil)
	if err != nil {
		return fmt.Errorf("cannot update the lock file %s: %w", path, err)
	}
	defer unlock()
	file, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		file = New(path)
	} else if err != nil {
		return err
	}
	change(file.Digests)
	encoded, err := text.JSON(file)
	if err != nil {
		return err
	}
	_, err = disk.Publish(ctx, tree.Artifact{File: tree.Bytes(encoded)}, path, disk.Options{Sync: true, Replace: true})
	return err
}
