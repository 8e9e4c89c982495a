package task_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestADraftOfACaptureExportsAsAStrictTask(t *testing.T) {
	t.Parallel()
	capture, scratch := testkit.Path("engine", "internal", "desktop", "capture", "testdata", "mousepad-capture"), t.TempDir()
	drafted := testkit.Run(t, testkit.Agentpack(t, "task", "draft", capture, "--format", "json"))
	assert.Contains(t, drafted.Stderr, "water the plants")
	assert.NotContains(t, drafted.Stderr, "adas-laptop")
	draft := drafted.Stdout
	testkit.WriteFiles(t, scratch, map[string]string{"task.json": strings.Replace(draft, "REPLACE:", "In Mousepad:", 1)})
	bundle := filepath.Join(scratch, "bundle")
	testkit.Run(t, testkit.Agentpack(t, "capture", "export", capture, bundle, "--task", filepath.Join(scratch, "task.json"), "--strict"))

	seed := testkit.Try(t, testkit.Agentpack(t, "task", "grade", bundle, "--home", filepath.Join(bundle, "envs", "mousepad", "seed")))
	assert.Equal(t, 1, seed.Status)
	assert.Contains(t, seed.Stdout, "change scores 0: 0 of 1 checks pass")

	nothing := testkit.Try(t, testkit.Agentpack(t, "task", "draft", scratch, "--solution", scratch))
	assert.Equal(t, testkit.Result{Status: 1, Stderr: nothing.Stderr}, nothing)
	assert.Contains(t, nothing.Stderr, "does not differ from the seed in meaning")
}

func TestADraftNamesTheLinksAndModesOfASolutionAndBuilds(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"home/Documents/old/a.txt": "a", "done/Documents/run.sh": "date\n"})
	require.NoError(t, os.Chmod(w.Path("done/Documents/run.sh"), 0o755))
	require.NoError(t, os.Symlink("run.sh", w.Path("done/Documents/again")))
	require.NoError(t, os.Symlink("../../home/Documents/old", w.Path("done/Documents/folder")))
	draft := testkit.Run(t, w.Agentpack("task", "draft", "home", "--solution", "done")).Stdout
	assert.Contains(t, draft, `"Documents/again": "run.sh"`)
	assert.Contains(t, draft, `modes = {"Documents/run.sh": "0755"}`)
	w.Write(map[string]string{"BUILD": `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task")
desktop_app(name = "app", command = ["mousepad"], home = glob(["home/**"]), package = "mousepad", paths = ["Documents"], strip_prefix = "home", window_class = "Mousepad")
desktop_env(name = "env", capture = ":app", tasks = [":change"])
` + strings.Replace(draft, "REPLACE:", "In Mousepad:", 1)})
	testkit.Run(t, w.Agentpack("build", "//:env"))
}

func TestGrade(t *testing.T) {
	t.Parallel()
	bundle, home := buildMousepad(t), t.TempDir()
	grade := func(args ...string) testkit.Result {
		return testkit.Try(t, testkit.Agentpack(t, append([]string{"task", "grade"}, args...)...))
	}
	testkit.WriteFiles(t, home, map[string]string{"Documents/todo.txt": "\ufeffeggs\r\nbread\r\nmilk\r\n"})
	assert.Equal(t, 0, grade(bundle, "--task", "add-milk", "--home", home).Status)

	other := grade(bundle, "--task", "swap-bread", "--home", home, "--json")
	assert.Equal(t, 1, other.Status)
	var got struct {
		Score  int
		Checks []map[string]any
	}
	require.NoError(t, json.Unmarshal([]byte(other.Stdout), &got))
	assert.Zero(t, got.Score)
	require.Len(t, got.Checks, 1)
	assert.Equal(t, "fail", got.Checks[0]["verdict"])
	assert.Regexp(t, `Documents/todo.txt, line 2: expected "crème fraîche".*"bread"`, got.Checks[0]["saw"])

	todo := filepath.Join(home, "Documents", "todo.txt")
	require.NoError(t, os.Rename(todo, todo+".real"))
	require.NoError(t, os.Symlink(todo+".real", todo))
	assert.Contains(t, grade(bundle, "--task", "add-milk", "--home", home).Stdout, "saw a link", "the computer reads no links")

	linked := t.TempDir()
	testkit.WriteFiles(t, linked, map[string]string{"elsewhere/todo.txt": "eggs\nbread\nmilk\n"})
	require.NoError(t, os.Symlink("elsewhere", filepath.Join(linked, "Documents")))
	assert.Contains(t, grade(bundle, "--task", "add-milk", "--home", linked).Stdout, "saw nothing", "nor does it enter one")

	assert.Contains(t, grade(bundle, "--home", home).Stderr, `has the tasks "mousepad/add-milk", "mousepad/swap-bread"; name one`)
	assert.Contains(t, grade(bundle, "--task", "smoke", "--home", home).Stderr, `has no graded task "smoke"`)
	assert.Contains(t, grade(home, "--home", home).Stderr, "is not a bundle")
	assert.Contains(t, grade(bundle, "--task", "add-milk", "--home", todo).Stderr, "is not the home.tar")
	assert.Equal(t, 2, grade(bundle).Status)
}

func TestTheRuleRefusesAttributesThatContradictEachOther(t *testing.T) {
	t.Parallel()
	const present = `checks = [check.file_present("Documents/g")], prompt = "p"`
	w := testkit.NewWorkspace(t, map[string]string{"home/Documents/f": "a", "task.json": "{\n\"name\": }"})
	for attributes, message := range map[string]string{
		`strict = True`:                 "a task needs a `prompt`",
		`prompt = "p"`:                  "//:change: the task change has no end state to grade by; give the changed files as `solution`",
		`src = "task.json", ` + present: "`src` holds the name, the prompt and the checks",
		`src = "task.json"`:             "//:change: task.json: line 2: invalid JSON",
		`end_checkpoint = "a", deletes = ["a"], ` + present: "the end state is a checkpoint or files",
		`task_name = "Add_Milk", ` + present:                `//:change: the name "Add_Milk" must be lower-case`,
		`checks = ["milk"], prompt = "p"`:                   "make it with one of the `check.*` functions",
	} {
		w.Write(map[string]string{"BUILD.bazel": environment + `desktop_task(name = "change", ` + attributes + ")"})
		refusal := testkit.Try(t, w.Agentpack("build", "//:editor"))
		assert.Equal(t, 1, refusal.Status)
		assert.Contains(t, refusal.Stderr, message)
	}
}
