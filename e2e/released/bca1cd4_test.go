package released_test

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// unpackSecondRelease is unpackRelease for bca1cd4.
func unpackSecondRelease(t *testing.T) *testkit.Workspace {
	t.Helper()
	file, err := os.Open("testdata/bca1cd4.tar.xz")
	require.NoError(t, err)
	defer file.Close()
	unpacked, err := xz.NewReader(bufio.NewReader(file))
	require.NoError(t, err)
	files := map[string]string{}
	for members := tar.NewReader(unpacked); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return testkit.NewWorkspace(t, files)
		}
		require.NoError(t, err)
		if header.Typeflag == tar.TypeReg {
			content, err := io.ReadAll(members)
			require.NoError(t, err)
			files[header.Name] = string(content)
		}
	}
}

// requireCases grades the cases that the applications saved, whose names say what they scored in that release.
func requireCases(t *testing.T, w *testkit.Workspace, outputs string, onlyOneTaskEach bool) {
	apps, err := os.ReadDir(w.Path("examples/apps"))
	require.NoError(t, err)
	require.Len(t, apps, 10)
	for _, app := range apps {
		tasks, _ := filepath.Glob(w.Path("examples/apps", app.Name(), "cases/*"))
		require.NotEmpty(t, tasks)
		if onlyOneTaskEach {
			tasks = tasks[:1]
		}
		for _, cases := range tasks {
			graded := testkit.Try(t, w.Agentpack("task", "grade", filepath.Join(outputs, "apps", app.Name(), app.Name()), "--task", filepath.Base(cases), "--cases", cases))
			assert.Regexp(t, `\n0 of \d+ cases misjudged`, graded.Stdout, graded.Stderr)
		}
	}
}

func TestTheExamplesOfTheSecondReleaseStillBuildUnedited(t *testing.T) {
	t.Parallel()
	w := unpackSecondRelease(t)
	var lock struct{ Digests map[string]string }
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("agentpack.lock"))), &lock))
	require.Len(t, lock.Digests, 22)
	built := testkit.RunBuild(t, w.Agentpack("-C", "examples", "build", "//...")).Digests()
	for label := range lock.Digests {
		assert.Contains(t, built, label)
	}
	requireCases(t, w, "examples/agentpack-bin", false)
}

func TestOutputsOfTheSecondReleaseStillGrade(t *testing.T) {
	t.Parallel()
	w := unpackSecondRelease(t)
	requireCases(t, w, "outputs", !testkit.IsLongRun())
	testkit.Run(t, w.Agentpack("digest", "outputs/envs/dataset", "--check", "agentpack.lock", "--label", "//envs:dataset"))

	// That release's trials collected a plain tar.
	const seed, solved = "examples/envs/mousepad/home", "examples/envs/mousepad/add-milk"
	testkit.Run(t, exec.Command("tar", "-cf", w.Path("home.tar"), "-C", w.Path(solved), "Documents"))
	inPython := testkit.WithPackage(t, "-c", `import agentpack, sys
for artifact in "outputs/envs/dataset", "outputs/envs/mousepad":
    with agentpack.Grader(artifact) as grader:
        grades = [grader.grade("mousepad/add-milk", home) for home in sys.argv[1:]]
        print(*[grade.reward for grade in grades], grades[0].grader)`, seed, solved, "home.tar")
	inPython.Dir = w.Dir
	script := testkit.Run(t, exec.Command("sha256sum", w.Path("outputs/envs/mousepad/artifacts/add-milk-check/verify.py"))).Stdout
	assert.Equal(t, strings.Repeat("0.0 1.0 1.0 sha256:"+script[:64]+"\n", 2), testkit.Run(t, inPython).Stdout)

	require.NoError(t, os.CopyFS(w.Path("cases/right-same"), os.DirFS(w.Path(solved))))
	testkit.Run(t, w.Agentpack("task", "grade", "outputs/envs/dataset", "--task", "add-milk", "--cases", "cases"))

	withPython := testkit.Try(t, w.Agentpack("task", "grade", "outputs/apps/geany/geany", "--task", "give-up-sooner", "--home", "examples/apps/geany/home"))
	assert.Regexp(t, `(?m)^fail .*gives_up_in_time.py`, withPython.Stdout, withPython.Stderr)
}
