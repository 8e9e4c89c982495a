//go:build unix

package build

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/store"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func newMemoFixture(t *testing.T) (Options, map[string]bool) {
	t.Chdir(t.TempDir())
	testkit.WriteFiles(t, ".", map[string]string{"d/BUILD": "one", "d/seed": "one", "e/other": ""})
	cache, err := store.Locate(t.TempDir())
	require.NoError(t, err)
	return Options{Store: cache, Jobs: 2}, map[string]bool{"d": true, "d/BUILD": true, "e/absent": false}
}

func keptLines() []string { return []string{"a", "", "b\nc"} }

func recalls(options Options, key string) bool {
	_, ok := OpenMemo(options, key).Recall()
	return ok
}

func TestAMemoHoldsUntilASourceIsTouched(t *testing.T) {
	write := func(path string) func() error {
		return func() error { return os.WriteFile(path, []byte("two"), 0o644) }
	}
	for name, c := range map[string]struct {
		change func() error
		holds  bool
	}{
		"a file that was only listed is edited": {write("d/seed"), true},
		"a listed file is replaced":             {func() error { return os.Rename("e/other", "d/seed") }, true},
		"a file that was read is replaced":      {func() error { return os.Rename("e/other", "d/BUILD") }, false},
		"a listed file becomes a folder":        {func() error { return errors.Join(os.Remove("d/seed"), os.Mkdir("d/seed", 0o755)) }, false},
		"a file that was read is edited":        {write("d/BUILD"), false},
		"a file is added":                       {write("d/new"), false},
		"a file is removed":                     {func() error { return os.Remove("d/seed") }, false},
		"an absent file appears":                {write("e/absent"), false},
	} {
		t.Run(name, func(t *testing.T) {
			options, sources := newMemoFixture(t)
			require.Eventually(t, func() bool {
				OpenMemo(options, "key").Keep(sources, keptLines)
				return recalls(options, "key")
			}, time.Minute, 10*time.Millisecond)
			lines, _ := OpenMemo(options, "key").Recall()
			assert.Equal(t, keptLines(), lines)
			assert.False(t, recalls(options, "another key"))

			require.NoError(t, c.change())
			assert.Equal(t, c.holds, recalls(options, "key"))
		})
	}
}

func TestAMemoKeepsNothingThatChangedMeanwhile(t *testing.T) {
	options, sources := newMemoFixture(t)
	memo := OpenMemo(options, "key")
	require.NoError(t, os.WriteFile("d/BUILD", []byte("two"), 0o644))
	memo.Keep(sources, keptLines)
	assert.False(t, recalls(options, "key"), "edited")

	for path, wasRead := range map[string]bool{"gone": true, "e/other": false} {
		memo = OpenMemo(options, "key")
		memo.began = memo.began.Add(time.Hour)
		memo.Keep(map[string]bool{path: wasRead}, keptLines)
		assert.False(t, recalls(options, "key"), path)
	}
}
