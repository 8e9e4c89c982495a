package build_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var needsBazel = strings.Replace(envBuild, `glob(["home/**"])`, `["made"]`, 1) + `genrule(name = "make", outs = ["made"])` + "\n"

func pinsOf(t *testing.T, w *testkit.Workspace) map[string]string {
	var file struct{ Digests map[string]string }
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("agentpack.lock"))), &file))
	return file.Digests
}

// problemsOf runs a build, and gives its status and the messages of its errors and skipped targets by label.
func problemsOf(t *testing.T, w *testkit.Workspace, args ...string) (status int, errors, skipped map[string]string) {
	result := testkit.Try(t, w.Agentpack(append([]string{"build", "--json"}, args...)...))
	var report struct {
		Errors, Skipped []struct{ Label, Message string }
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	errors, skipped = map[string]string{}, map[string]string{}
	for _, problem := range report.Errors {
		errors[problem.Label] = problem.Message
	}
	for _, problem := range report.Skipped {
		skipped[problem.Label] = problem.Message
	}
	return result.Status, errors, skipped
}

func TestAPinUnderThePatternThatWasNotBuiltFails(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 5)
	buildAll(t, w, "--check", "agentpack.lock", "--update", "--out", "dist")
	before := digestOf(t, w.Path("dist"))
	require.NoError(t, os.RemoveAll(w.Path("p1")))
	w.Write(map[string]string{
		"p2/BUILD": needsBazel, "p3/BUILD": strings.Replace(envBuild, `name = "env",`, `name = "env", tags = ["manual"],`, 1), "p4/BUILD": "",
	})

	status, errors, skipped := problemsOf(t, w, "//...", "--check", "agentpack.lock", "--out", "dist")
	assert.Equal(t, 1, status)
	assert.Len(t, errors, 4)
	for label, reason := range map[string]string{"//p1:env": "no such target", "//p2:env": "needs Bazel", "//p3:env": "tagged manual", "//p4:env": "no such target"} {
		assert.Regexp(t, label+": agentpack.lock pins it, but .*"+reason+`.*\[pin-not-built\]`, errors[label])
	}
	assert.Contains(t, skipped["//p2:env"], "build this with Bazel")
	assert.Equal(t, before, digestOf(t, w.Path("dist")))

	testkit.Run(t, w.Agentpack("build", "//p0/...", "--check", "agentpack.lock"))
	buildAll(t, w, "--check", "agentpack.lock", "--allow", "pin-not-built")
	assert.Contains(t, testkit.Run(t, w.Agentpack("build", "//...", "--check", "agentpack.lock", "--update")).Stderr, "//p2:env keeps its old pin")
	assert.Len(t, pinsOf(t, w), 3)
	testkit.Run(t, w.Agentpack("build", "--check", "agentpack.lock", "--", "//...", "//p3:env", "-//p2:env"))
}

func TestNothingReplacesAnExportWithNothing(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	buildAll(t, w, "--out", "dist")
	before := digestOf(t, w.Path("dist"))
	w.Write(map[string]string{"p0/BUILD": needsBazel})
	status, errors, _ := problemsOf(t, w, "//...", "--out", "dist")
	assert.Equal(t, 1, status)
	assert.Contains(t, errors[""], "no artifact to copy")
	assert.Equal(t, before, digestOf(t, w.Path("dist")))
}

func TestJSONListsFailedAndSkippedTargets(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 3)
	w.Write(map[string]string{"p0/BUILD": strings.Replace(envBuild, `strip_prefix = "home"`, `strip_prefix = "hom"`, 1)})
	status, errors, skipped := problemsOf(t, w, "//...", "--jobs=1")
	assert.Equal(t, 1, status)
	assert.Contains(t, errors["//p0:env"], "p0/BUILD:3: //p0:app: ")
	assert.Equal(t, map[string]string{"//p1:env": "not tried, since another target failed", "//p2:env": "not tried, since another target failed"}, skipped)

	w.Write(map[string]string{"p1/BUILD": "oops(", "p2/BUILD": strings.Replace(envBuild, `":app"`, `":ap"`, 1)})
	status, errors, _ = problemsOf(t, w, "//...")
	assert.Equal(t, 1, status)
	assert.Contains(t, errors["//p1:all"], "p1/BUILD:1")
	assert.Contains(t, errors["//p2:env"], "there is no target or file //p2:ap")
	_, errors, _ = problemsOf(t, w, "//...", "--keep-going")
	assert.Len(t, errors, 3)
}

func TestATaskThatNoEnvironmentListsGetsANotice(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	w.Write(map[string]string{"tasks/BUILD": `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_task")
[desktop_task(name = name, prompt = "Add it.", checks = [check.file_present("Documents/new.txt")], solution = ["Documents/new.txt"],
              visibility = ["//visibility:public"]) for name in ["listed", "stray"]]`, "tasks/Documents/new.txt": "new\n"})
	assert.Contains(t, testkit.Run(t, w.Agentpack("build", "//...")).Stderr, "//tasks:listed makes nothing")

	w.Write(map[string]string{"p0/BUILD": strings.Replace(envBuild, `name = "env",`, `name = "env", tasks = ["//tasks:listed"],`, 1)})
	for range 2 {
		said := testkit.Run(t, w.Agentpack("build", "//...")).Stderr
		assert.Contains(t, said, "//tasks:stray makes nothing by itself and no target of this build uses it, so it was not checked")
		assert.Equal(t, 1, strings.Count(said, "makes nothing"))
	}
}

func TestUpdatesAtOnceLoseNoPin(t *testing.T) {
	t.Parallel()
	const packages = 8
	w := newMonorepo(t, packages)
	want := buildAll(t, w).Digests()
	for range 5 {
		require.NoError(t, os.RemoveAll(w.Path("agentpack.lock")))
		var builds []*exec.Cmd
		for i := range packages {
			// With an output root each, the builds do not take turns.
			builds = append(builds, w.Agentpack("build", fmt.Sprintf("//p%d:env", i), "--check", "agentpack.lock", "--update", "--output-root", t.TempDir()))
		}
		for _, build := range builds {
			require.NoError(t, build.Start())
		}
		for _, build := range builds {
			assert.NoError(t, build.Wait())
		}
		require.Equal(t, want, pinsOf(t, w))
	}
	left, _ := filepath.Glob(w.Path(".agentpack*"))
	assert.Empty(t, left)
}

func TestTheStageOfAKilledExportIsRemovedByTheNext(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 2)
	require.NoError(t, os.Truncate(w.Path("p0/home/Documents/photo.raw"), 64<<20))
	parent := t.TempDir()
	names := func() []string {
		paths, _ := filepath.Glob(filepath.Join(parent, "*"))
		return paths
	}
	for try := 0; len(names()) < 2; try++ {
		require.Less(t, try, 10, "no export was caught while it copied")
		require.NoError(t, os.RemoveAll(filepath.Join(parent, "dist")))
		export := w.Agentpack("build", "//p0:env", "--out", filepath.Join(parent, "dist"))
		require.NoError(t, export.Start())
		require.Eventually(t, func() bool {
			found := names()
			return len(found) > 1 || len(found) == 1 && filepath.Base(found[0]) == "dist"
		}, time.Minute, time.Millisecond)
		_ = export.Process.Kill()
		_ = export.Wait()
	}
	testkit.Run(t, w.Agentpack("build", "//p1:env", "--out", filepath.Join(parent, "dist")))
	assert.Equal(t, []string{filepath.Join(parent, "dist")}, names())
}

func TestCleanRemovesTheOutputsAndKeepsTheCache(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 2)
	want := buildAll(t, w).Digests()
	assert.Contains(t, testkit.Run(t, w.Agentpack("-C", "p1", "clean")).Stdout, "removed ")
	assert.NoDirExists(t, w.Path("agentpack-bin"))
	assert.Contains(t, testkit.Run(t, w.Agentpack("clean")).Stdout, "nothing to remove")
	assert.Equal(t, 2, requireBuilds(t, w, want).Restored)
}

func TestAnOutputRootLeavesTheCheckoutUntouched(t *testing.T) {
	t.Parallel()
	w := newMonorepo(t, 1)
	w.Write(map[string]string{"p0/BUILD": envBuild + skillBuild(`files = {":env": "env"}`), "p0/s/SKILL.md": skillText("s", "Go.\n")})
	checkout, root, dist := digestOf(t, w.Dir), filepath.Join(t.TempDir(), "new", "out"), filepath.Join(t.TempDir(), "dist")
	dry := buildAll(t, w, "--output-root", root, "--dry-run")
	report := buildAll(t, w, "--output-root", root, "--out", dist)
	assert.Equal(t, dry.Digests(), report.Digests())
	assert.Equal(t, filepath.Join(root, "p0/s"), report.Targets[1].Path)
	assert.Equal(t, report.Targets[1].Digest, digestOf(t, filepath.Join(dist, "p0/s")))
	assert.Equal(t, 2, buildAll(t, w, "--output-root", root).UpToDate)
	assert.Equal(t, checkout, digestOf(t, w.Dir))
	assert.NoDirExists(t, w.Path("agentpack-bin"))
	assert.Equal(t, 2, requireBuilds(t, w, report.Digests()).Restored, "the root is no part of a key")

	testkit.Run(t, w.Agentpack("clean", "--output-root", root))
	assert.NoDirExists(t, root)
	for _, command := range []string{"clean", "build //..."} {
		for dir, refusal := range map[string]string{dist: "holds files that agentpack did not build", "p0": "is in the workspace", ".": "is in the workspace"} {
			refused := testkit.Try(t, w.Agentpack(append(strings.Fields(command), "--output-root", dir)...))
			assert.Equal(t, 1, refused.Status)
			assert.Contains(t, refused.Stderr, refusal)
		}
	}
	assert.FileExists(t, filepath.Join(dist, "SHA256SUMS"))
	w.Write(map[string]string{".bazelignore": "out\n"})
	assert.Equal(t, 2, buildAll(t, w, "--output-root", "out/agentpack").Restored)
}
