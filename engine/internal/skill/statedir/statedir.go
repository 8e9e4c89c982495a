// Package statedir is the folder that keeps a user's registrations and receipts.
// Unlike the cache it cannot be rebuilt, so all that is written there is synced.
package statedir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

const (
	lockRetry    = 5 * time.Millisecond
	lockPatience = 2 * time.Minute
	// Writers mostly wait for the disk, which flushes the files of several at once.
	writers = 16
)

// Dir is the absolute path of a state folder, which may not exist yet.
type Dir string

// Find returns the folder that was chosen, or else the default one. The MCP
// server follows the same order (instructions/server/state.mjs).
func Find(chosen string) (Dir, error) {
	chosen = cmp.Or(chosen, os.Getenv("AGENTPACK_STATE_DIR"))
	if base := os.Getenv("XDG_STATE_HOME"); chosen == "" && filepath.IsAbs(base) {
		chosen = filepath.Join(base, "agentpack")
	}
	if chosen == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set it, or pass --state-dir", err)
		}
		chosen = filepath.Join(home, ".local", "state", "agentpack")
	}
	dir, err := filepath.Abs(chosen)
	return Dir(dir), err
}

// Path is a path in the folder.
func (d Dir) Path(parts ...string) string {
	return filepath.Join(string(d), filepath.Join(parts...))
}

// Sessions is the folder of the receipts, and the only one that delivering writes to.
func (d Dir) Sessions() string { return d.Path("sessions") }

// Locked runs write while no other process changes the registrations. The system
// releases the lock when its holder dies, so it is never left stuck.
func (d Dir) Locked(ctx context.Context, write func() error) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return unwritable(d, err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(d.Path("lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another agentpack has held %s for %v; let it finish, or end it", lock.Path(), lockPatience)
	} else if err != nil {
		return unwritable(d, err)
	}
	defer lock.Close()
	return write()
}

func unwritable(d Dir, err error) error {
	return fmt.Errorf("cannot write to the state folder %s: %w; check its permissions, and that no sandbox guards it", d, err)
}

// Publish writes each artifact to its destination whole, synced and private, and clears
// away what a killed writer left beside them. Call it within Locked.
func Publish(ctx context.Context, artifacts map[string]tree.Artifact) error {
	destinations := slices.Sorted(maps.Keys(artifacts))
	isCleared := map[string]bool{}
	for _, dest := range destinations {
		if folder := filepath.Dir(dest); !isCleared[folder] {
			isCleared[folder] = true
			clearStages(folder)
		}
	}
	return parallel.Try(len(destinations), writers, func(i int) error {
		_, err := disk.Publish(ctx, artifacts[destinations[i]], destinations[i], disk.Options{Sync: true, Private: true, IsCleared: true})
		return err
	})
}

func clearStages(folder string) {
	neighbours, _ := os.ReadDir(folder)
	for _, neighbour := range neighbours {
		if strings.HasPrefix(neighbour.Name(), disk.StagePrefix) {
			_ = os.RemoveAll(filepath.Join(folder, neighbour.Name()))
		}
	}
}
