package match_test

import (
	encoding "encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

func homeOf(t *testing.T, content files) *match.Home {
	return &match.Home{Home: snapshot.Home{Files: planOf(t, "", content)}}
}

// stored makes an expectation, and gives it as a grader reads it from an artifact.
func stored(t *testing.T, seed, solution files, free ...check.Freedom) *match.Expectation {
	made, _, err := match.Expect(match.Inputs{Check: check.Check{Free: free}, Owned: owned, Seed: homeOf(t, seed), Solutions: []*match.Home{homeOf(t, solution)}})
	require.NoError(t, err)
	encoded, err := encoding.Marshal(made)
	require.NoError(t, err)
	read := &match.Expectation{Contents: made.Contents}
	require.NoError(t, encoding.Unmarshal(encoded, read))
	return read
}

func summary(t *testing.T, x *match.Expectation, home *match.Home) string {
	found, err := x.Compare(home, match.MaxShown+1)
	assert.NoError(t, err)
	return match.Summary(found)
}

func table(rows int, row func(int) string) string {
	var text strings.Builder
	for i := range rows {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func TestACacheCountsOnlyForTheGraderThatWroteIt(t *testing.T) {
	long := table(6000, func(i int) string { return fmt.Sprint("line ", i) })
	seed := files{"d/a.txt": long}
	milk, tea := files{"d/a.txt": long + "milk\n"}, files{"d/a.txt": long + "tea\n"}
	milkOnWindows := files{"d/a.txt": long + "milk\r\n"}
	// Another task's cache stands for the trees that other readers gave.
	withCacheOfTea := func() *match.Expectation {
		x := stored(t, seed, milk)
		other := stored(t, seed, tea)
		x.Cache = other.Cache
		maps.Copy(x.Contents, other.Contents)
		require.NotNil(t, x.Cache)
		return x
	}
	assert.Equal(t, "no difference", summary(t, stored(t, seed, milk), homeOf(t, milkOnWindows)))
	assert.Contains(t, summary(t, withCacheOfTea(), homeOf(t, milkOnWindows)), `line 6001: expected "tea", saw "milk"`)

	stale := withCacheOfTea()
	stale.Cache.Grader = "another grader"
	assert.Equal(t, "no difference", summary(t, stale, homeOf(t, milkOnWindows)))
	assert.Contains(t, summary(t, stale, homeOf(t, tea)), `line 6001: expected "milk", saw "tea"`)
}

func TestOnlyFilesThatAreReadAreKept(t *testing.T) {
	seed := files{"d/a.txt": "a\n", "d/b.txt": "b\n", "d/opaque": "\x00\x01\x02", ".config/app/state": "1\n"}
	solution := files{"d/a.txt": "a\nmilk\n", "d/b.txt": "b\n", "d/opaque": "\x00\x01\x02", ".config/app/state": "1\n"}
	x := stored(t, seed, solution)
	assert.Len(t, x.Contents, 3, "a.txt before and after, and b.txt")
	assert.Nil(t, x.Cache, "a small task has the same bytes whatever the grader's source")

	var graders sync.WaitGroup
	for range 8 {
		home := homeOf(t, files{"d/a.txt": "a\r\nmilk", "d/b.txt": "b\r\n", "d/opaque": "\x00\x01"})
		graders.Go(func() {
			assert.Equal(t, "that it differs at d/opaque: expected the same bytes as in the solution, saw other bytes", summary(t, x, home))
		})
	}
	graders.Wait()
}

func TestADamagedExpectationIsAnErrorAndNoVerdict(t *testing.T) {
	x := stored(t, files{"d/a.txt": "a\n"}, files{"d/a.txt": "b\n"})
	for sum, packed := range x.Contents {
		x.Contents[sum] = packed[:len(packed)-8] + "AAAAAAAA"
	}
	_, err := x.Compare(homeOf(t, files{"d/a.txt": "b"}), 1)
	require.ErrorContains(t, err, "damaged")
}

func TestWhatCannotBeListedFails(t *testing.T) {
	x := stored(t, files{"d/a.txt": "a\n", "d/old/b.txt": "b\n"}, files{"d/a.txt": "a\n"})
	for path, fails := range map[string]bool{"d/old": true, "d/new": true, ".config/app/cache": false} {
		home := homeOf(t, files{"d/a.txt": "a\n"})
		home.Unknown = map[string]string{path: "permission denied"}
		assert.Equal(t, fails, strings.Contains(summary(t, x, home), path+": expected something that can be read"), path)
	}
}

// With a search for each row's partner, this many rows would outlast the test's time limit.
func TestRowsInAnyOrderWithAFreeColumn(t *testing.T) {
	const rows = 20_000
	solution := table(rows, func(i int) string { return fmt.Sprintf("id%d,name%d,%d", i, i, i%7) })
	renumbered := table(rows, func(i int) string { return fmt.Sprintf("id%d,name%d,%d.0", i, i*7919%rows, i*7919%rows%7) })
	x := stored(t, files{"d/a.txt": "a"}, files{"d/a.txt": "a", "d/a.csv": solution},
		check.Freedom{Kind: check.FreeOrder}, check.Freedom{Kind: check.FreeAt, Address: "A:A"})
	assert.Equal(t, "no difference", summary(t, x, homeOf(t, files{"d/a.txt": "a", "d/a.csv": renumbered})))
	wrong := strings.Replace(renumbered, "name77,", "nobody,", 1)
	assert.Contains(t, summary(t, x, homeOf(t, files{"d/a.txt": "a", "d/a.csv": wrong})), `expected "name77", saw "nobody"`)
}
