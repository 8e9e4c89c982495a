package runner

import (
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// An edit within the same tick of the file system's clock leaves a file's times
// as they were, so a file this young is hashed again the next time.
const (
	fineClockTick   = 50 * time.Millisecond
	coarseClockTick = 2500 * time.Millisecond // where times are whole seconds
)

// isSettled reports whether any edit after the given moment changes the stat.
func isSettled(stat cache.Stat, moment time.Time) bool {
	tick := fineClockTick
	if stat.Changed%int64(time.Second) == 0 {
		tick = coarseClockTick
	}
	return moment.Sub(time.Unix(0, stat.Changed)) > tick
}

// observe returns the file's current stat and sum, and reads it unless known, an
// earlier observation, still holds. A folder's content is its listing.
func observe(path, onDisk string, known *cache.Input) (cache.Input, error) {
	input, _, err := observeAndKeep(path, onDisk, known, false)
	return input, err
}

// observeAndKeep is observe, but if keep is set, it also returns the content of a small file that it had to read.
func observeAndKeep(path, onDisk string, known *cache.Input, keep bool) (input cache.Input, content []byte, err error) {
	input.Path = path
	if input.Stat, err = statOf(onDisk, true); err != nil || fs.FileMode(input.Stat.Mode)&fs.ModeIrregular != 0 {
		return input, nil, err
	}
	if known != nil && known.Settled && known.Stat == input.Stat {
		input.Sum, input.Settled = known.Sum, true
		return input, nil, nil
	}
	input.Settled = isSettled(input.Stat, time.Now())
	if keep && !isFolder(input) && input.Stat.Size <= maxKeptFileBytes {
		content, err = tree.File(onDisk).Read(math.MaxInt64)
		input.Sum = tree.SumOf(content)
	} else {
		input.Sum, err = sumOf(onDisk, input.Stat)
	}
	return input, content, err
}

func sumOf(onDisk string, stat cache.Stat) (tree.Sum, error) {
	if !fs.FileMode(stat.Mode).IsDir() {
		return tree.File(onDisk).Sum()
	}
	children, err := os.ReadDir(onDisk)
	return sumOfListing(onDisk, children), err
}

func isFolder(input cache.Input) bool { return fs.FileMode(input.Stat.Mode).IsDir() }

// sumOfListing covers the name and the kind of everything in a folder, but for
// the output root, which is no source and appears during the first build.
func sumOfListing(dir string, children []fs.DirEntry) tree.Sum {
	lines := make([]string, 0, 2*len(children))
	for _, child := range children {
		if dir != "." || child.Name() != OutputRoot {
			lines = append(lines, child.Name(), child.Type().String())
		}
	}
	return sumOfLines(lines...)
}
