package folder

import (
	"fmt"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func newTree(t testing.TB, paths []string) *Folder {
	dir := t.TempDir()
	for _, name := range paths {
		testkit.WriteFiles(t, dir, map[string]string{name: ""})
	}
	return (&Tree{Disk: Root(dir), Ignored: func(string) bool { return false }}).Top()
}

func TestAHugeGlobStopsAtItsLimit(t *testing.T) {
	var paths []string
	for i := range 30 {
		paths = append(paths, fmt.Sprintf("d%d/f%d", i%3, i))
	}
	top := newTree(t, paths)
	matches, err := Glob{Include: []Pattern{{"**"}}, Limit: 33}.Run(t.Context(), top)
	require.NoError(t, err)
	assert.Len(t, matches.Paths, 30)
	_, err = Glob{Include: []Pattern{{"**"}}, Limit: 32}.Run(t.Context(), top)
	assert.ErrorContains(t, err, "more than 32 files and folders")
}

// FuzzGlob compares the search of a tree with matching each of its paths.
func FuzzGlob(f *testing.F) {
	paths := []string{".a/a", "a/.b", "a/a/a.b", "a/a/b/a", "a/b", "ab", "b.a"}
	top := newTree(f, paths)
	for _, seed := range []string{"**", "**/a", "a/**/a*", "*/*", "**/*b", "**/**/a/**", "ab/**", ".*/*", "*a*a*", "a//", "a**"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pattern, err := ParsePattern(text)
		if err != nil || len(pattern) > 8 {
			return
		}
		matches, err := Glob{Include: []Pattern{pattern}, Limit: 1 << 20}.Run(t.Context(), top)
		require.NoError(t, err)
		if pattern[len(pattern)-1] == "**" {
			// What stands before a final "**" is a folder, when files are included.
			pattern = append(pattern, "*")
		}
		want := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !pattern.Matches(name) })
		assert.ElementsMatch(t, want, matches.Paths, path.Join(pattern...))
	})
}
