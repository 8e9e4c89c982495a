package build_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestOnlyTheEditedBundleIsRebuilt(t *testing.T) {
	w := newMonorepo(t, 3)
	first := buildAll(t, w)
	require.Equal(t, 3, first.Built)
	require.Equal(t, 3, requireBuilds(t, w, first.Digests()).UpToDate)

	const seed = "p1/home/Documents/todo.txt"
	before, err := os.Stat(w.Path(seed))
	require.NoError(t, err)
	for _, sameSize := range []string{"milk\n", "rice\n", "tofu\n"} {
		w.Write(map[string]string{seed: sameSize})
		require.NoError(t, os.Chtimes(w.Path(seed), before.ModTime(), before.ModTime()))
		report := buildAll(t, w)
		assert.Equal(t, [2]int{1, 2}, [2]int{report.Built, report.UpToDate})
		assert.True(t, report.Targets[1].Changed)
		assert.Equal(t, seed+" changed", report.Targets[1].Reason)
		assert.Equal(t, sameSize, testkit.ReadFile(t, w.Path("agentpack-bin/p1/env/envs/mousepad/seed/Documents/todo.txt")))
	}

	w.Write(map[string]string{seed: "eggs\n"})
	explained := testkit.Run(t, w.Agentpack("build", "//...", "--explain"))
	assert.Contains(t, explained.Stderr, "//p1:env: restored because "+seed+" changed\n")
	assert.Contains(t, explained.Stdout, "//p1:env  agentpack-bin/p1/env  "+first.Targets[1].Digest+"  changed\n")
}

func TestAnotherCheckoutGetsEverythingFromTheCache(t *testing.T) {
	first, second := newMonorepo(t, 2), newMonorepo(t, 2)
	second.CacheDir = first.CacheDir
	assert.Equal(t, 2, requireBuilds(t, second, buildAll(t, first).Digests()).Restored)
}

func TestADryRunReportsAndKeepsNothing(t *testing.T) {
	w := newMonorepo(t, 1)
	dry := buildAll(t, w, "--dry-run")
	assert.True(t, dry.Targets[0].Changed)
	assert.NoDirExists(t, w.Path("agentpack-bin"))
	assert.Equal(t, 1, requireBuilds(t, w, dry.Digests()).Built)
	assert.False(t, buildAll(t, w, "--dry-run").Targets[0].Changed)
}

func TestPathsAndPatternsAreRelativeToTheCaller(t *testing.T) {
	w := newMonorepo(t, 2)
	report := testkit.RunBuild(t, w.Agentpack("-C", "p1", "build", ":env", "--out", "dist"))
	require.Len(t, report.Targets, 1)
	assert.Equal(t, "../agentpack-bin/p1/env", report.Targets[0].Path)
	assert.FileExists(t, w.Path("p1/dist/SHA256SUMS"))
}

func TestAFailureNamesItsBuildLineAndKeepsGoingOnRequest(t *testing.T) {
	w := newMonorepo(t, 2)
	w.Write(map[string]string{"p0/BUILD": strings.Replace(envBuild, `strip_prefix = "home"`, `strip_prefix = "hom"`, 1)})
	result := testkit.Try(t, w.Agentpack("build", "//...", "--keep-going"))
	assert.Equal(t, 1, result.Status)
	assert.Contains(t, result.Stderr, "p0/BUILD:3: //p0:app: ")
	assert.Contains(t, result.Stdout, "//p1:env")
	assert.NoDirExists(t, w.Path("agentpack-bin/p0/env"))
}

func TestANamedTargetWithoutOutputsSaysSo(t *testing.T) {
	w := newMonorepo(t, 1)
	assert.Contains(t, testkit.Run(t, w.Agentpack("build", "//p0:app")).Stderr, "//p0:app makes nothing by itself")
	assert.NotContains(t, testkit.Run(t, w.Agentpack("build", "//p0:all")).Stderr, "makes nothing")
}

func TestWrongUsageExitsWith2(t *testing.T) {
	w := newMonorepo(t, 1)
	for _, args := range []string{
		"build", "build //... --jobs 0", "build //... --update", "build //... --no-such-flag", "build //a:b:c",
		"biuld", "cache", "cache trim", "cache gc --max-size big", "cache gc --max-age soon", "digest",
	} {
		assert.Equal(t, 2, testkit.Try(t, w.Agentpack(strings.Fields(args)...)).Status, args)
	}
}

func TestProgressShowsOnATerminalOnly(t *testing.T) {
	w := newMonorepo(t, 1)
	// Large enough to be under way when the line is first drawn, on any machine.
	require.NoError(t, os.Truncate(w.Path("p0/home/Documents/photo.raw"), 256<<20))
	onTerminal := exec.Command(testkit.Program(t, "script"), "-qec", `"$ENGINE" build //... --dry-run`, os.DevNull)
	onTerminal.Dir, onTerminal.Env = w.Dir, append(w.Agentpack().Env, "ENGINE="+testkit.Engine(t), "TERM=xterm")
	assert.Regexp(t, `\x1b\[K\[0/1\] .*//p0:env`, testkit.Run(t, onTerminal).Stdout)
	assert.NotContains(t, testkit.Run(t, w.Agentpack("build", "//...", "--dry-run")).Stderr, "\x1b")
}
