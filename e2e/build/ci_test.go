package build_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestOutWritesCopiesThatSha256sumAccepts(t *testing.T) {
	w := newMonorepo(t, 2)
	w.Write(map[string]string{".bazelignore": "dist\n"})
	report := buildAll(t, w, "--out", "dist")
	assert.Equal(t, report.Targets[0].Digest, digestOf(t, w.Path("dist/p0/env")))
	check := exec.Command(testkit.Program(t, "sha256sum"), "--check", "--strict", "SHA256SUMS")
	check.Dir = w.Path("dist")
	assert.Contains(t, testkit.Run(t, check).Stdout, "p1/env/README.md: OK")

	testkit.Run(t, w.Agentpack("build", "//p1:env", "--out", "dist"))
	assert.NoDirExists(t, w.Path("dist/p0"), "an earlier --out is replaced whole")

	w.Write(map[string]string{"dist/mine.txt": "keep"})
	refused := testkit.Try(t, w.Agentpack("build", "//...", "--out", "dist"))
	assert.Equal(t, 1, refused.Status)
	assert.Contains(t, refused.Stderr, "not an empty folder")
	assert.FileExists(t, w.Path("dist/mine.txt"))
}

func TestCheckPinsDigests(t *testing.T) {
	w := newMonorepo(t, 3)
	check := func(args ...string) testkit.Result {
		return testkit.Try(t, w.Agentpack(append([]string{"build", "--check", "agentpack.lock"}, args...)...))
	}
	assert.Contains(t, check("//...").Stderr, "add --update")
	require.Zero(t, check("//p0:env", "--update").Status)
	assert.Contains(t, check("//...").Stderr, "//p1:env: agentpack.lock has no digest")
	require.Zero(t, check("//...", "--update").Status)
	assert.Equal(t, buildAll(t, w).Digests(), pinsOf(t, w))
	assert.Zero(t, check().Status)

	w.Write(map[string]string{"p1/home/Documents/todo.txt": "milk\n"})
	drifted := check("--out", "dist")
	assert.Equal(t, 1, drifted.Status)
	assert.Contains(t, drifted.Stderr, "agentpack.lock pins "+pinsOf(t, w)["//p1:env"])
	assert.NoDirExists(t, w.Path("dist"))

	require.NoError(t, os.RemoveAll(w.Path("p2")))
	w.Write(map[string]string{"p1/BUILD": strings.Replace(envBuild, `"env"`, `"renamed"`, 1)})
	require.Zero(t, check("//p1:all", "--update").Status)
	assert.Equal(t, buildAll(t, w).Digests(), pinsOf(t, w), "p0 stays; the renamed and the removed target go")
}

func TestCacheCommands(t *testing.T) {
	w := newMonorepo(t, 2)
	want := buildAll(t, w).Digests()
	actions := func() int {
		var usage struct{ Actions int }
		require.NoError(t, json.Unmarshal([]byte(testkit.Run(t, w.Agentpack("cache", "info", "--json")).Stdout), &usage))
		return usage.Actions
	}
	testkit.Run(t, w.Agentpack("cache", "gc"))
	assert.Equal(t, 2, actions())
	assert.Contains(t, testkit.Run(t, w.Agentpack("cache", "verify")).Stdout, ", 0 damaged")

	damageStore(t, w, "actions", flipByte)
	damaged := testkit.Try(t, w.Agentpack("cache", "verify"))
	assert.Equal(t, 1, damaged.Status)
	assert.Contains(t, damaged.Stdout, ", 2 damaged")
	testkit.Run(t, w.Agentpack("cache", "verify"))

	for _, limit := range []string{"--max-size=0", "--max-age=0s"} {
		require.NoError(t, os.RemoveAll(w.Path("agentpack-bin")))
		assert.Equal(t, 2, requireBuilds(t, w, want).Built)
		assert.Contains(t, testkit.Run(t, w.Agentpack("cache", "gc", limit)).Stdout, "kept 0 B")
		assert.Zero(t, actions())
	}
}
