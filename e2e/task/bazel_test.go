package task_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// awkwardTasks has text and numbers on which the two Starlark interpreters differ.
const awkwardTasks = `desktop_task(
    name = "change",
    checks = [
        check.value_equals("Documents/f.json", id = "voilà", pointer = "/note", value = "<voilà & \"日本\" 😀\\n\t\001>"),
        check.value_equals("Documents/f.json", pointer = "/n", value = [1e6, 0.1, 2.0, -0.0, None]),
        check.value_equals("Documents/f.json", pointer = "/x", value = 1, tolerance = 1e-7),
    ],
    prompt = """ In the editor, write "voilà" & 'ça' <b>\\n 日本 😀
on two lines: déjà""",
    solution = glob(["solved/**"]),
    strip_prefix = "solved",
)

desktop_task(
    name = "from_file",
    src = "task.json",
    deletes = ["Documents/old.txt"],
    near_files = {"task.json": "other/Documents/old.txt"},
    strict = True,
)
`

func TestBazelAndAgentpackBuildGiveTheSameTasks(t *testing.T) {
	t.Parallel()
	build := strings.Replace(environment, `":change"`, `":change", ":from_file"`, 1) + awkwardTasks
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD.bazel":             strings.ReplaceAll(build, "\n", "\r\n"),
		"home/Documents/f.json":   `{"keep": "é"}`,
		"home/Documents/old.txt":  "old",
		"solved/Documents/f.json": `{"keep": "é", "note": "<voilà & \"日本\" 😀\\n\t\u0001>", "n": [1000000, 0.1, 2, 0, null], "x": 1}`,
		"task.json":               "\ufeff" + `{"name": "tidy", "prompt": "Delete «old» in the editor.", "checks": [{"kind": "file_absent", "file": "Documents/old.txt"}]}`,
	})
	ours := testkit.Run(t, w.Agentpack("build", "//:editor"))
	theirs := testkit.Run(t, w.StartBazel("9").Command("build", "//:editor", "--output_groups=+digest,+report"))

	for _, file := range []string{"editor.digest", "editor.report.json", "editor/tasks/change.json", "editor/artifacts/change-check/verify.py"} {
		assert.Equal(t, testkit.ReadFile(t, w.Path("agentpack-bin", file)), testkit.ReadFile(t, w.Path("bazel-bin", file)), file)
	}
	var steps []struct{ Prompt string }
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("bazel-bin/editor/tasks/change.json"))), &steps))
	assert.Equal(t, "In the editor, write \"voilà\" & 'ça' <b>\\n 日本 😀\non two lines: déjà", steps[4].Prompt)
	for _, output := range []string{ours.Stderr, theirs.Stderr} {
		assert.Contains(t, output, "[checks-leave-open]")
	}
}
