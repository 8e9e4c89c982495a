package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type watchedHome struct {
	*history
	t   *testing.T
	dir string
}

// watchHome takes the baseline of a home in which "app" is the one content root.
func watchHome(t *testing.T, files map[string]string, adjust func(*watchedHome)) *watchedHome {
	dir := t.TempDir()
	roots := []string{dir + "/app"}
	w := &watchedHome{t: t, dir: dir, history: &history{
		stored:  capture.State{ContentRoots: roots, StateDirectories: roots},
		scope:   scope{roots: []string{dir}, first: roots, excluded: []string{dir + "/excluded"}, limit: 100},
		content: newContent(t.TempDir(), DefaultLimits),
	}}
	w.write(files)
	adjust(w)
	w.checkpoint(baseline)
	return w
}

func asScratch(w *watchedHome) { w.scratch, w.snapshots = w.dir, map[string]*walkResult{} }

func (w *watchedHome) write(files map[string]string) { testkit.WriteFiles(w.t, w.dir, files) }

func (w *watchedHome) remove(name string) {
	require.NoError(w.t, os.RemoveAll(filepath.Join(w.dir, name)))
}

// checkpoint returns the kind of each change.
func (w *watchedHome) checkpoint(name string) map[string]string {
	taken, err := w.take(w.t.Context(), name, "request", 0, func(string) bool { return false })
	require.NoError(w.t, err)
	kinds := map[string]string{}
	for _, change := range taken.Changes {
		kinds[strings.TrimPrefix(change.Path, w.dir+"/")] = change.Kind
	}
	return kinds
}

func (w *watchedHome) retained(checkpoint int) map[string]string {
	contents := map[string]string{}
	for _, file := range w.stored.Checkpoints[checkpoint].Retained {
		contents[strings.TrimPrefix(file.Path, w.dir+"/")] = testkit.ReadFile(w.t, w.content.path(file.SHA256))
	}
	return contents
}

func TestARealHomeKeepsOnlyContentRootsAndChanges(t *testing.T) {
	w := watchHome(t, map[string]string{"app/rc": "1", "diary": "private", "old/a": "a", "turns": "file", "excluded/x": "x"}, func(*watchedHome) {})
	assert.Equal(t, map[string]string{"app/rc": "1"}, w.retained(0))

	w.remove("old")
	w.remove("turns")
	w.write(map[string]string{"app/rc": "22", "turns/b": "b", "excluded/x": "changed", "bad\xff": ""})
	require.NoError(t, os.Symlink("diary", w.dir+"/link"))
	assert.Equal(t, map[string]string{
		"app/rc": "modified", "old": "deleted", "old/a": "deleted", "turns": "type_changed", "turns/b": "created", "link": "created",
	}, w.checkpoint("next"))
	assert.Equal(t, map[string]string{"app/rc": "22", "turns/b": "b"}, w.retained(1))
	change := w.stored.Checkpoints[1].Changes[0]
	assert.True(t, change.InStateDirectory)
	assert.Equal(t, tree.SumOf([]byte("1")).Hex(), *change.Before.SHA256)
	assert.Equal(t, []string{w.dir + "/bad\xff"}, w.skipped)
	assert.Empty(t, w.checkpoint("same"))
	assert.ErrorContains(t, w.checkRewind(baseline), "never changes your real home")
}

func TestATruncatedWalkInventsNoChangeAndStillSeesTheApplication(t *testing.T) {
	w := watchHome(t, map[string]string{"app/rc": "1", "a/1": "", "a/2": "", "a/3": ""}, func(w *watchedHome) { w.scope.limit = 6 })
	w.write(map[string]string{"app/new": "2"})
	assert.Equal(t, map[string]string{"app/new": "created"}, w.checkpoint("next"))
	assert.True(t, w.stored.Checkpoints[1].Truncated)
	assert.Equal(t, 1, w.stored.Checkpoints[1].UnconfirmedChanges)
}

func TestLimitsOmitContentAndNamedFilesComeFirst(t *testing.T) {
	files := map[string]string{"a-cache": "12345", "app/big": "1234567", "app/one": "123456", "same": "123456"}
	w := watchHome(t, files, func(w *watchedHome) {
		asScratch(w)
		w.content.fileLimit, w.content.budget = 6, 8
	})
	assert.Equal(t, map[string]string{"app/one": "123456", "same": "123456"}, w.retained(0))
	assert.Equal(t, []capture.Omission{{Path: w.dir + "/app/big", Reason: "too_large"}, {Path: w.dir + "/a-cache", Reason: "budget_exhausted"}}, w.stored.OmittedContent)
	stored, err := os.ReadDir(w.content.dir)
	require.NoError(t, err)
	assert.Len(t, stored, 1)
	assert.ErrorContains(t, w.checkRewind(baseline), "lacks the content of")
}

func TestAFileRewrittenSinceTheWalkIsFollowed(t *testing.T) {
	w := watchHome(t, map[string]string{"app/rc": "1"}, func(*watchedHome) {})
	walked := *w.last.nodes[w.dir+"/app/rc"]
	w.write(map[string]string{"app/rc": "longer"})
	require.NoError(t, w.content.keepFile(w.dir+"/app/rc", &walked))
	assert.Equal(t, int64(6), walked.size)
	assert.Equal(t, "longer", testkit.ReadFile(t, w.content.path(walked.sum)))
}

func TestRewindRestoresTheHomeAndFollowsNoLink(t *testing.T) {
	outside := t.TempDir()
	testkit.WriteFiles(t, outside, map[string]string{"inner/keep": "outside"})
	w := watchHome(t, map[string]string{"app/rc": "1", "docs/inner/keep": "a", "turns": "file"}, func(w *watchedHome) {
		asScratch(w)
		require.NoError(t, os.Symlink("app/rc", w.dir+"/link"))
	})
	before, err := tree.DigestOf(w.dir)
	require.NoError(t, err)

	for _, name := range []string{"docs", "turns", "link"} {
		w.remove(name)
	}
	require.NoError(t, os.Symlink(outside, w.dir+"/docs"))
	w.write(map[string]string{"app/rc": "22", "turns/b": "b", "new/c": "c"})
	w.checkpoint("edited")
	require.NoError(t, w.checkRewind(baseline))
	require.NoError(t, w.rewind(baseline))

	after, err := tree.DigestOf(w.dir)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.Equal(t, "outside", testkit.ReadFile(t, outside, "inner/keep"))
	assert.Equal(t, "modified", w.checkpoint("rewound")["app/rc"])
	assert.ErrorContains(t, w.checkRewind("missing"), "no checkpoint")
}

func TestStateDirectoryGuesses(t *testing.T) {
	home := t.TempDir()
	testkit.WriteFiles(t, home, map[string]string{".config/GIMP/x": "", ".config/GIMPshop/x": "", ".gimp-2.8/x": "", ".gimprc": "", ".gimpy": ""})
	getenv := func(name string) string {
		return map[string]string{"XDG_DATA_HOME": "/data", "XDG_STATE_HOME": "relative"}[name]
	}
	exists := map[string]bool{}
	for _, guess := range guessApplicationFolders(home, getenv, []string{"gimp", "", "a/b", "gimp"}, capture.Package{Kind: "snap", Name: new("gimp")}) {
		exists[strings.Replace(guess.Path, home, "~", 1)] = *guess.ExistsAtStart
	}
	assert.Equal(t, map[string]bool{
		"~/.config/gimp": false, "/data/gimp": false, "~/.local/state/gimp": false, "~/.cache/gimp": false, "~/.gimp": false,
		"~/.config/gimprc": false, "~/.config/GIMP": true, "~/.gimp-2.8": true, "~/.gimprc": true, "~/snap/gimp": false,
	}, exists)
}

func TestARewindLeavesNoSignOfARunningApplication(t *testing.T) {
	w := watchHome(t, map[string]string{
		".config/app/Default/Preferences": `{"profile":{"exit_type":"Crashed"}}`, "Documents/.~lock.a.odt#": "ada", "Documents/lock": "a drawing",
	}, asScratch)
	require.NoError(t, w.rewind(baseline))
	assert.JSONEq(t, `{"profile":{"exit_type":"Normal"}}`, testkit.ReadFile(t, w.dir, ".config/app/Default/Preferences"))
	assert.NoFileExists(t, filepath.Join(w.dir, "Documents/.~lock.a.odt#"))
	assert.FileExists(t, filepath.Join(w.dir, "Documents/lock"))
}
