package bazel_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestEveryWayToInstallBuildsTheSameBundle(t *testing.T) {
	repository, commit := snapshot(t)
	module := gitModule(repository, commit)
	reference := testkit.NewWorkspace(t, nil).CopyExamples("envs")
	want := testkit.RunBuild(t, reference.Agentpack("build", "//envs:mousepad"))
	w := testkit.NewWorkspace(t, map[string]string{"MODULE.bazel": module}).CopyExamples("envs")
	require.NoError(t, os.Remove(w.Path("WORKSPACE")))

	t.Run("the manual's workflow for CI", func(t *testing.T) {
		bin := t.TempDir()
		testkit.Run(t, reference.Agentpack("build", "//...", "--check", w.Path("agentpack.lock"), "--update"))
		runWorkflow(t, w, manualBlock(t, "building.md", "# .github/workflows/agentpack.yml"),
			"RULES_REMOTE="+repository, "RULES_COMMIT="+commit, "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"))
		requireSameOutputs(t, want, reference, w.Path("dist"))
		version := exec.Command(filepath.Join(bin, "agentpack"), "version", "--fail-on-warning")
		version.Dir = w.Dir
		assert.Contains(t, testkit.Run(t, version).Stdout, "from commit "+commit+"\n")
	})

	bazel := w.StartBazel("9")
	t.Run("git_override", func(t *testing.T) {
		bazelBuild(t, bazel, "//envs:mousepad")
		requireSameOutputs(t, want, reference, w.Path("bazel-bin"))
	})
	t.Run("a release, prebuilt and from its archive", func(t *testing.T) {
		dist := t.TempDir()
		server := httptest.NewServer(http.FileServer(http.Dir(dist)))
		defer server.Close()
		release := exec.Command(filepath.Join(repository, "tools/release"), "v1.2.3", server.URL, runtime.GOOS+"_"+runtime.GOARCH)
		release.Env = append(os.Environ(), "DIST="+dist)
		testkit.Run(t, release)
		prebuilt := testkit.ReadFile(t, dist, "prebuilt.MODULE.bazel")
		withoutGo := []string{"--repo_env=PATH=" + folderWith(t, "git", "sh"), "--repository_cache="}

		w.Write(map[string]string{"MODULE.bazel": module + prebuilt})
		bazelBuild(t, bazel, append(withoutGo, "//envs:mousepad", "-c", "opt")...)
		requireSameOutputs(t, want, reference, w.Path("bazel-bin"))
		version := testkit.Run(t, bazel.Command(append(append([]string{"run"}, withoutGo...), "@rules_agentpack//:agentpack", "version")...))
		assert.Contains(t, version.Stdout, "agentpack 1.2.3 ")
		assert.Contains(t, version.Stdout, "from commit "+commit)

		sum := strings.Split(prebuilt, `sha256 = "`)[1][:64]
		w.Write(map[string]string{"MODULE.bazel": module + strings.Replace(prebuilt, sum, strings.Repeat("0", 64), 1)})
		refused := testkit.Try(t, bazel.Command(append([]string{"build", "//envs:mousepad"}, withoutGo...)...))
		assert.NotZero(t, refused.Status)
		assert.Contains(t, refused.Stderr, "Checksum was "+sum)

		// This is the form that docs/building.md gives, and the engine is built from the archive.
		w.Write(map[string]string{"MODULE.bazel": testkit.ReadFile(t, dist, "archive.MODULE.bazel")})
		bazelBuild(t, bazel, "//envs:mousepad")
		requireSameOutputs(t, want, reference, w.Path("bazel-bin"))
		assert.Contains(t, testkit.Run(t, bazel.Command("run", "@rules_agentpack//:agentpack", "version")).Stdout, "from commit "+commit)
	})
}

// runWorkflow runs the shell steps of a GitHub Actions workflow. The steps that use an action are left out.
func runWorkflow(t *testing.T, w *testkit.Workspace, text string, env ...string) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(text), &workflow))
	env = append(w.Agentpack().Env, append(env, "RUNNER_TEMP="+t.TempDir())...)
	for _, step := range workflow.Jobs["build"].Steps {
		shell := exec.Command("bash", "-e", "-c", step.Run)
		shell.Dir, shell.Env = w.Dir, env
		testkit.Run(t, shell)
	}
}

// folderWith is a PATH that has these programs alone.
func folderWith(t *testing.T, programs ...string) string {
	dir := t.TempDir()
	for _, name := range programs {
		require.NoError(t, os.Symlink(testkit.Program(t, name), filepath.Join(dir, name)))
	}
	return dir
}
