//go:build unix

package runner

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func newMemoFixture(t *testing.T) Options {
	t.Chdir(t.TempDir())
	testkit.WriteFiles(t, ".", map[string]string{"d/BUILD": "one", "d/seed": "one", "e/same": "one", "e/other": "", "e/linked": ""})
	require.NoError(t, errors.Join(os.Symlink("../e/linked", "d/link"), os.Symlink("../e/not-yet", "d/dangling")))
	store, err := cache.Locate(t.TempDir())
	require.NoError(t, err)
	return Options{Store: store, Jobs: 2}
}

func readSources(options Options) *Memo {
	memo := OpenMemo(options, "key")
	_, _ = memo.ReadDir(".")
	_, _ = memo.ReadDir("d")
	_, _ = memo.ReadFile("d/BUILD")
	_, _ = memo.ReadFile("e/absent")
	_, _ = memo.Stat("d/link")
	_, _ = memo.Stat("d/dangling")
	return memo
}

func keptLines() []string { return []string{"a", "", "b\nc"} }

func recalls(options Options, key string) bool {
	lines, changed := OpenMemo(options, key).Recall()
	return lines != nil && changed == nil
}

func keep(memo *Memo) {
	memo.Keep(keptLines, false)
	memo.Wait()
}

func TestAMemoHoldsWhileItsSourcesReadTheSame(t *testing.T) {
	write := func(path string) func() error {
		return func() error { return os.WriteFile(path, []byte("two"), 0o644) }
	}
	toFolder := func(path string) func() error {
		return func() error { return errors.Join(os.Remove(path), os.Mkdir(path, 0o755)) }
	}
	for name, c := range map[string]struct {
		change func() error
		holds  bool
	}{
		"a file that was only listed is edited":   {write("d/seed"), true},
		"a listed file is replaced":               {func() error { return os.Rename("e/other", "d/seed") }, true},
		"a file that was read is saved as it was": {func() error { return os.Rename("e/same", "d/BUILD") }, true},
		"the output root appears":                 {func() error { return os.Mkdir(OutputRoot, 0o755) }, true},
		"a linked file is edited":                 {write("e/linked"), true},
		"a file that was read is replaced":        {func() error { return os.Rename("e/other", "d/BUILD") }, false},
		"a listed file becomes a folder":          {toFolder("d/seed"), false},
		"a linked file becomes a folder":          {toFolder("e/linked"), false},
		"a file that was read is edited":          {write("d/BUILD"), false},
		"a file is added":                         {write("d/new"), false},
		"a file is removed":                       {func() error { return os.Remove("d/seed") }, false},
		"an absent file appears":                  {write("e/absent"), false},
		"a dangling link's file appears":          {write("e/not-yet"), false},
	} {
		// A young source is checked by its content, and a settled one by its stat first.
		for age, wait := range map[string]time.Duration{"young": 0, "settled": 2 * fineClockTick} {
			t.Run(name+", "+age, func(t *testing.T) {
				options := newMemoFixture(t)
				time.Sleep(wait)
				keep(readSources(options))
				lines, _ := OpenMemo(options, "key").Recall()
				assert.Equal(t, keptLines(), lines)
				assert.False(t, recalls(options, "another key"))

				require.NoError(t, c.change())
				assert.Equal(t, c.holds, recalls(options, "key"))
				assert.Equal(t, c.holds, recalls(options, "key"), "the second time")
			})
		}
	}
}

func TestAMemoDoesNotOutliveWhatHappenedBeforeItWasKept(t *testing.T) {
	options := newMemoFixture(t)
	memo := readSources(options)
	require.NoError(t, os.WriteFile("d/BUILD", []byte("two"), 0o644))
	keep(memo)
	assert.False(t, recalls(options, "key"), "an edit")

	memo = readSources(options)
	_, err := memo.ReadFile("e")
	require.Error(t, err)
	keep(memo)
	assert.False(t, recalls(options, "key"), "a failure")
}

func TestAMemoLearnsTheStatsOfTouchedSources(t *testing.T) {
	options := newMemoFixture(t)
	memo := readSources(options)
	keep(memo)
	require.NoError(t, os.Rename("e/same", "d/BUILD"))
	require.True(t, recalls(options, "key"))
	stat, err := statOf("d/BUILD", true)
	require.NoError(t, err)
	assert.Equal(t, stat, options.Store.Stamp(memo.name).Inputs[2].Stat)
}

func TestAMemoThatBuildsOnTheRecalledOneKeepsItsSources(t *testing.T) {
	options := newMemoFixture(t)
	keep(readSources(options))
	update := func(meanwhile func()) (changed []string) {
		memo := OpenMemo(options, "key")
		_, changed = memo.Recall()
		meanwhile()
		_, _ = memo.ReadDir(".")
		_, _ = memo.ReadFile("d/BUILD")
		memo.Keep(keptLines, true)
		memo.Wait()
		return changed
	}
	write := func(path string) func() {
		return func() { require.NoError(t, os.WriteFile(path, []byte("two"), 0o644)) }
	}
	write("new")()
	assert.Equal(t, []string{""}, update(write("d/BUILD")))
	assert.Equal(t, []string{"d/BUILD"}, update(func() {}), "an edit between the check and the reading")
	assert.Empty(t, update(func() {}))
	write("d/new")()
	assert.Equal(t, []string{"d"}, update(func() {}), "a source that the later runs never read")
}
