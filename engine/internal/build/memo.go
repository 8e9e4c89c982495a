package build

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/store"
	"github.com/agentpack/rules_agentpack/engine/internal/tree"
)

// Memo keeps what was worked out from some files and folders, for as long as
// none of them is touched and the engine is the same. Checking costs one stat
// call for each, which is a twentieth of evaluating BUILD files anew.
type Memo struct {
	builder *builder
	name    tree.Sum
	began   time.Time
}

// OpenMemo opens the memo with this key. Open it before reading any of the sources.
func OpenMemo(options Options, key ...string) *Memo {
	return &Memo{builder: &builder{Options: options}, name: sumOfLines(append([]string{"memo"}, key...)...), began: time.Now()}
}

// Recall returns the lines that were kept, if they still hold.
func (m *Memo) Recall() ([]string, bool) {
	stamp := m.builder.Store.Stamp(m.name)
	if stamp == nil {
		return nil, false
	}
	if engine, err := m.builder.identifyEngine(); err != nil || engine != stamp.Engine {
		return nil, false
	}
	holds := m.all(stamp.Inputs, func(source *store.Input) bool {
		stat, err := statOrAbsent(source.Path)
		if err != nil || stat == source.Stat || !isFolder(*source) {
			return err == nil && stat == source.Stat
		}
		// Editors and git save by replacing a file, which touches its folder and lists the same.
		listing, err := sumOfListing(source.Path)
		return err == nil && listing == source.Sum
	})
	return stamp.Outputs, holds
}

// Keep stores lines that were worked out from the sources, each with whether it
// could be read. It keeps nothing if one may have changed since OpenMemo, or is
// so young that a change would not show.
func (m *Memo) Keep(sources map[string]bool, lines func() []string) {
	stamp := &store.Stamp{Inputs: make([]store.Input, len(sources))}
	for i, path := range slices.Sorted(maps.Keys(sources)) {
		stamp.Inputs[i].Path = path
	}
	settled := m.all(stamp.Inputs, func(source *store.Input) bool {
		var err error
		if source.Stat, err = statOrAbsent(source.Path); err != nil || !sources[source.Path] {
			return err == nil && source.Stat == store.Stat{}
		}
		if isFolder(*source) {
			// The second stat shows that this listing is the one that was worked from.
			if source.Sum, err = sumOfListing(source.Path); err != nil {
				return false
			}
			if again, err := statOrAbsent(source.Path); err != nil || again != source.Stat {
				return false
			}
		}
		// Without inodes there are no change times either, and a folder's own time may stand still.
		return source.Stat.Inode != 0 && isSettled(source.Stat, m.began)
	})
	if !settled {
		return
	}
	m.builder.remember(func() (err error) {
		if stamp.Engine, err = m.builder.identifyEngine(); err != nil {
			return err
		}
		stamp.Outputs = lines()
		return m.builder.Store.PutStamp(m.name, stamp)
	})
}

func (m *Memo) all(sources []store.Input, test func(*store.Input) bool) bool {
	var failed atomic.Bool
	m.builder.eachInput(len(sources), func(i int) {
		if !failed.Load() && !test(&sources[i]) {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

// statOrAbsent gives the zero Stat where there is nothing.
func statOrAbsent(path string) (store.Stat, error) {
	stat, err := statOf(path, true)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return store.Stat{}, nil
	}
	return stat, err
}
