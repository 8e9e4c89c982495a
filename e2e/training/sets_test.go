package training_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const set = application + `
desktop_task_set(name = "chores", srcs = glob(["chores/**"]), strip_prefix = "chores")
desktop_env(name = "office", capture = ":app", tasks = [":chores"], allow = ["not-for-agentenv"])
harbor_dataset(name = "dataset", envs = [":office"])
harbor_dataset(name = "prebuilt", envs = [":office"], images = "registry.example.com/team")
`

func setWorkspace(t *testing.T) *testkit.Workspace {
	return testkit.NewWorkspace(t, map[string]string{
		"BUILD": set, "seed/Documents/list.txt": "eggs\n", "seed/Documents/Old/x.txt": "x\n",
		"chores/sign/prompt.md":                          "\ufeffIn office, sign it, voilà.\r\n",
		"chores/sign/home/Documents/letter.txt":          "Hello\n",
		"chores/sign/home/Documents/Old.deleted":         "",
		"chores/sign/solution/Documents/letter.txt":      "Hello\nAda\n",
		"chores/sign/cases/wrong-a/Documents/letter.txt": "Ada\n",
		"chores/sign/task.json":                          `{"command": ["office", "~/Documents/letter.txt"], "agent_timeout": 77, "metadata": {"level": 3}}`,
		"chores/tidy/prompt.md":                          "In office, delete the list.",
		"chores/tidy/task.json":                          `{"deletes": ["Documents/list.txt"]}`,
		"chores/add/prompt.md":                           "In office, add {item}.",
		"chores/add/solution/Documents/list.txt":         "eggs\nmilk\n",
		"chores/add/task.json":                           `{"parameters": {"item": "milk"}}`,
		"chores/add/variants.csv":                        "item\ncrème\ntea\n",
	})
}

func TestEveryDoorKnowsATasksOwnStart(t *testing.T) {
	t.Parallel()
	w := setWorkspace(t)
	testkit.Run(t, w.Agentpack("build", "//..."))
	assert.Equal(t, `tasks = ["add-1", "add-2", "tidy"]`+"\n", testkit.ReadFile(t, w.Path("agentpack-bin/office/evals/office.toml")))
	assert.Regexp(t, `(?s)"level" = "3".*timeout_sec = 77`, testkit.ReadFile(t, w.Path("agentpack-bin/dataset/office--sign/task.toml")))
	w.Write(map[string]string{
		"cases/right-signed/Documents/letter.txt": "Hello\nAda",
		"cases/wrong-both/Documents/letter.txt":   "Hello\nAda", "cases/wrong-both/Documents/Old/x.txt": "x\n",
		"cases/wrong-lost/Documents/letter.txt.deleted": "",
	})
	for _, artifact := range []string{"office", "dataset", "prebuilt"} {
		graded := testkit.Run(t, w.Agentpack("task", "grade", "agentpack-bin/"+artifact, "--task", "sign", "--cases", "cases"))
		assert.Contains(t, graded.Stdout, "0 of 3 cases misjudged", artifact)
	}
}

func TestASetReportsEveryFaultyTask(t *testing.T) {
	t.Parallel()
	w := setWorkspace(t)
	w.Write(map[string]string{
		"chores/Bad_Name/prompt.md":               "x",
		"chores/silent/solution/Documents/a.txt":  "a",
		"chores/same/prompt.md":                   "x",
		"chores/same/solution/Documents/list.txt": "eggs\n",
		"chores/typo/prompt.md":                   "x",
		"chores/typo/solutions/Documents/a.txt":   "a",
		"chores/tidy/task.json":                   `{"delete": []}`,
		"chores/sign/Home/Documents/a.txt":        "a",
	})
	failed := testkit.Try(t, w.Agentpack("build", "//:office"))
	assert.NotZero(t, failed.Status)
	for _, want := range []string{
		"Bad_Name: .*rename the folder", "silent: it has no prompt.md", "same: .*does not differ", "typo: it has no file in solution/",
		`tidy: chores/tidy/task.json: unknown field "delete"`, `No task reads "chores/sign/Home/Documents/a.txt".*\[stray-in-task-set\]`,
	} {
		assert.Regexp(t, "//:chores: "+want, failed.Stderr)
	}
}

func TestSecretsInAStartOrARowAreRefused(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("a1B2c3D4e5F6", 3)
	for file, content := range map[string]string{"chores/sign/home/Documents/env.txt": token, "chores/add/variants.csv": "item\ntea\n" + token} {
		w := setWorkspace(t)
		w.Write(map[string]string{file: content})
		failed := testkit.Try(t, w.Agentpack("build", "//:dataset"))
		assert.NotZero(t, failed.Status, file)
		assert.Contains(t, failed.Stderr, "[task-secret]", file)
	}
}

const generator = `
def _impl(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(inputs = ctx.files.srcs, outputs = [out], command = 'cp -RL chores/. "$1"', arguments = [out.path], use_default_shell_env = True)
    return [DefaultInfo(files = depset([out]))]

generate = rule(_impl, attrs = {"srcs": attr.label_list(allow_files = True)})
`

func TestAGeneratedSetUnderBazelHasTheSameDigest(t *testing.T) {
	t.Parallel()
	w := setWorkspace(t)
	digests := testkit.RunBuild(t, w.Agentpack("build", "//:office", "//:prebuilt")).Digests()
	require.Len(t, digests, 2)
	w.Write(map[string]string{"generate.bzl": generator, "BUILD": `load(":generate.bzl", "generate")` + "\n" +
		strings.Replace(set, `srcs = glob(["chores/**"]), strip_prefix = "chores"`, `srcs = [":made"], strip_prefix = "made"`, 1) +
		`generate(name = "made", srcs = glob(["chores/**"]))`})
	testkit.Run(t, w.StartBazel("9").Command("build", "//:office", "//:prebuilt"))
	for _, name := range []string{"office", "prebuilt"} {
		assert.Equal(t, digests["//:"+name], strings.TrimSpace(testkit.ReadFile(t, w.Path("bazel-bin", name+".digest"))), name)
	}
}

func TestAPlainTaskHasNoStartOfItsOwn(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil).CopyExamples("envs")
	testkit.Run(t, w.Agentpack("build", "--fail-on-warning", "//envs:mousepad", "//envs:dataset"))
	assert.FileExists(t, w.Path("agentpack-bin/envs/mousepad/tasks/add-milk.json"))
	assert.NoFileExists(t, w.Path("agentpack-bin/envs/dataset/mousepad--add-milk/environment/agentpack-start.tar"))
}

func TestASplitWithNoTaskIsNamed(t *testing.T) {
	t.Parallel()
	w := setWorkspace(t)
	w.Write(map[string]string{"BUILD": set + `harbor_dataset(name = "uneven", envs = [":office"], splits = {"train": 1000000, "test": 1})`})
	assert.Regexp(t, `No task falls into the split "test".*\[split-without-tasks\]`, testkit.Try(t, w.Agentpack("build", "//:uneven")).Stderr)
}
