package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// graceTime spares a young temporary file or unused blob, which a running build may be about to name.
const graceTime = time.Hour

// object is one file of the store.
type object struct {
	path, area string // area is empty for a temporary file
	name       tree.Sum
	size       int64
	used       time.Time
}

// objects lists the store's files, most recently used first.
func (s *Store) objects(ctx context.Context) ([]object, error) {
	var objects []object
	err := filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && !entry.IsDir() {
			info, err = entry.Info()
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || info == nil {
			return err
		}
		found := object{path: path, size: info.Size(), used: info.ModTime()}
		area := filepath.Base(filepath.Dir(filepath.Dir(path)))
		if found.name, err = tree.ParseSum(entry.Name()); err == nil && path == s.path(area, found.name) {
			found.area = area
		}
		// Any other file is not ours to count or to remove.
		if found.area != "" || strings.HasPrefix(entry.Name(), temporaryPrefix) {
			objects = append(objects, found)
		}
		return ctx.Err()
	})
	slices.SortStableFunc(objects, func(a, b object) int { return b.used.Compare(a.used) })
	return objects, err
}

// Usage is how much a store holds.
type Usage struct {
	Path    string `json:"path"`
	Version int    `json:"format_version"`
	Actions int    `json:"actions"`
	Blobs   int    `json:"blobs"`
	Stamps  int    `json:"stamps"`
	Bytes   int64  `json:"bytes"`
}

// Usage counts the store's files.
func (s *Store) Usage(ctx context.Context) (Usage, error) {
	objects, err := s.objects(ctx)
	counts := map[string]int{}
	usage := Usage{Path: s.dir, Version: Version}
	for _, found := range objects {
		counts[found.area]++
		usage.Bytes += found.size
	}
	usage.Actions, usage.Blobs, usage.Stamps = counts[actionArea], counts[blobArea], counts[stampArea]
	return usage, err
}

// Verification is what Verify found.
type Verification struct {
	Checked int      `json:"checked"`
	Damaged []string `json:"damaged"` // relative to the store
}

// Verify reads the whole store, and removes what is damaged or has lost a blob.
func (s *Store) Verify(ctx context.Context) (Verification, error) {
	result := Verification{Damaged: []string{}}
	objects, err := s.objects(ctx)
	if err != nil {
		return result, err
	}
	// Blobs come first, so that the entries that need a damaged one go with it.
	for _, area := range []string{blobArea, actionArea, stampArea} {
		for _, found := range objects {
			if found.area != area {
				continue
			}
			if err := ctx.Err(); err != nil {
				return result, err
			}
			result.Checked++
			if s.sound(found) {
				continue
			}
			if err := os.Remove(found.path); errors.Is(err, fs.ErrNotExist) {
				continue // collected meanwhile
			} else if err != nil {
				return result, err
			}
			result.Damaged = append(result.Damaged, filepath.ToSlash(found.path[len(s.dir)+1:]))
		}
	}
	return result, nil
}

func (s *Store) sound(found object) bool {
	switch found.area {
	case blobArea:
		return s.blobIsSound(found.name)
	case stampArea:
		return readFrame(found.path, found.name) != nil
	}
	entry := s.Entry(found.name)
	return entry != nil && !slices.ContainsFunc(entry.blobs, func(blob tree.Item) bool {
		_, err := os.Stat(s.path(blobArea, blob.Sum))
		return err != nil
	})
}

// Limits is what Collect trims a store to.
type Limits struct {
	MaxBytes int64
	MaxAge   time.Duration
}

// Collection is what Collect did.
type Collection struct {
	RemovedFiles int   `json:"removed_files"`
	RemovedBytes int64 `json:"removed_bytes"`
	KeptBytes    int64 `json:"kept_bytes"`
}

// Collect keeps the most recently used frames that fit the limits, with their
// blobs, and removes the rest. Builds may run meanwhile.
func (s *Store) Collect(ctx context.Context, limits Limits) (Collection, error) {
	var result Collection
	objects, err := s.objects(ctx)
	if err != nil {
		return result, err
	}
	kept := map[string]bool{}
	keepIfRoom := func(sizes map[string]int64) {
		total := result.KeptBytes
		for path, size := range sizes {
			if !kept[path] {
				total += size
			}
		}
		if total <= limits.MaxBytes {
			result.KeptBytes = total
			for path := range sizes {
				kept[path] = true
			}
		}
	}
	wanted := map[string]bool{} // by some frame, kept or not
	for _, found := range objects {
		if found.area == actionArea || found.area == stampArea {
			sizes := s.withBlobs(found)
			for path := range sizes {
				wanted[path] = true
			}
			if time.Since(found.used) <= limits.MaxAge {
				keepIfRoom(sizes)
			}
		}
	}
	for _, found := range objects {
		if !wanted[found.path] && time.Since(found.used) <= min(graceTime, limits.MaxAge) {
			keepIfRoom(map[string]int64{found.path: found.size})
		}
	}
	// Frames go before blobs, so that an interrupt leaves none without its blobs.
	for _, blobs := range []bool{false, true} {
		for _, found := range objects {
			if kept[found.path] || (found.area == blobArea) != blobs {
				continue
			}
			if err := errors.Join(ctx.Err(), os.RemoveAll(found.path)); err != nil {
				return result, err
			}
			result.RemovedFiles++
			result.RemovedBytes += found.size
		}
	}
	return result, nil
}

// withBlobs gives the sizes of a frame and of the blobs that it needs, by path.
func (s *Store) withBlobs(frame object) map[string]int64 {
	sizes := map[string]int64{frame.path: frame.size}
	if frame.area != actionArea {
		return sizes
	}
	if entry := s.Entry(frame.name); entry != nil {
		for _, blob := range entry.blobs {
			sizes[s.path(blobArea, blob.Sum)] = blob.Size
		}
	}
	return sizes
}
