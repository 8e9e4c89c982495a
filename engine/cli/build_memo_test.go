//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
	"github.com/agentpack/rules_agentpack/internal/testkit"
	"github.com/agentpack/rules_agentpack/starlark"
)

// editor changes the workspace in the working directory at random. It knows nothing of what was evaluated.
type editor struct {
	*rand.Rand
	log []string
}

var editedFolders = []string{".", "a", "a/x", "a/x/y", "a/z", "b", "b/x", "c", "lib", "lib/x"}

func (e *editor) pick(choices ...string) string { return choices[e.IntN(len(choices))] }

// packageLabel names a folder that has this file, if there is one, and rarely any folder.
func (e *editor) packageLabel(file string) string {
	folder := e.pick(editedFolders...)
	for tries := 20 * min(e.IntN(12), 1); tries > 0 && (!exists(folder+"/"+file) || !exists(folder+"/BUILD")); tries-- {
		folder = e.pick(editedFolders...)
	}
	return "//" + strings.TrimPrefix(folder, ".")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (e *editor) buildFile() string {
	var text strings.Builder
	add := func(oneIn int, format string, args ...any) bool {
		chosen := e.IntN(oneIn) == 0
		if chosen {
			fmt.Fprintf(&text, format+"\n", args...)
		}
		return chosen
	}
	add(1, `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "mcpb_bundle")`)
	if !add(2, `load("%s:%s", "WORD")`, e.packageLabel("m.bzl"), e.pick("m.bzl", "m.bzl", "m.bzl", "x/m.bzl")) {
		add(1, `WORD = "w%d"`, e.IntN(3))
	}
	visibility := e.pick("//visibility:public", "//visibility:public", "//visibility:public", e.packageLabel("BUILD")+":friends")
	add(1, `package(default_visibility = [%q])`, visibility)
	add(1, `package_group(name = "friends", packages = [%q])`, e.pick("//...", "//...", "//...", "//a/..."))
	if !add(8, `genrule(name = "files", outs = ["made"])`) {
		add(1, `filegroup(name = "files", srcs = glob(["**/*.txt"], allow_empty = True))`)
	}
	add(1, `mcpb_bundle(name = "bundle", files = {"//common:i.js": "i.js", ":files": "own/**", %s}, description = WORD, `+
		`entry_point = "i.js", author = "A", version = "1.0.0", tags = [%q])`,
		e.pick("", `"`+e.packageLabel("BUILD")+`:files": "other/**"`, `"`+e.packageLabel("BUILD")+`:bundle": "inner.zip"`), e.pick("", "", "", "manual"))
	add(1, `desktop_app(name = "app", command = [WORD], package = "mousepad", window_class = "M", paths = ["Documents"])`)
	add(3, `desktop_env(name = %q, capture = "%s:app")`, e.pick("env", "env", "env", "x"), e.packageLabel("BUILD"))
	add(60, `print("hello")`)
	add(30, `load("@other//:m.bzl", "NAMES")`+"\n"+`[filegroup(name = n) for n in NAMES]`)
	return text.String()
}

// edit makes one change. A change that the file system refuses, such as moving a folder into itself, is skipped.
func (e *editor) edit() {
	folder := e.pick(editedFolders...)
	write := func(name, content string) {
		e.log = append(e.log, fmt.Sprintf("write %s:\n%s", name, content))
		_ = os.MkdirAll(path.Dir(name), 0o755)
		_ = os.WriteFile(name, []byte(content), 0o644)
	}
	do := func(what string, change func(from, to string) error, from, to string) {
		e.log = append(e.log, fmt.Sprint(what, " ", from, " ", to, ": ", change(from, to)))
	}
	remove := func(name, _ string) error { return os.RemoveAll(name) }
	file := func() string { return e.pick(editedFolders...) + "/" + e.pick("1.txt", "2.txt", "BUILD", "m.bzl") }
	switch n := e.IntN(40); {
	case n < 12:
		write(folder+"/BUILD", e.buildFile())
	case n < 20:
		write(folder+"/"+e.pick("1.txt", "2.txt", "deep/er/3.txt"), e.pick("one", "two"))
	case n < 24:
		write(folder+"/m.bzl", fmt.Sprintf(`WORD = "m%d"`, e.IntN(9)))
	case n < 26:
		write(folder+"/m.bzl", fmt.Sprintf("load(\"%s:m.bzl\", W = \"WORD\")\nWORD = W + \"x\"", e.packageLabel("m.bzl")))
	case n < 31:
		do("remove", remove, file(), "")
	case n < 33:
		do("remove", remove, e.pick(editedFolders[1:]...), "")
	case n < 35:
		do("rename", os.Rename, file(), file())
	case n < 37:
		do("rename", os.Rename, e.pick(editedFolders[1:]...), e.pick(editedFolders[1:]...))
	case n < 39:
		target, _ := filepath.Abs(e.pick(file(), "c"))
		do("link", os.Symlink, target, e.pick(file(), "b/x"))
	default:
		write(".bazelignore", e.pick("", "a/x", "c"))
	}
}

// mend rewrites a BUILD file that an error names, since only a workspace without errors is kept in the memo.
func (e *editor) mend(err error) {
	name, _, _ := strings.Cut(err.Error(), ":")
	if path.Base(name) != "BUILD" || e.IntN(4) == 0 {
		e.edit()
		return
	}
	content := e.buildFile()
	e.log = append(e.log, fmt.Sprintf("mend %s:\n%s", name, content))
	_ = os.WriteFile(name, []byte(content), 0o644)
}

func publicFields(graph *starlark.Graph) []any {
	return []any{graph.Actions, append([]starlark.Analyzed{}, graph.Targets...), graph.Notices, graph.Skipped, graph.Failed, fmt.Sprint(graph.Errors)}
}

func digestsOfBuild(t *testing.T, args ...string) map[string]string {
	var stdout, stderr bytes.Buffer
	_ = execute(t.Context(), &terminal{stdout: &stdout, stderr: &stderr}, append([]string{"build", "--json", "--keep-going"}, args...))
	var report buildReport
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &report), stderr.String())
	digests := map[string]string{}
	for _, target := range report.Targets {
		digests[target.Label] = target.Digest
	}
	return digests
}

func TestAfterRandomEditsABuildEqualsACleanOne(t *testing.T) {
	patternLists := [][]string{{"//..."}, {"//..."}, {"//a/...", "//b:all"}, {"//...", "-//a/x/...", "-//b:bundle"}, {"//a:bundle", "b/x/BUILD"}, {"//a/..."}}
	seeds, reused, built := len(patternLists), 0, 0
	if testkit.IsLongRun() {
		seeds = 200
	} else if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			require.NoError(t, os.Mkdir("common", 0o755))
			for name, content := range map[string]string{"MODULE.bazel": "", "common/BUILD": `exports_files(["i.js"])`, "common/i.js": ""} {
				require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
			}
			patterns, cacheDir := patternLists[seed%len(patternLists)], t.TempDir()
			store, err := cache.Locate(cacheDir)
			require.NoError(t, err)
			e := &editor{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			for step := range 120 {
				b := &buildRun{terminal: new(terminal), jobs: 2}
				require.NoError(t, b.enterWorkspace())
				want, err := b.workspace.Analyze(t.Context(), patterns, starlark.Options{KeepGoing: true})
				require.NoError(t, err)
				got, stored, err := b.recallOrAnalyze(t.Context(), patterns, runner.Options{Store: store, Jobs: 2})
				stored()
				require.NoError(t, err)
				require.Equal(t, publicFields(want), publicFields(got), "step %d, after:\n%s", step, strings.Join(e.log[max(0, len(e.log)-8):], "\n"))
				if got.Reused && len(got.Errors) == 0 {
					reused++
				}
				if step%15 == 14 {
					clean := digestsOfBuild(t, append([]string{"--cache-dir", t.TempDir(), "--output-root", t.TempDir(), "--"}, patterns...)...)
					require.Equal(t, clean, digestsOfBuild(t, append([]string{"--cache-dir", cacheDir, "--"}, patterns...)...))
					built += len(clean)
				}
				if len(want.Errors) > 0 {
					e.mend(want.Errors[0])
					continue
				}
				for range 1 + e.IntN(2) {
					e.edit()
				}
			}
		})
	}
	t.Logf("%d graphs reused an earlier one, and %d artifacts were compared", reused, built)
	assert.Greater(t, reused, 15*seeds)
	assert.Greater(t, built, 5*seeds)
}
