package starlark

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheGraph(t *testing.T) {
	graph, err := analyze(t, files{
		"a/BUILD": `+skill_bundle(name = "outer", srcs = ["folder"], files = {":z": "inner"})
skill_bundle(name = "z", srcs = ["x"], tags = ["manual"])
skill_bundle(name = "unwanted", tags = ["manual"])
digest_test(name = "test", target = ":z", lockfile = "x")
print("note", 1)`,
		"a/x":        "",
		"a/folder/y": "",
	}, "//a:all")
	require.NoError(t, err)
	assert.Equal(t, []string{"//a:z", "//a:outer"}, actionLabels(graph))
	assert.Equal(t, []Analyzed{
		{Label: "//a:outer", Files: []string{"agentpack-bin/a/outer"}},
		{Label: "//a:test", Test: true, Files: []string{"a/x", "agentpack-bin/a/z"}},
	}, graph.Targets)
	assert.Equal(t, []string{"a/BUILD:6: note 1"}, graph.Notices)

	outer := graph.Actions[1]
	assert.Equal(t, []string{"a/folder", "agentpack-bin/a/z"}, outer.Inputs)
	assert.Equal(t, []string{"agentpack-bin/a/outer", "agentpack-bin/a/outer.digest", "agentpack-bin/a/outer.report.json"}, outer.Outputs)
	assert.Contains(t, outer.Progress, "//a:outer")
	assert.Contains(t, strings.Join(outer.Args, "\n"), "name=a/folder\nfile=a/folder\nas=[\"inner\",\"a\"]\nname=a/z\nfolder=agentpack-bin/a/z")
}

func TestWhatNeedsBazelIsSkippedByAWildcard(t *testing.T) {
	contents := files{
		"a/BUILD": `+load("@other//:m.bzl", "macro")
genrule(name = "generate", outs = ["out"])
macro(name = "library")
skill_bundle(name = "dependent", srcs = ["out"])
skill_bundle(name = "free")`,
		"b/BUILD": `load("@other//:m.bzl", "NAMES")` + "\n[filegroup(name = n) for n in NAMES]",
	}
	graph, err := analyze(t, contents, "//...")
	require.NoError(t, err)
	assert.Equal(t, []string{"//a:free"}, actionLabels(graph))
	assert.Equal(t, []string{
		"skipped a/BUILD:5: //a:dependent: //a:out is made by //a:generate (genrule needs Bazel); build this with Bazel",
		"skipped the package //b: b/BUILD:2: NAMES comes from @other//:m.bzl, in another repository; build this with Bazel",
		"skipped //a:generate and 1 more of other rules; build these with Bazel",
	}, graph.Notices)

	for _, named := range []string{"//a:dependent", "//a:generate", "//b:x"} {
		_, err := analyze(t, contents, "//...", named)
		assert.ErrorContains(t, err, "build this with Bazel", named)
	}
}

func TestKeepGoing(t *testing.T) {
	w := openAt(t, writeWorkspace(t, files{
		"broken/BUILD": "1 + None",
		"a/BUILD": `+skill_bundle(name = "good")
skill_bundle(name = "one", srcs = ["//broken:x"])
skill_bundle(name = "two", srcs = ["missing"])
skill_bundle(name = "three", srcs = [":two"])
skill_bundle(name = "sub")`,
		"a/sub/BUILD": `+skill_bundle(name = "inside")`,
	}))
	graph, err := w.Analyze(t.Context(), []string{"//..."}, Options{KeepGoing: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"//a:good"}, actionLabels(graph))
	assert.Equal(t, []Analyzed{{Label: "//a:good", Files: []string{"agentpack-bin/a/good"}}}, graph.Targets)
	require.Len(t, graph.Errors, 3, "each cause once")
	assert.ErrorContains(t, graph.Errors[0], "broken/BUILD:1: ")
	assert.ErrorContains(t, graph.Errors[1], "a/BUILD:6: //a:sub: its output agentpack-bin/a/sub would have to hold the outputs of //a/sub:inside")
	assert.ErrorContains(t, graph.Errors[2], "a/BUILD:4: //a:two: srcs: there is no target or file //a:missing")

	_, err = w.Analyze(t.Context(), []string{"//..."}, Options{})
	assert.Equal(t, graph.Errors[0].Error(), err.Error())
}

// Goroutines meet in shared targets, files and cycles, from different sides.
func TestParallelAnalysisGivesOneResult(t *testing.T) {
	contents := files{
		"shared/BUILD": `+skill_bundle(name = "s", srcs = ["x"], visibility = ["//visibility:public"])`,
		"shared/x":     "",
		"shared/a.bzl": `load(":b.bzl", "B"); A = 1`,
		"shared/b.bzl": `load(":a.bzl", "A"); B = 1`,
	}
	const n = 40
	for i := range n {
		contents[fmt.Sprintf("p%d/BUILD", i)] = fmt.Sprintf(`+skill_bundle(name = "s", files = {"//shared:s": "s"})
filegroup(name = "ring", srcs = ["//p%d:ring"], visibility = ["//visibility:public"])`, (i+1)%n)
		contents[fmt.Sprintf("q%d/BUILD", i)] = []string{`load("//shared:a.bzl", "A")`, `load("//shared:b.bzl", "B")`}[i%2]
	}
	dir := writeWorkspace(t, contents)
	run := func(jobs int) *Graph {
		graph, err := openAt(t, dir).Analyze(t.Context(), []string{"//..."}, Options{Jobs: jobs, KeepGoing: true})
		require.NoError(t, err)
		return graph
	}
	serial := run(1)
	assert.Len(t, serial.Actions, n+1)
	assert.Len(t, serial.Errors, n+1)
	for range 5 {
		parallel := run(0)
		assert.Equal(t, serial.Actions, parallel.Actions)
		assert.Equal(t, fmt.Sprint(serial.Errors), fmt.Sprint(parallel.Errors))
	}
}

func runaway(body string) files {
	return files{"BUILD": "load(':m.bzl', 'f')\nf()", "m.bzl": "def f():\n    x = 'x'\n    " + body}
}

func TestRunawayCodeStopsAtALimit(t *testing.T) {
	const steps, size = "limit of 100000000 Starlark steps", "limit of 64 MiB"
	for body, message := range map[string]string{
		"for i in range(2147483647): pass":               steps,
		"for i in range(2147483647): x += 'y'":           steps,
		"for i in range(2147483647): print(i)":           steps,
		"for i in range(100): x = x + x":                 size,
		"for i in range(100): x += x":                    size,
		"for i in range(100): x = '%s%s' % (x, x)":       size,
		"for i in range(100): x = '{0}{0}'.format(x)":    size,
		"for i in range(100): x = x.replace('x', 'xxx')": size,
		"for i in range(100): x = x.join(['', 'a', ''])": size,
		"x * 1000000000":                                 size,
		"[x] * 1000000000":                               size,
		"list(range(2147483647))":                        size,
		"[].extend(range(2147483647))":                   size,
		"f(*range(2147483647))":                          size,
		"x = [1]; x.append(x); json.encode(x)":           "contains itself",
		"x = 3\n    for i in range(100): x = x * x":      "limit",
	} {
		t.Run(body, func(t *testing.T) {
			_, err := analyze(t, runaway(body), "//:all")
			assert.ErrorContains(t, err, message)
			assert.ErrorContains(t, err, "BUILD:2: m.bzl:")
		})
	}
}

func TestCancellingEndsALoop(t *testing.T) {
	w := openAt(t, writeWorkspace(t, runaway("for i in range(2147483647): pass")))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := w.Analyze(ctx, []string{"//:all"}, Options{KeepGoing: true})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

// FuzzBuildFile wants a graph or an error with a position, and never a panic.
func FuzzBuildFile(f *testing.F) {
	for _, seed := range []string{
		`skill_bundle(name = "s", srcs = glob(["d/**"], exclude = ["**/*.x"]) + select({"//conditions:default": []}))`,
		`load("@o//:m.bzl", "x"); a = [x]; a += x.y(a, name = "n", outs = ["o"])[0]; print("%s{}".format(a) % x, a if x else {x: 1})`,
		"filegroup(name = '''a\r\nb'''.strip().split('\\n')[0], visibility = [':g']); package_group(name = 'g', packages = ['-//...'])",
		`exports_files(["d/x"]); alias(name = "a", actual = "d/x"); package(default_testonly = 1); json.decode(json.encode({"a": 1.5}))`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := analyze(t, files{"BUILD": "+" + source, "d/x": ""}, "//:all"); err != nil {
			assert.Regexp(t, `^BUILD[:]`, err.Error())
		}
	})
}
