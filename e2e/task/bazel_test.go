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

desktop_task(
    name = "plain",
    cases = glob(["cases/**"]),
    cases_strip_prefix = "cases",
    dconf = {"/org/example/editor/name": "'déjà <&>'"},
    folders = ["Documents/Été"],
    prompt = "Use the editor.",
    solution = glob(["solved/**"]),
    strip_prefix = "solved",
)

desktop_task(
    name = "large",
    prompt = "Use the editor.",
    solution = glob(["longer/**"]),
    strip_prefix = "longer",
)

desktop_task(
    name = "loosened",
    checks = [
        check.matches_solution(
            free = [
                free.numbers(1e-7),
                free.numbers(0.005, address = "/n"),
                free.value("/x", between = [-0.0, 1e6]),
                free.value("/keep", one_of = ["é", "日本 😀", 2.0, 0.1]),
                free.value("/note", matches = "<voilà & .*>"),
                free.order("/n", file = "Documents/*.json"),
                free.at("/clé"),
                free.files("Documents/Téléchargés/**"),
            ],
            require = ["line_ends"],
        ),
        check.python(":judge.py", id = "ça"),
    ],
    prompt = "Use the editor.",
    solution = glob(["solved/**"]),
    strip_prefix = "solved",
)
`

func TestBazelAndAgentpackBuildGiveTheSameTasks(t *testing.T) {
	t.Parallel()
	build := strings.Replace(environment, `":change"`, `":change", ":from_file", ":plain", ":loosened", ":large"`, 1) + awkwardTasks
	files := map[string]string{
		"BUILD.bazel":                             strings.ReplaceAll(build, "\n", "\r\n"),
		"home/Documents/f.json":                   `{"keep": "é"}`,
		"home/Documents/old.txt":                  "old",
		"solved/Documents/f.json":                 `{"keep": "é", "note": "<voilà & \"日本\" 😀\\n\t\u0001>", "n": [1000000, 0.1, 2, 0, null], "x": 1}`,
		"judge.py":                                "def check(home):\r\n    return True, 'voilà'\r\n",
		"cases/wrong-é/Documents/old.txt.deleted": "", "cases/wrong-é/Documents/Été.folder": "",
		"task.json": "\ufeff" + `{"name": "tidy", "prompt": "Delete «old» in the editor.", "checks": [{"kind": "file_absent", "file": "Documents/old.txt"}]}`,
	}
	// The verifier holds a parsed form of so large a document, marked with the digest of the grader that the driver ran.
	files["home/Documents/large.txt"] = strings.Repeat("a line\n", 6000)
	files["longer/Documents/large.txt"] = files["home/Documents/large.txt"] + "the end\n"
	w := testkit.NewWorkspace(t, files)
	ours := testkit.Run(t, w.Agentpack("build", "//:editor"))
	assert.Contains(t, ours.Stderr, "[checks-leave-open]")
	var steps []struct{ Prompt string }
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("agentpack-bin/editor/tasks/change.json"))), &steps))
	assert.Equal(t, "In the editor, write \"voilà\" & 'ça' <b>\\n 日本 😀\non two lines: déjà", steps[4].Prompt)

	for _, flavor := range []string{"9", "7"} {
		t.Run(flavor, func(t *testing.T) {
			other := testkit.NewWorkspace(t, files)
			theirs := testkit.Run(t, other.StartBazel(flavor).Command("build", "//:editor", "--output_groups=+digest,+report"))
			assert.Contains(t, theirs.Stderr, "[checks-leave-open]")
			for _, file := range []string{"editor/artifacts/loosened-check/verify.py", "editor.report.json", "editor.digest"} {
				assert.Equal(t, testkit.ReadFile(t, w.Path("agentpack-bin", file)), testkit.ReadFile(t, other.Path("bazel-bin", file)), file)
			}
		})
	}
}
