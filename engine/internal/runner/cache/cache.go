// Package cache is the local build cache. Nothing in it is trusted: every
// frame carries a checksum, every blob is named by its own, and whatever is
// damaged or missing is a miss. That is why it needs no locks and no syncs, and
// why any file in it may be deleted at any moment.
package cache

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Version is the store's format. Each version has a folder of its own, so
// engines of different releases can share a cache and never read each other's.
const Version = 1

// The areas of a store; each file in them is named by a SHA-256.
const (
	blobArea   = "blobs"   // by content
	actionArea = "actions" // by everything that shapes an action's result
	stampArea  = "stamps"  // by workspace: what it last built, and from what
)

const temporaryPrefix = "tmp-"

// Store is one cache folder. It is safe for use by many goroutines and processes.
type Store struct {
	dir    string
	kept   sync.Map // The sums of the blobs that this process has put already.
	models models
}

// Locate finds the store in dir, or else in $AGENTPACK_CACHE_DIR or the user's
// cache folder. Nothing is created until something is put.
func Locate(dir string) (*Store, error) {
	if dir == "" {
		dir = os.Getenv("AGENTPACK_CACHE_DIR")
	}
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder for the build cache (%w); name one with --cache-dir", err)
		}
		dir = filepath.Join(user, "agentpack")
	}
	dir, err := filepath.Abs(dir)
	return &Store{dir: filepath.Join(dir, fmt.Sprintf("store-v%d", Version))}, err
}

// Dir is the store's folder.
func (s *Store) Dir() string { return s.dir }

func (s *Store) path(area string, name tree.Sum) string {
	hex := name.Hex()
	return filepath.Join(s.dir, area, hex[:1], hex)
}

// put writes a file under a temporary name and renames it. All of the store is
// private, since it holds the bytes of private captures.
func (s *Store) put(path string, content tree.Source) error {
	temporary := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text())
	file, err := disk.CreateFile(temporary, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			file, err = disk.CreateFile(temporary, 0o600)
		}
	}
	if err != nil {
		return err
	}
	err = errors.Join(content.Copy(file), file.Close())
	if err == nil {
		err = disk.Replace(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}
