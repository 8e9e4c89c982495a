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

// doorsBuild has one piece of work, to add milk and delete a file, with a task for each kind of check.
const doorsBuild = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "harbor_dataset")
desktop_app(name = "app", package = "list", command = ["list"], window_class = "List", home = glob(["home/**"]), strip_prefix = "home", paths = ["Documents"])
[desktop_task(name = name, prompt = "In list, add milk.", solution = glob(["solved/**"]), strip_prefix = "solved", deletes = ["Documents/old/tea.txt"], volatile = volatile, checks = checks)
 for name, volatile, checks in [
    ("whole", [], []),
    ("listed", ["**"], [check.line_count("Documents/list.txt", exact = "milk", equals = 1), check.file_absent("Documents/old/tea.txt")]),
    ("python", ["**"], [check.python("judge.py")]),
 ]]
desktop_env(name = "env", capture = ":app", env_name = "list", tasks = [":whole", ":listed", ":python"])
desktop_env(name = "other", capture = ":app", env_name = "other", tasks = [":whole"])
harbor_dataset(name = "dataset", envs = [":env", ":other"])
harbor_dataset(name = "prebuilt", envs = [":env"], images = "registry.example.com/team")
`

func buildDoors(t *testing.T, labels ...string) *testkit.Workspace {
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD": doorsBuild, "home/Documents/list.txt": "eggs\n", "home/Documents/old/tea.txt": "tea\n", "home/Documents/old/kept.bin": "\x00",
		"solved/Documents/list.txt": "eggs\nmilk\n", "right/Documents/list.txt": "eggs\r\nmilk\r\n", "right/Documents/old/kept.bin": "\x00",
		"judge.py": "def check(home):\n    gone = not list(home.rglob('tea.txt'))\n    return gone and 'milk' in (home / 'Documents/list.txt').read_text(), 'the list'\n",
	})
	testkit.Run(t, w.Agentpack(append([]string{"build"}, labels...)...))
	return w
}

func TestWhateverIsInAHomeGetsARewardThroughEveryDoor(t *testing.T) {
	t.Parallel()
	if os.Getuid() == 0 {
		// Root reads any file. The user of this namespace owns root's files, and has none of root's powers.
		testkit.Run(t, exec.Command(testkit.Program(t, "unshare"), "--map-user=1000", "--map-group=1000", os.Args[0], "-test.run=^"+t.Name()+"$"))
		return
	}
	w := buildDoors(t, "//:env", "//:dataset")
	sparse := func(name string) func(*os.Root) error {
		return func(home *os.Root) error { return os.Truncate(filepath.Join(home.Name(), name), 1<<40) }
	}
	hide := func(folder string) func(*os.Root) error {
		return func(home *os.Root) error {
			require.NoError(t, home.WriteFile("Documents/old/tea.txt", nil, 0o600))
			return home.MkdirAll(folder, 0o700)
		}
	}
	// Each oddity is done to a right home. The scores are those of the tasks whole, listed and python.
	oddities := map[string]struct {
		make   func(home *os.Root) error
		scores [3]int
	}{
		"right":               {func(*os.Root) error { return nil }, [3]int{1, 1, 1}},
		"nested":              {func(home *os.Root) error { return home.MkdirAll("Documents"+strings.Repeat("/a", 1500), 0o700) }, [3]int{0, 1, 0}},
		"beside a long path":  {hide("Documents/old" + strings.Repeat("/"+strings.Repeat("a", 249), 20)), [3]int{0, 0, 0}},
		"a sparse document":   {sparse("Documents/list.txt"), [3]int{0, 0, 0}},
		"a sparse other file": {sparse("Documents/old/kept.bin"), [3]int{0, 1, 0}},
		"a link loop":         {func(home *os.Root) error { return home.Symlink("loop", "Documents/loop") }, [3]int{0, 1, 1}},
		"not UTF-8":           {func(home *os.Root) error { return home.WriteFile("Documents/caf\xe9", nil, 0o600) }, [3]int{0, 1, 1}},
		"emptied":             {func(home *os.Root) error { return home.RemoveAll("Documents") }, [3]int{0, 0, 0}},
		"in a closed folder": {func(home *os.Root) error {
			t.Cleanup(func() { _ = os.Chmod(filepath.Join(home.Name(), "Documents/old"), 0o700) })
			require.NoError(t, hide("Documents/old")(home))
			return home.Chmod("Documents/old", 0)
		}, [3]int{0, 0, 0}},
	}
	var homes []string
	for name, oddity := range oddities {
		homes = append(homes, w.Path("homes", name))
		require.NoError(t, os.CopyFS(w.Path("homes", name), os.DirFS(w.Path("right"))))
		home, err := os.OpenRoot(w.Path("homes", name))
		require.NoError(t, err)
		require.NoError(t, oddity.make(home))
		require.NoError(t, home.Close())
	}
	for i, task := range []string{"whole", "listed", "python"} {
		for home, doors := range testkit.GradeThroughEveryDoor(t, w.Path("agentpack-bin/env"), w.Path("agentpack-bin/dataset"), task, homes...) {
			for door, grade := range doors {
				assert.Equal(t, oddities[filepath.Base(home)].scores[i], grade.Score, "%s, %s, %s: %.300v", task, filepath.Base(home), door, grade.Checks)
			}
		}
	}
}

func TestGradeTakesADatasetAndAnArchive(t *testing.T) {
	t.Parallel()
	w := buildDoors(t, "//...")
	grade := func(artifact string, args ...string) testkit.Result {
		return testkit.Try(t, w.Agentpack(append([]string{"task", "grade", "agentpack-bin/" + artifact}, args...)...))
	}
	archive := testkit.Collect(t, w.Path("agentpack-bin/env"), w.Path("right"))
	for _, name := range []string{"list/whole", "other--whole", "python"} {
		assert.Contains(t, grade("dataset", "--task", name, "--home", "right").Stdout, " scores 1")
		assert.Contains(t, grade("dataset", "--task", name, "--home", archive).Stdout, " scores 1")
		assert.Contains(t, grade("dataset", "--task", name, "--home", "home").Stdout, " scores 0")
	}
	assert.Contains(t, grade("dataset/list--listed", "--home", archive).Stdout, "listed scores 1")

	w.Write(map[string]string{"cases/right-crlf/Documents/list.txt": "eggs\r\nmilk\r\n", "cases/wrong-kept/Documents/list.txt": "eggs\nmilk\n"})
	for _, artifact := range []string{"dataset", "prebuilt"} {
		cases := grade(artifact, "--task", "list/whole", "--cases", "cases")
		assert.Contains(t, cases.Stdout, "0 of 2 cases misjudged", cases.Stderr)
	}

	for says, refused := range map[string]testkit.Result{
		`has the tasks "list/whole", "other/whole"; name one`: grade("dataset", "--task", "whole", "--home", "right"),
		`has no graded task "milk"`:                           grade("dataset", "--task", "milk", "--home", "right"),
		"is not a bundle or a dataset":                        grade("", "--home", "right"),
		`right/Documents is not a home: it has "list.txt"`:    grade("env", "--task", "whole", "--home", "right/Documents"),
		"nowhere is not a folder":                             grade("env", "--task", "whole", "--home", "nowhere"),
		"is not the home.tar of a Harbor trial":               grade("env", "--task", "whole", "--home", "judge.py"),
	} {
		assert.Contains(t, refused.Stderr, says)
		assert.Empty(t, refused.Stdout)
	}
}

func TestThePythonGrader(t *testing.T) {
	t.Parallel()
	w := buildDoors(t, "//:dataset")
	cmd := testkit.WithPackage(t, "-W", "error", testkit.Path("e2e", "task", "testdata", "grader_test.py"))
	cmd.Dir = w.Dir
	assert.Regexp(t, `Ran [1-9]\d* tests`, testkit.Run(t, cmd).Stderr)
}

func TestASolutionTooLargeForAPythonCheckFailsTheBuild(t *testing.T) {
	t.Parallel()
	w := buildDoors(t, "//:other")
	w.Write(map[string]string{"solved/Documents/film.bin": ""})
	require.NoError(t, os.Truncate(w.Path("solved/Documents/film.bin"), 257<<20))
	w.Write(map[string]string{"BUILD": strings.Replace(doorsBuild, `":whole", ":listed", `, "", 1)})
	assert.Regexp(t, `//:python: .*film.bin.* limit of 256 MiB`, testkit.Try(t, w.Agentpack("build", "//:env")).Stderr)
}
