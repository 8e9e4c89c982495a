package bazel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestBothDriversGiveTheSameBytes(t *testing.T) {
	reference := newExamples(t)
	want := testkit.RunBuild(t, reference.Agentpack("build", "//..."))
	require.Contains(t, want.Digests(), "//envs:mousepad")
	for _, name := range []string{"@top", "-n", "Documents/two words=1.txt", "Documents/voilà 日本.txt"} {
		require.FileExists(t, reference.Path("agentpack-bin/awkward/env/envs/mousepad/seed", name))
	}

	t.Run("agentpack elsewhere", func(t *testing.T) {
		w := newExamples(t)
		moved := filepath.Join(t.TempDir(), "another checkout, é")
		require.NoError(t, os.Rename(w.Dir, moved))
		w.Dir = moved
		testkit.Run(t, elsewhere(w.Agentpack("build", "//...", "--jobs=1")))
		requireSameOutputs(t, want, reference, w.Path("agentpack-bin"))
	})
	for _, flavor := range []string{"9", "7", "7-workspace"} {
		t.Run("Bazel "+flavor, func(t *testing.T) {
			w := newExamples(t)
			bazel := w.StartBazel(flavor)
			testkit.Run(t, elsewhere(bazel.Command("info", "server_pid")))
			assert.Regexp(t, `\d+ (linux|processwrapper|darwin)-sandbox`, bazelBuild(t, bazel, "//...", "--spawn_strategy=sandboxed"))
			requireSameOutputs(t, want, reference, w.Path("bazel-bin"))

			// Another mode has other output paths, so every action runs again.
			assert.Regexp(t, `\d+ worker`, bazelBuild(t, bazel, "//...", "-c", "opt"))
			requireSameOutputs(t, want, reference, w.Path("bazel-bin"))
			assert.NotRegexp(t, `\d+ worker`, bazelBuild(t, bazel, "//...", "-c", "opt"), "a second build runs no action")

			digest := testkit.Run(t, bazel.Command("run", "-c", "opt", "@rules_agentpack//:agentpack", "--", "digest", "bazel-bin/envs/mousepad"))
			assert.Equal(t, want.Digests()["//envs:mousepad"]+"\n", digest.Stdout)
			if flavor != "7-workspace" {
				t.Run("inputs", func(t *testing.T) { checkInputs(t, w, bazel) })
				t.Run("a folder as a source", func(t *testing.T) { checkSourceFolder(t, w, bazel, flavor) })
			}
			if flavor == "9" {
				checkConfigurations(t, w, bazel, want, reference)
				checkDigestTests(t, w, bazel, want)
			}
		})
	}
}

func checkConfigurations(t *testing.T, w *testkit.Workspace, bazel *testkit.Bazel, want testkit.BuildReport, reference *testkit.Workspace) {
	w.Write(map[string]string{
		"foreign/BUILD": `platform(name = "windows_arm", constraint_values = ["@platforms//os:windows", "@platforms//cpu:aarch64"])`,
		"MODULE.bazel":  testkit.ReadFile(t, w.Path("MODULE.bazel")) + `bazel_dep(name = "platforms", version = "0.0.10")` + "\n",
	})
	var labels []string
	for _, target := range want.Targets {
		labels = append(labels, target.Label)
	}
	for name, flags := range map[string]string{
		"path mapping":            "--experimental_output_paths=strip --spawn_strategy=sandboxed",
		"path mapping in workers": "--experimental_output_paths=strip --worker_sandboxing --experimental_worker_multiplex_sandboxing",
		"foreign platform":        "--platforms=//foreign:windows_arm",
	} {
		t.Run(name, func(t *testing.T) {
			fresh := "--platform_suffix=" + strings.ReplaceAll(name, " ", "_")
			assert.Regexp(t, `\d+ (worker|\w+-sandbox)`, bazelBuild(t, bazel, append(append(strings.Fields(flags), fresh), labels...)...))
			requireSameOutputs(t, want, reference, w.Path("bazel-bin"))
		})
	}
	external := newExamples(t)
	t.Run("external repository", func(t *testing.T) {
		external.Write(map[string]string{"MODULE.bazel": "module(name = \"other\")\nbazel_dep(name = \"rules_agentpack\")\n"})
		w.Write(map[string]string{"MODULE.bazel": testkit.ReadFile(t, w.Path("MODULE.bazel")) +
			fmt.Sprintf("bazel_dep(name = \"other\")\nlocal_path_override(module_name = \"other\", path = %q)\n", external.Dir)})
		bazelBuild(t, bazel, "@other//...")
		requireSameOutputs(t, want, reference, w.Path("bazel-bin/external/other+"))
	})
}

func checkDigestTests(t *testing.T, w *testkit.Workspace, bazel *testkit.Bazel, want testkit.BuildReport) {
	t.Run("digest_test", func(t *testing.T) {
		testkit.Run(t, w.Agentpack("build", "//envs:mousepad", "--check", "pins/agentpack.lock", "--update"))
		w.Write(map[string]string{"pins/BUILD": fmt.Sprintf(`load("@rules_agentpack//rules:defs.bzl", "digest_test")
digest_test(name = "literal", target = "//envs:mousepad", digest = %q)
digest_test(name = "locked", target = "//envs:mousepad", lockfile = "agentpack.lock")
digest_test(name = "unpinned", target = "//awkward:env", lockfile = "agentpack.lock")
`, want.Digests()["//envs:mousepad"])})
		verdicts := func() (all []string) {
			result := testkit.Try(t, bazel.Command("test", "//pins:all", "--check_visibility=false"))
			for _, name := range []string{"literal", "locked", "unpinned"} {
				match := regexp.MustCompile(`//pins:` + name + ` .*(PASSED|FAILED)`).FindStringSubmatch(result.Stdout)
				require.NotNil(t, match, result.Stderr)
				all = append(all, match[1])
			}
			return all
		}
		assert.Equal(t, []string{"PASSED", "PASSED", "FAILED"}, verdicts())
		w.Write(map[string]string{"envs/mousepad/home/Documents/extra.txt": "drift\n"})
		assert.Equal(t, []string{"FAILED", "FAILED", "FAILED"}, verdicts())
	})
}
