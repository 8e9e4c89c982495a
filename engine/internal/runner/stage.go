package runner

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// stageFolders is how many folders share the staged outputs. The kernel locks a folder
// to add a name to it, so with one the jobs would wait for each other.
const stageFolders = 4

// stage is where outputs are written before they are renamed into place.
type stage struct {
	dir     string
	root    string
	written *disk.Inventory
	unlock  func() // unlock is nil in a dry run.
	prepare func() error

	timesEveryEdit bool // known once it is prepared
}

// openStage takes the output root's lock. The kernel drops that when its holder
// dies, so whatever is staged at this point is left over and can go.
func openStage(ctx context.Context, options Options) (*stage, error) {
	s := &stage{root: options.Root}
	s.prepare = sync.OnceValue(s.makeFolders)
	var err error
	if options.DryRun {
		s.dir, err = os.MkdirTemp("", "agentpack-dry-run-")
		return s, err
	}
	s.dir = filepath.Join(s.root, ownFolder, stageName)
	s.written, s.unlock, err = lockRoot(ctx, s.root, options.Waiting)
	return s, err
}

func (s *stage) makeFolders() error {
	if s.unlock != nil {
		if err := os.RemoveAll(s.dir); err != nil {
			return err
		}
	}
	for i := range stageFolders {
		if err := os.MkdirAll(filepath.Join(s.dir, strconv.Itoa(i)), 0o777); err != nil {
			return err
		}
	}
	s.timesEveryEdit = timesEveryEdit(s.dir)
	return nil
}

// timesEveryEdit finds out whether this file system gives an edit a new time
// however soon it follows a stat, as APFS does and ext4 does since Linux 6.13.
// A file system with a coarse clock could pass only if its clock ticked between every two tries.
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
	base := filepath.Join(s.dir, strconv.Itoa(step%stageFolders), strconv.Itoa(step))
	return action.Outputs{Artifact: base, Digest: base + ".digest", Report: base + ".report.json"}, s.prepare()
}

func (s *stage) close() {
	_ = os.RemoveAll(s.dir)
	if s.unlock != nil {
		s.unlock()
	}
}

func discard(staged action.Outputs) {
	for _, path := range staged.List() {
		_ = os.RemoveAll(path)
	}
}
