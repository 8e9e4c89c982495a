package download

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	partialPrefix = "tmp-"
	scratchPrefix = "agentpack-downloads-"
	// inUseName is a file that each client locks, shared, for as long as it needs the folder's files.
	inUseName = "in-use"
	// graceTime spares what a running build has used, or is still writing.
	graceTime = time.Hour
)

func inUse(folder string) *flock.Flock { return flock.New(filepath.Join(folder, inUseName)) }

// whileIdle calls work, and tells it whether no client is using the folder.
func whileIdle(folder string, work func(isIdle bool)) {
	lock := inUse(folder)
	isIdle, _ := lock.TryLock() // A folder that cannot be locked may be in use.
	defer lock.Close()
	work(isIdle)
}

// isAbandoned reports whether a file is part of a download whose process was killed.
func isAbandoned(file fs.FileInfo, isIdle bool) bool {
	return strings.HasPrefix(file.Name(), partialPrefix) && (isIdle || time.Since(file.ModTime()) > graceTime)
}

// enterCache marks the cache as in use, and reports whether it can be written.
func (c *Client) enterCache() bool {
	folder := c.settings.CacheDir
	if folder == "" || os.MkdirAll(folder, 0o700) != nil {
		return false
	}
	whileIdle(folder, func(isIdle bool) {
		partials, _ := fs.Glob(os.DirFS(folder), partialPrefix+"*")
		for _, name := range partials {
			if file, err := os.Stat(filepath.Join(folder, name)); err == nil && isAbandoned(file, isIdle) {
				_ = os.Remove(filepath.Join(folder, name))
			}
		}
	})
	c.hold(folder)
	trial, err := os.CreateTemp(folder, partialPrefix)
	return err == nil && errors.Join(trial.Close(), os.Remove(trial.Name())) == nil
}

func (c *Client) hold(folder string) {
	lock := inUse(folder)
	_ = lock.RLock() // Where files cannot be locked, no folder counts as idle.
	c.locks = append(c.locks, lock)
}

// writableFolder is the cache, or else a folder for this client alone.
func (c *Client) writableFolder() (folder string, err error) {
	if c.isCacheWritable() {
		return c.settings.CacheDir, nil
	}
	removeAbandonedScratch()
	if c.scratch, err = os.MkdirTemp("", scratchPrefix); err == nil {
		c.hold(c.scratch)
	}
	return c.scratch, err
}

// removeAbandonedScratch removes the folders of clients that were killed before they could.
func removeAbandonedScratch() {
	marks, _ := fs.Glob(os.DirFS(os.TempDir()), scratchPrefix+"*/"+inUseName)
	for _, mark := range marks {
		folder := filepath.Join(os.TempDir(), filepath.Dir(mark))
		// A client makes the mark a moment before it locks it.
		if made, err := os.Stat(filepath.Join(folder, inUseName)); err == nil && time.Since(made.ModTime()) > time.Minute {
			isAbandoned := false
			whileIdle(folder, func(isIdle bool) { isAbandoned = isIdle })
			if isAbandoned {
				_ = os.RemoveAll(folder)
			}
		}
	}
}

// Close lets the cache be trimmed, and removes what could not be kept in it.
func (c *Client) Close() {
	for _, lock := range c.locks {
		_ = lock.Close()
	}
	if c.scratch != "" {
		_ = os.RemoveAll(c.scratch)
	}
}

// Cache is the folder of Settings.CacheDir, for its upkeep.
type Cache string

// Amount is a number of files, and their size.
type Amount struct {
	Files int
	Bytes int64
}

func (a *Amount) add(file fs.FileInfo) {
	a.Files++
	a.Bytes += file.Size()
}

// files lists the most recently used first.
func (c Cache) files() (files []fs.FileInfo, err error) {
	entries, err := os.ReadDir(string(c))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil && file.Mode().IsRegular() && file.Name() != inUseName {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files, err
}

// Usage is how much the cache holds.
func (c Cache) Usage() (held Amount, err error) {
	files, err := c.files()
	for _, file := range files {
		held.add(file)
	}
	return held, err
}

// Collect keeps the most recently used files that fit the limits, and those that a running build may need.
func (c Cache) Collect(maxBytes int64, maxAge time.Duration) (kept, removed Amount, err error) {
	whileIdle(string(c), func(isIdle bool) {
		var files []fs.FileInfo
		files, err = c.files()
		for _, file := range files {
			age := time.Since(file.ModTime())
			fits := age <= maxAge && kept.Bytes+file.Size() <= maxBytes
			if !isAbandoned(file, isIdle) && (fits || !isIdle && age <= graceTime) {
				kept.add(file)
			} else if failure := os.Remove(filepath.Join(string(c), file.Name())); failure == nil {
				removed.add(file)
			} else if !errors.Is(failure, fs.ErrNotExist) {
				err = failure
			}
		}
	})
	return kept, removed, err
}

// Verify hashes each download, and removes those that are damaged.
func (c Cache) Verify() (checked int, damaged []string, err error) {
	files, err := c.files()
	for _, file := range files {
		algorithm, value, _ := strings.Cut(file.Name(), "-")
		digest, notDigest := ParseDigest(algorithm, value)
		if notDigest != nil {
			continue
		}
		checked++
		if path := filepath.Join(string(c), file.Name()); !digest.matchesFile(path) && os.Remove(path) == nil {
			damaged = append(damaged, file.Name())
		}
	}
	return checked, damaged, err
}
