package starlark

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
)

// buildFileLog notes the BUILD files that are read.
type buildFileLog struct {
	folder.Root
	mutex sync.Mutex
	read  []string
}

func (d *buildFileLog) ReadFile(path string) ([]byte, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if filepath.Base(path) == "BUILD" {
		d.read = append(d.read, filepath.ToSlash(filepath.Dir(path)))
	}
	return d.Root.ReadFile(path)
}

func TestOnlyThePackagesThatAChangeConcernsAreEvaluated(t *testing.T) {
	const public = `package(default_visibility = ["//visibility:public"])` + "\n"
	contents := files{
		"BUILD": "", "m.bzl": `NAME = "s"`,
		"lib/BUILD": public + `filegroup(name = "f", srcs = glob(["**/*.md"]))`, "lib/deep/a.md": "",
		"user/BUILD":  `+skill_bundle(name = "s", srcs = ["//lib:f"])`,
		"macro/BUILD": `+load("//:m.bzl", "NAME")` + "\n" + `skill_bundle(name = NAME)`,
		"alone/BUILD": `+skill_bundle(name = "s")`,
	}
	for _, c := range []struct{ write, content, changed, evaluated string }{
		{"alone/new.md", "", "alone", "alone"},
		{"alone/BUILD", "", "alone/BUILD", "alone"},
		{"new.md", "", "", "."},
		{"m.bzl", `NAME = "t"`, "m.bzl", ". macro"},
		{"lib/deep/b.md", "", "lib/deep", "lib user"},
		{"user/new.md", "", "user", "lib user"},
		{"alone/sub/BUILD", `filegroup(name = "f")`, "alone", "alone alone/sub"},
		{".bazelignore", "alone", ".bazelignore", ". lib macro user"},
	} {
		dir := writeWorkspace(t, contents)
		before, err := openAt(t, dir).Analyze(t.Context(), []string{"//..."}, Options{})
		require.NoError(t, err)
		testkit.WriteFiles(t, dir, files{c.write: c.content})

		disk := &buildFileLog{Root: folder.Root(dir)}
		w, err := openAt(t, dir).Reopen(disk)
		require.NoError(t, err)
		earlier := &Earlier{Graph: GraphOfLines(before.Lines()), Changed: []string{c.changed}, Listed: func(path string) bool { return path != "alone/sub" }}
		got, err := w.Analyze(t.Context(), []string{"//..."}, Options{Earlier: earlier})
		require.NoError(t, err)
		slices.Sort(disk.read)
		assert.Equal(t, c.evaluated, strings.Join(disk.read, " "), c.write)

		want, err := openAt(t, dir).Analyze(t.Context(), []string{"//..."}, Options{})
		require.NoError(t, err)
		assert.Equal(t, want.Actions, got.Actions, c.write)
		assert.Equal(t, want.Targets, got.Targets, c.write)
	}
}

func TestAChangeCanBreakAPackageThatReadsNoneOfIt(t *testing.T) {
	for want, c := range map[string]struct{ write, content, changed string }{
		"reaches into the package //lib/sub": {"lib/sub/BUILD", "", "lib/sub"},
		"would have to hold the outputs of":  {"a/s/BUILD", loadRules + `skill_bundle(name = "inner")`, "a/s/BUILD"},
	} {
		dir := writeWorkspace(t, files{
			"lib/BUILD": "", "lib/sub/m.bzl": `NAME = "s"`, "a/s/BUILD": "",
			"a/BUILD": `+load("//lib:sub/m.bzl", "NAME")` + "\n" + `skill_bundle(name = NAME)`,
		})
		before, err := openAt(t, dir).Analyze(t.Context(), []string{"//..."}, Options{})
		require.NoError(t, err)
		testkit.WriteFiles(t, dir, files{c.write: c.content})
		earlier := &Earlier{Graph: before, Changed: []string{c.changed}, Listed: func(string) bool { return true }}
		_, err = openAt(t, dir).Analyze(t.Context(), []string{"//..."}, Options{Earlier: earlier})
		assert.ErrorContains(t, err, want)
	}
}
