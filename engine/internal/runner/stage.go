package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// OutputRoot is the folder of a workspace that holds the outputs.
const OutputRoot = action.OutputRoot

const lockPoll = 20 * time.Millisecond

// stageShelves spreads staged outputs over folders, each of which the kernel locks to add a name.
const stageShelves = 4

// stage is where outputs are written before they are renamed into place.
type stage struct {
	dir     string
	lock    *flock.Flock // nil in a dry run
	prepare func() error

	timesEveryEdit bool // known once it is prepared
}

// openStage takes the workspace's lock. The kernel drops that when its holder
// dies, so whatever is staged at this point is left over and can go.
func openStage(ctx context.Context, options Options) (*stage, error) {
	s := new(stage)
	s.prepare = sync.OnceValue(s.makeShelves)
	var err error
	if options.DryRun {
		s.dir, err = os.MkdirTemp("", "agentpack-dry-run-")
		return s, err
	}
	private := filepath.Join(OutputRoot, ".agentpack")
	if err := os.MkdirAll(private, 0o777); err != nil {
		return nil, err
	}
	s.dir, s.lock = filepath.Join(private, "stage"), flock.New(filepath.Join(private, "lock"))
	locked, err := s.lock.TryLock()
	if err == nil && !locked {
		options.Waiting()
		_, err = s.lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", s.lock.Path(), err)
	}
	return s, nil
}

func (s *stage) makeShelves() error {
	if s.lock != nil {
		if err := os.RemoveAll(s.dir); err != nil {
			return err
		}
	}
	for shelf := range stageShelves {
		if err := os.MkdirAll(filepath.Join(s.dir, strconv.Itoa(shelf)), 0o777); err != nil {
			return err
		}
	}
	s.timesEveryEdit = timesEveryEdit(s.dir)
	return nil
}

// timesEveryEdit finds out whether this file system gives an edit a new time
// however soon it follows a stat, as APFS does and ext4 does since Linux 6.13.
// One with a ticking clock could pass only if a tick fell between each two tries.
func timesEveryEdit(dir string) bool {
	const tries = 16
	probe, err := os.Create(filepath.Join(dir, "clock"))
	if err != nil {
		return false
	}
	defer probe.Close()
	var last cache.Stat
	for range tries {
		_, writeErr := probe.WriteAt([]byte{0}, 0)
		now, err := statOf(probe.Name(), false)
		if writeErr != nil || err != nil || now.Changed == last.Changed {
			return false
		}
		last = now
	}
	return true
}

// outputs names the staged outputs of a step.
func (s *stage) outputs(step int) (action.Outputs, error) {
	base := filepath.Join(s.dir, strconv.Itoa(step%stageShelves), strconv.Itoa(step))
	return action.Outputs{Artifact: base, Digest: base + ".digest", Report: base + ".report.json"}, s.prepare()
}

func (s *stage) close() {
	_ = os.RemoveAll(s.dir)
	if s.lock != nil {
		_ = s.lock.Unlock()
	}
}

func discard(staged action.Outputs) {
	for _, path := range staged.List() {
		_ = os.RemoveAll(path)
	}
}
