package build_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestAFolderThatTheOutputRootLinksToLosesNothing(t *testing.T) {
	t.Parallel()
	w, mine := newMonorepo(t, 2), t.TempDir()
	testkit.WriteFiles(t, mine, map[string]string{"thesis.txt": "mine", "p0/env/notes.txt": "mine", "p1/notes.txt": "mine"})
	require.NoError(t, os.Symlink(mine, w.Path("agentpack-bin")))
	before := folderDigest(t, mine)
	assert.Contains(t, testkit.Run(t, w.Agentpack("clean")).Stdout, "nothing to remove")

	refused := testkit.Try(t, w.Agentpack("build", "//...", "--keep-going"))
	assert.Equal(t, 1, refused.Status)
	assert.Contains(t, refused.Stderr, "agentpack-bin/p0/env/notes.txt is in the way")
	assert.FileExists(t, filepath.Join(mine, "p1/env.digest"))

	testkit.Run(t, w.Agentpack("clean"))
	require.NoError(t, os.RemoveAll(filepath.Join(mine, ".agentpack")))
	assert.Equal(t, before, folderDigest(t, mine))
}

func TestAFileWhereAPackageBelongsStays(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	w.Write(map[string]string{"agentpack-bin/p0": "mine"})
	assert.Contains(t, testkit.Try(t, w.Agentpack("build", "//...")).Stderr, "agentpack-bin/p0 is in the way")
	assert.Equal(t, "mine", testkit.ReadFile(t, w.Path("agentpack-bin/p0")))
}

func TestWhatTheUserAddsToAnOutputRootStays(t *testing.T) {
	t.Parallel()
	for name, age := range map[string]func(root string){
		"this release": func(string) {},
		// The last release wrote the same outputs, and left its own folder empty.
		"the last release": func(root string) { require.NoError(t, os.Remove(filepath.Join(root, ".agentpack/written"))) },
	} {
		t.Run(name, func(t *testing.T) {
			w, root := newMonorepo(t, 2), filepath.Join(t.TempDir(), "out")
			w.Write(map[string]string{"p0/BUILD": envBuild + skillBuild(""), "p0/s/SKILL.md": skillText("s", "Go.\n")})
			buildAll(t, w, "--output-root", root, "--out", filepath.Join(root, "dist"))
			age(root)
			testkit.WriteFiles(t, root, map[string]string{"jobs/1/result.json": "mine", "p0/env.txt": "mine", "p1/env/__pycache__/a.pyc": ""})
			dist := folderDigest(t, filepath.Join(root, "dist"))

			w.Write(map[string]string{"p1/home/Documents/todo.txt": "tea\n"})
			assert.NotContains(t, testkit.Run(t, w.Agentpack("build", "//p1:env", "--output-root", root)).Stderr, "warning")
			assert.Contains(t, testkit.Run(t, w.Agentpack("clean", "--output-root", root)).Stdout, "jobs")

			left, err := filepath.Glob(filepath.Join(root, "[jp]*/*"))
			require.NoError(t, err)
			assert.Equal(t, []string{filepath.Join(root, "jobs/1"), filepath.Join(root, "p0/env.txt")}, left)
			assert.Equal(t, dist, folderDigest(t, filepath.Join(root, "dist")))
			assert.Equal(t, 3, buildAll(t, w, "--output-root", root).Restored)
		})
	}
}

func TestWhatTheUserAddsToAnArtifactIsSetAside(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	want := buildAll(t, w).Digests()
	for _, keptIn := range []string{"env.kept", "env-2.kept"} {
		w.Write(map[string]string{"agentpack-bin/p0/env/jobs/result.json": keptIn})
		assert.Regexp(t, keptIn+` \[files-set-aside\]`, testkit.Run(t, w.Agentpack("build", "//...")).Stderr)
		requireBuilds(t, w, want)
	}
	w.Write(map[string]string{"agentpack-bin/p0/env/jobs/result.json": "env"})
	testkit.Run(t, w.Agentpack("clean"))
	assert.NoFileExists(t, w.Path("agentpack-bin/p0/env/README.md"))
	for _, folder := range []string{"env", "env.kept", "env-2.kept"} {
		assert.Equal(t, folder, testkit.ReadFile(t, w.Path("agentpack-bin/p0/"+folder+"/jobs/result.json")))
	}
}

func TestAnotherAgentpackFolderMarksNoOutputRoot(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	for _, marker := range []string{".agentpack", ".agentpack/settings.json", ".agentpack/lock"} {
		root := t.TempDir()
		testkit.WriteFiles(t, root, map[string]string{marker: "", "thesis.txt": "mine", "p0/env.digest": "mine"})
		for _, command := range []string{"clean", "build //..."} {
			testkit.Try(t, w.Agentpack(append(strings.Fields(command), "--output-root", root)...))
			assert.Equal(t, "minemine", testkit.ReadFile(t, root, "thesis.txt")+testkit.ReadFile(t, root, "p0/env.digest"), marker)
		}
	}
}

func TestATestsLogTakesTheNameOfNoFileOfTheUsers(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	digest := buildAll(t, w).Targets[0].Digest
	w.Write(map[string]string{
		"p0/BUILD":                      `load("@rules_agentpack//rules:defs.bzl", "digest_test")` + "\n" + envBuild + `digest_test(name = "t", target = ":env", digest = "` + digest + `")`,
		"agentpack-bin/p0/t.log":        "mine",
		"agentpack-bin/p0/t.outputs/ab": "mine",
	})
	assert.Contains(t, testkit.Run(t, w.Agentpack("test", "//p0:t")).Stderr, "t.log.kept")
	assert.NotContains(t, testkit.Run(t, w.Agentpack("test", "//p0:t")).Stderr, "warning")
	testkit.Run(t, w.Agentpack("clean"))
	left, err := filepath.Glob(w.Path("agentpack-bin/p0/*"))
	require.NoError(t, err)
	assert.Equal(t, []string{w.Path("agentpack-bin/p0/t.log.kept"), w.Path("agentpack-bin/p0/t.outputs.kept")}, left)
}

func TestNoFlagThatNamesAnOutputReplacesAFileOfTheUsers(t *testing.T) {
	t.Parallel()
	mine := map[string]string{
		"notes.txt": "mine", "notes.mcpb": "mine", "package.json": `{"name": "a.b/c", "version": "0.1.0"}`, "folder/a": "mine",
		"letter.docx": testkit.Zip(t, "word/document.xml", "mine"), "extension.zip": testkit.Zip(t, "manifest.json", `{"manifest_version": 3}`),
	}
	w := newMonorepo(t, 1)
	w.Write(map[string]string{
		"server/i.js": "",
		"server/manifest.json": `{"manifest_version": "0.3", "name": "s", "version": "1.0.0", "description": "D", "author": {"name": "A"},
			"server": {"type": "node", "entry_point": "i.js", "mcp_config": {"command": "node", "args": ["${__dirname}/i.js"]}}}`,
	})
	testkit.Run(t, w.Agentpack("mcpb", "pack", "server", "s.mcpb"))
	testkit.WriteFiles(t, w.Path("mine"), mine)
	before := folderDigest(t, w.Path("mine"))
	const serverJSON = "mcpb server-json s.mcpb --name io.github.a/s --url https://github.com/a/s/releases/download/v1/s.mcpb --out"
	for _, command := range []string{
		"build //... --out", "build //... --output-root", "build //... --update --check",
		"packages lock //p0:env --source=none --out", "mcpb pack server", "mcpb sign s.mcpb --self-signed --out", serverJSON,
		"capture export ../capture", "capture record --executable true --output",
	} {
		for name := range mine {
			name, _, _ = strings.Cut(name, "/")
			output := w.Path("mine/" + name)
			words := strings.Fields(strings.Replace(command, "../capture", storedCapture(t), 1))
			refused := testkit.Try(t, w.Agentpack(append(words, output)...))
			assert.NotZero(t, refused.Status, "%s %s", command, name)
			assert.Contains(t, refused.Stderr, output, command)
			require.Equal(t, before, folderDigest(t, w.Path("mine")), "%s %s", command, name)
		}
	}
	// An earlier output is replaced.
	for range 2 {
		testkit.Run(t, w.Agentpack("mcpb", "pack", "server", "s.mcpb"))
		testkit.Run(t, w.Agentpack(append(strings.Fields(serverJSON), "listing.json")...))
	}
}

func storedCapture(t *testing.T) string {
	folder, err := filepath.Abs("../../engine/internal/desktop/capture/testdata/mousepad-capture")
	require.NoError(t, err)
	return folder
}

func TestAnEarlierOutThatGainedAnythingIsNotReplaced(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	for name, add := range map[string]func(path string) error{
		"file":   func(path string) error { return os.WriteFile(path, nil, 0o644) },
		"folder": func(path string) error { return os.Mkdir(path, 0o755) },
		"link":   func(path string) error { return os.Symlink(t.TempDir(), path) },
	} {
		dist := filepath.Join(t.TempDir(), "dist")
		buildAll(t, w, "--out", dist)
		require.NoError(t, add(filepath.Join(dist, "mine")))
		assert.Equal(t, 1, testkit.Try(t, w.Agentpack("build", "//...", "--out", dist)).Status, name)
		_, err := os.Lstat(filepath.Join(dist, "mine"))
		assert.NoError(t, err, name)
	}
}

func TestCollectingTheCacheLeavesOtherFiles(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	buildAll(t, w)
	testkit.WriteFiles(t, w.CacheDir, map[string]string{"notes.txt": "mine", "store-v1/notes.txt": "mine"})
	testkit.Run(t, w.Agentpack("cache", "gc", "--max-size=0"))
	assert.Equal(t, "minemine", testkit.ReadFile(t, w.CacheDir, "notes.txt")+testkit.ReadFile(t, w.CacheDir, "store-v1/notes.txt"))
}
