package task_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// pip runs the peers' pip for an interpreter, so that its environment needs nothing in it.
func pip(t *testing.T, python string, args ...string) *exec.Cmd {
	return exec.Command(testkit.Peer(t, "venv/bin/python"), append([]string{"-m", "pip", "--python", python, "--disable-pip-version-check", "--no-cache-dir"}, args...)...)
}

func emptyEnvironment(t *testing.T) (python string) {
	folder := t.TempDir()
	testkit.Run(t, exec.Command(testkit.Program(t, "python3"), "-m", "venv", "--without-pip", folder))
	return filepath.Join(folder, "bin", "python")
}

func TestTheWheelOfACloneBuildsAndGradesWithNoGo(t *testing.T) {
	t.Parallel()
	python, wheels := emptyEnvironment(t), t.TempDir()
	testkit.Run(t, pip(t, python, "wheel", "--no-index", "--wheel-dir", wheels, testkit.Path()))
	testkit.Run(t, pip(t, python, "install", "--no-index", "--find-links", wheels, "--pre", "agentpack"))

	w := testkit.NewWorkspace(t, nil).CopyExamples("envs")
	run := func(program string, args ...string) string {
		cmd := exec.Command(filepath.Join(filepath.Dir(python), program), args...)
		cmd.Dir, cmd.Env = w.Dir, []string{"HOME=" + t.TempDir(), "PATH=" + t.TempDir()}
		return testkit.Run(t, cmd).Stdout
	}
	run("agentpack", "build", "//envs:mousepad")
	assert.Equal(t, "0.0 1.0 True\n", run("python", "-c", `import agentpack, importlib.resources
with agentpack.Grader("agentpack-bin/envs/mousepad") as grader:
    rewards = [grader.grade("mousepad/add-milk", "envs/mousepad/" + home).reward for home in ("home", "add-milk")]
print(*rewards, importlib.resources.files("agentpack").joinpath("py.typed").is_file())`))
	assert.Contains(t, run("python", "agentpack-bin/envs/mousepad/artifacts/add-milk-check/verify.py", "--home", "envs/mousepad/add-milk"), "score 1")

	installed := testkit.ReadFile(t, w.Path("agentpack-bin/envs/mousepad.digest"))
	require.NoError(t, os.RemoveAll(w.Path("agentpack-bin")))
	testkit.Run(t, w.Agentpack("build", "//envs:mousepad"))
	assert.Equal(t, testkit.ReadFile(t, w.Path("agentpack-bin/envs/mousepad.digest")), installed)
}

func TestPipChoosesEachPlatformsWheelOfARelease(t *testing.T) {
	t.Parallel()
	python, scratch := emptyEnvironment(t), t.TempDir()
	platforms := map[string]string{
		"linux_amd64": "manylinux2014_x86_64", "linux_arm64": "musllinux_1_1_aarch64", "darwin_amd64": "macosx_13_0_x86_64",
		"darwin_arm64": "macosx_14_0_arm64", "windows_amd64": "win_amd64", "windows_arm64": "win_arm64",
	}
	for platform := range platforms {
		testkit.WriteFiles(t, scratch, map[string]string{"engine": platform})
		testkit.Run(t, exec.Command(python, "-B", testkit.Path("python", "wheels.py"), "1.2.3-rc.1", platform, filepath.Join(scratch, "engine"), scratch))
	}
	for platform, tag := range platforms {
		if !testkit.IsLongRun() && !strings.HasSuffix(platform, "_arm64") {
			continue
		}
		target := t.TempDir()
		testkit.Run(t, pip(t, python, "install", "--no-index", "--no-compile", "--find-links", scratch, "--only-binary=:all:", "--platform", tag, "--target", target, "agentpack==1.2.3rc1"))
		find := exec.Command(python, "-c", "import agentpack; print(agentpack.engine_path().read_text(), end='')")
		find.Env = []string{"PYTHONPATH=" + target}
		assert.Equal(t, platform, testkit.Run(t, find).Stdout)
	}
}
