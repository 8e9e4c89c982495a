package runner

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// A memo is stored anew once more than this share of its sources had to be read again.
const rereadShare = 16

// Memo keeps what was worked out from the files and folders that were read
// through it, for as long as they read the same and the engine is the same.
// Checking mostly costs one stat call for each, which is a twentieth of
// evaluating BUILD files anew.
type Memo struct {
	builder *builder
	name    tree.Sum

	mutex sync.Mutex
	// One without a Stat was absent. One without a Sum was only asked what it is.
	sources []cache.Input
	spoiled bool // by a failure that may not happen again
}

// OpenMemo opens the memo with this key.
func OpenMemo(options Options, key ...string) *Memo {
	return &Memo{builder: &builder{Options: options}, name: sumOfLines(append([]string{"memo"}, key...)...)}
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
	var outdated atomic.Bool
	var reread atomic.Int64
	m.builder.eachInput(len(stamp.Inputs), func(i int) {
		if outdated.Load() {
			return
		}
		before := stamp.Inputs[i]
		if !stillHolds(&stamp.Inputs[i]) {
			outdated.Store(true)
		} else if before != stamp.Inputs[i] {
			reread.Add(1)
		}
	})
	if outdated.Load() {
		return nil, false
	}
	if int(reread.Load()) > len(stamp.Inputs)/rereadShare {
		m.builder.remember(func() error { return m.builder.Store.PutStamp(m.name, stamp) })
	}
	return stamp.Outputs, true
}

// HashEngineMeanwhile starts on what Keep and Run will need, and returns a function that waits for it.
func (m *Memo) HashEngineMeanwhile() (wait func()) {
	var hashing sync.WaitGroup
	hashing.Go(func() { _, _ = m.builder.identifyEngine() })
	return hashing.Wait
}

// stillHolds reports whether a source would read as it did, and brings it up to date.
func stillHolds(source *cache.Input) bool {
	if source.Sum == (tree.Sum{}) {
		stat, err := statOf(source.Path, true)
		// The inode decides whether a link leads to a folder above it.
		return (err == nil || isAbsence(err)) && stat.Mode == source.Stat.Mode && stat.Inode == source.Stat.Inode
	}
	// Without inodes there are no change times either, and a folder's own time may stand still.
	known := source
	if source.Stat.Inode == 0 {
		known = nil
	}
	now, err := observe(source.Path, source.Path, known)
	holds := err == nil && now.Sum == source.Sum && isFolder(now) == isFolder(*source)
	*source = now
	return holds
}

func isAbsence(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// ReadDir is os.ReadDir for a source.
func (m *Memo) ReadDir(path string) (children []fs.DirEntry, err error) {
	m.read(path, func() (tree.Sum, error) {
		children, err = os.ReadDir(path)
		return sumOfListing(path, children), err
	})
	return children, err
}

// ReadFile is os.ReadFile for a source.
func (m *Memo) ReadFile(path string) (content []byte, err error) {
	m.read(path, func() (tree.Sum, error) {
		content, err = tree.File(path).Read(math.MaxInt64)
		return tree.SumOf(content), err
	})
	return content, err
}

// Stat is os.Stat for a source of which only the kind and the identity matter.
func (m *Memo) Stat(path string) (info fs.FileInfo, err error) {
	m.read(path, func() (tree.Sum, error) {
		info, err = os.Stat(path)
		return tree.Sum{}, err
	})
	return info, err
}

// read notes a source. Its stat comes first, so that an edit made during the reading shows later.
func (m *Memo) read(path string, read func() (tree.Sum, error)) {
	stat, statErr := statOf(path, true)
	source := cache.Input{Path: path, Stat: stat, Settled: isSettled(stat, time.Now())}
	sum, err := read()
	if err == nil {
		source.Sum = sum
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.sources = append(m.sources, source)
	if worked, absent := statErr == nil && err == nil, isAbsence(statErr) && isAbsence(err); !worked && !absent {
		m.spoiled = true
	}
}

// Keep stores lines that were worked out from all that was read. Nothing may be read meanwhile.
func (m *Memo) Keep(lines func() []string) {
	if m.spoiled {
		return
	}
	m.builder.remember(func() error {
		engine, err := m.builder.identifyEngine()
		if err != nil {
			return err
		}
		return m.builder.Store.PutStamp(m.name, &cache.Stamp{Engine: engine, Inputs: m.sources, Outputs: lines()})
	})
}
