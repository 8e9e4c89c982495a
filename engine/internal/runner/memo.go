package runner

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// A memo is stored anew once more than this share of its sources had to be read again.
const rereadShare = 16

// Memo keeps lines of text that were worked out from files and folders, its sources,
// together with what each source held. A later run of the same engine gets the lines back,
// and is told which sources have changed. Checking mostly costs one stat call for each,
// which is a twentieth of evaluating BUILD files anew.
//
// A source has a zero Stat if it did not exist. It has a zero Sum if it was only asked
// whether it is a file or a folder, and was never read.
type Memo struct {
	builder    *builder
	name       tree.Sum
	background sync.WaitGroup

	unchanged []cache.Input // The sources of the recalled lines that still read the same.
	listed    func() map[string]bool

	mutex   sync.Mutex
	sources []cache.Input // The sources that this run has read.
	spoiled bool          // A read failed in a way that may not happen again, so nothing is kept.
}

// OpenMemo opens the memo with this key.
func OpenMemo(options Options, key ...string) *Memo {
	return &Memo{builder: &builder{Options: options}, name: sumOfLines(append([]string{"memo"}, key...)...)}
}

// Recall returns the lines that were kept, or nil, and the sources that have changed since.
// Those paths have slashes, and the working directory is the empty one.
func (m *Memo) Recall() (lines, changed []string) {
	stamp := m.builder.Store.Stamp(m.name)
	if stamp == nil {
		return nil, nil
	}
	if engine, err := m.builder.identifyEngine(); err != nil || engine != stamp.Engine {
		return nil, nil
	}
	outdated := make([]bool, len(stamp.Inputs))
	var reread atomic.Int64
	m.builder.eachInput(len(stamp.Inputs), func(i int) {
		before := stamp.Inputs[i]
		if outdated[i] = !stillHolds(&stamp.Inputs[i]); before != stamp.Inputs[i] {
			reread.Add(1)
		}
	})
	m.unchanged = stamp.Inputs[:0]
	for i, source := range stamp.Inputs {
		if outdated[i] {
			changed = append(changed, slashPath(source.Path))
		} else {
			m.unchanged = append(m.unchanged, source)
		}
	}
	if changed == nil && int(reread.Load()) > len(stamp.Inputs)/rereadShare {
		m.builder.remember(func() error { return m.builder.Store.PutStamp(m.name, stamp) })
	}
	m.listed = sync.OnceValue(func() map[string]bool {
		folders := make(map[string]bool, len(m.unchanged))
		for _, source := range m.unchanged {
			if isFolder(source) && source.Sum != (tree.Sum{}) {
				folders[slashPath(source.Path)] = true
			}
		}
		return folders
	})
	return stamp.Outputs, changed
}

func slashPath(path string) string {
	if path == "." {
		return ""
	}
	return filepath.ToSlash(path)
}

// Listed reports whether the listing of a folder is an unchanged source of the recalled lines.
func (m *Memo) Listed(folder string) bool { return m.listed()[folder] }

// HashEngineMeanwhile starts on what Keep and Run will need.
func (m *Memo) HashEngineMeanwhile() {
	m.background.Go(func() { _, _ = m.builder.identifyEngine() })
}

// Wait returns when the work that HashEngineMeanwhile and Keep started is done.
func (m *Memo) Wait() { m.background.Wait() }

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

// Keep starts to store lines that were worked out from all that was read, and if
// fromRecalled is set, from the recalled lines too. Nothing may be read afterwards.
func (m *Memo) Keep(lines func() []string, fromRecalled bool) {
	if m.spoiled {
		return
	}
	m.background.Go(func() {
		m.builder.remember(func() error {
			engine, err := m.builder.identifyEngine()
			if err != nil {
				return err
			}
			if fromRecalled {
				m.addUnchanged()
			}
			stamp := &cache.Stamp{Engine: engine, Inputs: m.sources, Outputs: lines()}
			m.sources, m.unchanged, m.listed = nil, nil, nil
			return m.builder.Store.PutStamp(m.name, stamp)
		})
	})
}

// addUnchanged adds the recalled sources to this run's. If a source changed between its
// check and its reading, both versions stay, so that the next run finds one outdated.
func (m *Memo) addUnchanged() {
	read := make(map[string][]cache.Input, len(m.sources))
	for _, source := range m.sources {
		read[source.Path] = append(read[source.Path], source)
	}
	m.sources = append(slices.DeleteFunc(m.unchanged, func(old cache.Input) bool {
		return slices.ContainsFunc(read[old.Path], func(now cache.Input) bool {
			return now.Sum == old.Sum && now.Stat.Mode == old.Stat.Mode && now.Stat.Inode == old.Stat.Inode
		})
	}), m.sources...)
}
