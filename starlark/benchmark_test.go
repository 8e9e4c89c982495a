package starlark

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

const environmentBuild = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task")

desktop_app(
    name = "app",
    command = ["mousepad", "~/Documents/todo.txt"],
    home = glob(["home/**"]),
    package = "mousepad",
    strip_prefix = "home",
    window_class = "Mousepad",
)

desktop_task(
    name = "add-milk",
    checks = [
        check.line_count("Documents/todo.txt", exact = "milk", equals = 1),
        check.lines_present("Documents/todo.txt", lines = ["eggs", "bread"]),
    ],
    prompt = "In Mousepad, add milk to my shopping list and save it.",
    solution = glob(["add-milk/**"]),
    strip_prefix = "add-milk",
)

desktop_env(
    name = "env",
    capture = ":app",
    tasks = [":add-milk"],
)
`

func benchmarkAnalyze(b *testing.B, contents files, actions int) {
	dir := writeWorkspace(b, contents)
	b.ReportAllocs()
	for b.Loop() {
		w, err := Open(dir)
		require.NoError(b, err)
		graph, err := w.Analyze(b.Context(), []string{"//..."}, Options{})
		require.NoError(b, err)
		require.Len(b, graph.Actions, actions)
	}
}

func BenchmarkPackages(b *testing.B) {
	for _, packages := range []int{1, 1000, 10_000} {
		b.Run(fmt.Sprint(packages), func(b *testing.B) {
			contents := files{}
			for i := range packages {
				pkg := fmt.Sprintf("team%d/env%d/", i/100, i)
				contents[pkg+"BUILD.bazel"] = environmentBuild
				contents[pkg+"home/Documents/todo.txt"] = ""
				contents[pkg+"home/Documents/notes.txt"] = ""
				contents[pkg+"add-milk/Documents/todo.txt"] = ""
			}
			benchmarkAnalyze(b, contents, packages)
		})
	}
}

func BenchmarkLargeGlob(b *testing.B) {
	contents := files{"BUILD.bazel": `load("@rules_agentpack//rules:defs.bzl", "skill_bundle")
skill_bundle(name = "skill", srcs = glob(["server/**"]))`}
	for i := range 4200 {
		contents[fmt.Sprintf("server/node_modules/package%d/lib%d/file%d.js", i/36, i/6%6, i%6)] = ""
	}
	benchmarkAnalyze(b, contents, 1)
}
