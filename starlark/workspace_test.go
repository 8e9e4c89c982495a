package starlark

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
)

func TestPatterns(t *testing.T) {
	dir := writeWorkspace(t, files{
		"MODULE.bazel":            `module(name = "self")`,
		".bazelignore":            "ignored\r\n",
		"BUILD":                   `filegroup(name = "top")`,
		"a/BUILD.bazel":           `filegroup(name = "a", srcs = ["d/file"]); filegroup(name = "m", tags = ["manual"])`,
		"a/d/file":                "",
		"a/b/BUILD":               `genrule(name = "g", outs = ["out"], cmd = "")`,
		"ab/BUILD":                `filegroup(name = "x")`,
		"ignored/BUILD":           "not Starlark",
		"agentpack-bin/a/x/BUILD": "not Starlark",
	})
	if os.Symlink(filepath.Join(dir, "a"), filepath.Join(dir, "bazel-out")) == nil {
		require.NoError(t, os.Symlink(dir, filepath.Join(dir, "a", "loop")))
	}
	for _, c := range []struct{ from, patterns, want string }{
		{"", "//...", "//:top //a:a //a:m //a/b:g //ab:x"},
		{"", "...", "//:top //a:a //a:m //a/b:g //ab:x"},
		{"", "//a/...:all //a", "//a:a //a:m //a/b:g"},
		{"", "//... -//a/...", "//:top //ab:x"},
		{"", "//a/... -//a:all //a:m", "//a:m //a/b:g"},
		{"", "//:all @self//ab:* @//a", "//:top //a:a //ab:x"},
		{"", "a a/ a/m a/d/file top //a/b:out", "//:top //a:a //a:d/file //a:m //a/b:out"},
		{"", "./a/... -./a/b:g", "//a:a //a:m"},
		{"ab", "./...", "//ab:x"},
		{"a", ":all", "//a:a //a:m"},
		{"a", "m b:g", "//a:m //a/b:g"},
		{"a", "... -b/...", "//a:a //a:m"},
		{"a/d", "file //:top", "//:top //a:d/file"},
	} {
		targets, err := openAt(t, dir, c.from).Query(t.Context(), strings.Fields(c.patterns))
		require.NoError(t, err, c.patterns)
		var labels []string
		for _, target := range targets {
			labels = append(labels, target.Label)
		}
		assert.Equal(t, c.want, strings.Join(labels, " "), c.patterns)
	}

	w := openAt(t, dir)
	for _, pattern := range []string{"", "//", "//a:", "//a:b:c", "//a/...:x", "/a", "//a//b", "../a", "//a/.../b", "@a b//c", "-"} {
		_, err := w.Query(t.Context(), []string{pattern})
		assert.ErrorIs(t, err, ErrPattern, pattern)
	}
	for pattern, message := range map[string]string{
		"//:tpo":        `did you mean "top"`,
		"//ab":          "//ab:all is every target",
		"//ab/x":        "did you mean //ab:x?",
		"//ba:all":      "there is no package //ba",
		"//a/d/...":     "there is no package here or below",
		"//ignored:all": ".bazelignore",
		"@other//...":   "build this with Bazel",
	} {
		_, err := w.Query(t.Context(), []string{pattern})
		assert.ErrorContains(t, err, message, pattern)
		assert.NotErrorIs(t, err, ErrPattern)
	}
}

func TestQueryCommand(t *testing.T) {
	w := testkit.NewWorkspace(t, files{"a/BUILD": loadRules + "skill_bundle(name = 's')\ngenrule(name = 'g')"})
	assert.Equal(t, "//a:g\n//a:s\n//a:s.register\n//a:s.zip\n", testkit.Run(t, w.Agentpack("query", "//...")).Stdout)
	assert.Equal(t, "a/BUILD:2: skill_bundle //a:s\n", testkit.Run(t, w.Agentpack("-C", "a", "query", "--output=location", ":s")).Stdout)
	assert.JSONEq(t, `{"targets": [{"label": "//a:g", "kind": "genrule", "position": "a/BUILD:3"}]}`,
		testkit.Run(t, w.Agentpack("--json", "query", "//a:g")).Stdout)
	for status, args := range map[int][]string{1: {"query", "//a:missing"}, 2: {"query", "//a:b:c"}} {
		assert.Equal(t, status, testkit.Try(t, w.Agentpack(args...)).Status, args)
	}
}

func TestQueryListsWhatNeedsBazel(t *testing.T) {
	targets, err := openAt(t, writeWorkspace(t, files{
		"a/BUILD": `load(":m.bzl", "own"); load("@other//:m.bzl", "macro"); own(name = "o"); macro(name = "m")`,
		"a/m.bzl": `own = rule(lambda ctx: [])`,
		"b/BUILD": `load("@other//:m.bzl", "NAMES"); [filegroup(name = n) for n in NAMES]`,
	})).Query(t.Context(), []string{"//..."})
	require.NoError(t, err)
	assert.Equal(t, []Target{
		{"//a:m", "macro", "a/BUILD:1"}, {"//a:o", "own", "a/BUILD:1"}, {"//b:all", "package that needs Bazel", "b/BUILD"},
	}, targets)
}

func TestOpenNeedsARoot(t *testing.T) {
	_, err := Open(t.TempDir())
	assert.ErrorContains(t, err, "MODULE.bazel")
}

func TestWhatTheWorkspaceCallsTheRules(t *testing.T) {
	for repo, root := range map[string]files{
		"rules_agentpack":   {"WORKSPACE": `workspace(name = "mine")`},
		"pack":              {"MODULE.bazel": "NAME = 'pack'\r\nbazel_dep(name = 'rules_agentpack', repo_name = NAME)\r\n"},
		"included":          {"MODULE.bazel": `include("//m:deps.MODULE.bazel")`, "m/deps.MODULE.bazel": `bazel_dep(name = "rules_agentpack", repo_name = "included")`},
		"@rules_agentpack+": {},
		"":                  {"MODULE.bazel": `module(name = "rules_agentpack")`},
	} {
		root["a/BUILD"] = `load("@` + repo + `//rules:defs.bzl", "skill_bundle"); skill_bundle(name = "s")`
		graph, err := analyze(t, root, "//a:s")
		require.NoError(t, err, repo)
		assert.Len(t, graph.Actions, 1, repo)
	}
}

func TestRepoFile(t *testing.T) {
	graph, err := analyze(t, files{
		"REPO.bazel":               `repo(default_visibility = ["//visibility:public"]); ignore_directories(["**/node_modules"])`,
		"a/BUILD":                  `filegroup(name = "g", srcs = glob(["d/**"]))`,
		"a/d/x":                    "",
		"a/d/node_modules/y":       "",
		"a/d/node_modules/z/BUILD": "not Starlark",
		"b/BUILD":                  `+skill_bundle(name = "s", srcs = ["//a:g"])`,
	}, "//...")
	require.NoError(t, err)
	assert.Equal(t, []string{"a/d/x"}, graph.Actions[0].Inputs)
}

// watchedDisk maps each path that was asked for to whether that worked.
type watchedDisk struct {
	folder.Root
	mutex sync.Mutex
	seen  map[string]bool
}

func watch[T any](d *watchedDisk, path string, read func(string) (T, error)) (T, error) {
	value, err := read(path)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.seen[filepath.ToSlash(path)] = err == nil
	return value, err
}

func (d *watchedDisk) ReadDir(path string) ([]fs.DirEntry, error) {
	return watch(d, path, d.Root.ReadDir)
}
func (d *watchedDisk) ReadFile(path string) ([]byte, error)  { return watch(d, path, d.Root.ReadFile) }
func (d *watchedDisk) Stat(path string) (fs.FileInfo, error) { return watch(d, path, d.Root.Stat) }

func openWatched(t *testing.T, dir string) (*Workspace, map[string]bool) {
	disk := &watchedDisk{Root: folder.Root(dir), seen: map[string]bool{}}
	w, err := openAt(t, dir).Reopen(disk)
	require.NoError(t, err)
	return w, disk.seen
}

func TestOneTargetReadsOnlyWhatItNeeds(t *testing.T) {
	w, seen := openWatched(t, writeWorkspace(t, files{
		"a/BUILD":      `+skill_bundle(name = "s", srcs = glob(["d/*"]) + ["//b:x"]); filegroup(name = "g", srcs = ["//c"])`,
		"a/d/file":     "",
		"a/other/file": "",
		"b/BUILD":      `load(":m.bzl", "X"); exports_files([X])`,
		"b/m.bzl":      `X = "x"`,
		"b/x":          "",
		"c/BUILD":      "not Starlark",
	}))
	_, err := w.Analyze(t.Context(), []string{"//a:s"}, Options{})
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{
		".": true, "MODULE.bazel": true, "a": true, "a/BUILD": true, "a/d": true, "b": true, "b/BUILD": true, "b/m.bzl": true,
		".bazelignore": false, ".bazelrc": false, "REPO.bazel": false, "WORKSPACE": false, "WORKSPACE.bazel": false,
	}, seen)
}

func TestLinksAreFollowedThroughTheDisk(t *testing.T) {
	dir := writeWorkspace(t, files{"a/BUILD": `filegroup(name = "g", srcs = glob(["*"]))`})
	if err := os.Symlink("../not-yet", filepath.Join(dir, "a", "link")); err != nil {
		t.Skip(err)
	}
	w, seen := openWatched(t, dir)
	assert.Equal(t, "a/BUILD:1", w.Position("//a:g"))
	assert.Empty(t, w.Position("//a:missing"))
	assert.Subset(t, seen, map[string]bool{"a/link": false})
}

func TestAGlobDoesNotFollowBazelsLinks(t *testing.T) {
	dir := writeWorkspace(t, files{"x.md": "", "BUILD": `
filegroup(name = "careless", srcs = glob(["**/*.md"]))
filegroup(name = "careful", srcs = glob(["**/*.md"], exclude = ["bazel-*/**"]))`})
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "bazel-bin")); err != nil {
		t.Skip(err)
	}
	graph, err := openAt(t, dir).Analyze(t.Context(), []string{":all"}, Options{})
	require.NoError(t, err)
	assert.Equal(t, []Analyzed{{Label: "//:careful", Files: []string{"x.md"}}}, graph.Targets)
	require.Len(t, graph.Notices, 1)
	assert.Contains(t, graph.Notices[0], "would follow the link bazel-bin")
}

func TestFirstMistakesGetTheWayOut(t *testing.T) {
	for attributes, words := range map[string]string{
		`testonly = true`: "undefined: true; write True",
		`srcs = ["s/**"]`: `a pattern needs glob(["s/**"])`,
		`srcs = ["s"]`:    "rename the target, which hides it",
	} {
		_, err := analyze(t, files{"a/BUILD": `filegroup(name = "s", ` + attributes + ")", "a/s/file": ""}, "//a:s")
		assert.ErrorContains(t, err, words)
	}
}
