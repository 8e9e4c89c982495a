package task_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// solvedTask is a BUILD file whose task has the solution in solved/, the cases in cases/, and these attributes.
func solvedTask(attributes string) string {
	return environment + `desktop_task(name = "change", prompt = "Use the editor.", solution = glob(["solved/**"], allow_empty = True), strip_prefix = "solved",
    cases = glob(["cases/**"], allow_empty = True), cases_strip_prefix = "cases", ` + attributes + ")\n"
}

func buildEditor(t *testing.T, w *testkit.Workspace, attributes string) testkit.Result {
	w.Write(map[string]string{"BUILD.bazel": solvedTask(attributes)})
	return testkit.Try(t, w.Agentpack("build", "//:editor"))
}

// verifyAlone runs the shipped script on a folder of the workspace.
func verifyAlone(t *testing.T, w *testkit.Workspace, home string) testkit.Result {
	return testkit.Try(t, testkit.WithPackage(t, "-I", w.Path("agentpack-bin/editor/artifacts/change-check/verify.py"), "--home", w.Path(home)))
}

// assertScore asks both `task grade` and the shipped script.
func assertScore(t *testing.T, w *testkit.Workspace, home map[string]string, score int) {
	t.Helper()
	require.NoError(t, os.RemoveAll(w.Path("graded")))
	testkit.WriteFiles(t, w.Path("graded"), home)
	assert.Contains(t, testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/editor", "--home", "graded")).Stdout, fmt.Sprint("change scores ", score), home)
	alone := verifyAlone(t, w, "graded")
	assert.Contains(t, alone.Stdout, fmt.Sprint("\nscore ", score), "%v: %s", home, alone.Stderr)
	assert.Equal(t, 1-score, alone.Status)
}

var printedFreedom = regexp.MustCompile(`(?m)^ +free\..*,$`)

// pasted is `checks` with the freedoms that a message printed.
func pasted(t *testing.T, message string) string {
	freedoms := printedFreedom.FindAllString(message, -1)
	require.NotEmpty(t, freedoms, message)
	return "checks = [check.matches_solution(free = [\n" + strings.Join(freedoms, "\n") + "\n])]"
}

func TestNoFreedomIsOfferedForAKeyWithAStar(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"home/Documents/f.json": `{"k": 0, "bc": 1}`, "solved/Documents/f.json": `{"k": 1, "bc": 1}`,
		"cases/right-too/Documents/f.json": `{"k": 1, "bc": 1, "b*": 3}`})
	refusal := buildEditor(t, w, "")
	assert.Contains(t, refusal.Stderr, "is right, and scores 0")
	assert.NotContains(t, refusal.Stderr, "free.at(")
}

func TestARightCaseThatFailsPrintsAFreedomThatWorks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, seed, solved, right, wrong, offered string }{
		"rounding":      {"f.csv", "n,mean\nAnn,\n", "n,mean\nAnn,3.333\n", "n,mean\nAnn,3.33\n", "n,mean\nAnn,3.4\n", "free.numbers("},
		"rows":          {"f.csv", "n,s\nAnn,1\n", "n,s\nAnn,1\nBo,2\n", "n,s\nBo,2\nAnn,1\n", "n,s\nBo,1\nAnn,2\n", "free.order("},
		"lines":         {"f.txt", "eggs\n", "eggs\nmilk\n", "milk\neggs\n", "milk\n", "free.order("},
		"members":       {"f.json", `{"l": [1], "k": 0}`, `{"l": [1, 2], "k": 0}`, `{"l": [2, 1], "k": 0}`, `{"l": [2, 2], "k": 0}`, "free.order("},
		"awkward words": {"é [1].json", `{"k": 0}`, `{"k": 1}`, `{"k": 1, "say \"é\" \\ 😀": 2}`, `{"k": 1, "say": 2}`, "free.at("},
		"awkward key":   {"f.json", `{"k": 0, "a/bc": 1}`, `{"k": 1, "a/bc": 1}`, `{"k": 1, "a/bc": 1, "a/b~": 3}`, `{"k": 1, "a/bc": 3}`, "free.at("},
		"one more key":  {"f.ini", "[a]\nx=1\n", "[a]\nx=2\n", "[a]\nx=2\ny=1\n", "[a]\nx=3\ny=1\n", "free.at("},
	} {
		t.Run(name, func(t *testing.T) {
			file := "Documents/" + c.file
			w := testkit.NewWorkspace(t, map[string]string{"home/" + file: c.seed, "solved/" + file: c.solved, "cases/right-too/" + file: c.right})
			refusal := buildEditor(t, w, "")
			require.Equal(t, 1, refusal.Status)
			assert.Contains(t, refusal.Stderr, `//:change: the case "right-too" is right, and scores 0`)
			assert.Contains(t, refusal.Stderr, c.offered)

			mended := buildEditor(t, w, pasted(t, refusal.Stderr))
			require.Zero(t, mended.Status, mended.Stderr)
			assertScore(t, w, map[string]string{file: c.right}, 1)
			assertScore(t, w, map[string]string{file: c.wrong}, 0)
		})
	}
}

func TestTheTimeOfRecordingPrintsAFreedomThatWorks(t *testing.T) {
	t.Parallel()
	for file, c := range map[string]struct{ layout, recorded, later string }{
		"page.txt":  {"Content-Type: text/x-zim-wiki\nCreation-Date: %s\n\n====== %s ======\n", "2026-12-24T10:11:12+01:00", "2027-01-02T08:00:59+00:00"},
		"note.txt":  {"Created (by \"é\") %s.\n%s\n", "Thursday 24 December 2026", "Saturday 02 January 2027"},
		"todo.json": {`[{"added": %s, "title": "%s"}]`, "1798107072", "1798876859"},
		"todo.xml":  {`<l><t made="%s">%s</t></l>`, "2026-12-24 10:11", "2027-01-02 08:00"},
	} {
		t.Run(file, func(t *testing.T) {
			file = "Documents/" + file
			w := testkit.NewWorkspace(t, map[string]string{"home/Documents/a.txt": "a", "solved/" + file: fmt.Sprintf(c.layout, c.recorded, "Plans")})
			refused := buildEditor(t, w, "")
			require.Equal(t, 1, refused.Status)
			assert.Contains(t, refused.Stderr, "[solution-holds-time]")
			require.Zero(t, buildEditor(t, w, `allow = ["solution-holds-time"]`).Status)
			later := map[string]string{"Documents/a.txt": "a", file: fmt.Sprintf(c.layout, c.later, "Plans")}
			assertScore(t, w, later, 0)

			mended := buildEditor(t, w, pasted(t, refused.Stderr)+", fail_on_warning = True")
			require.Zero(t, mended.Status, mended.Stderr)
			assertScore(t, w, later, 1)
			later[file] = fmt.Sprintf(c.layout, c.later, "Other")
			assertScore(t, w, later, 0)
		})
	}
}

func TestAValueWithCRLFSurvivesIntoACheck(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"home/Documents/f.json": `{}`, "solved/Documents/f.json": `{"note": "a\r\nb"}`})
	built := buildEditor(t, w, `checks = [check.value_equals("Documents/f.json", pointer = "/note", value = "a\r\nb")]`)
	require.Zero(t, built.Status, built.Stderr)
	assertScore(t, w, map[string]string{"Documents/f.json": `{"note": "a\r\nb"}`}, 1)
	assertScore(t, w, map[string]string{"Documents/f.json": `{"note": "a\nb"}`}, 0)
}

func TestAPythonCheck(t *testing.T) {
	t.Parallel()
	const script = "\ufeff" + `"""Quotes of every kind stay text: ''' \\ é."""

def check(home):
    print("this is no verdict")
    word = (home / "Documents" / "word.txt").read_text(encoding="utf-8")
    if word == "bare":
        return True
    if word == "truthy":
        return "no", "a reason"
    return word == word[::-1], f"the word {word}"
`
	w := testkit.NewWorkspace(t, map[string]string{"home/Documents/word.txt": "seed", "checks/palindrome.py": strings.ReplaceAll(script, "\n", "\r\n")})
	built := buildEditor(t, w, `checks = [check.python("checks/palindrome.py", id = "mirror")]`)
	require.Zero(t, built.Status, built.Stderr)
	assert.Contains(t, built.Stderr, "[python-unproved]")
	w.Write(map[string]string{
		"pass/Documents/word.txt": "été", "fail/Documents/word.txt": "hiver", "raises/Documents/other.txt": "",
		"bare/Documents/word.txt": "bare", "truthy/Documents/word.txt": "truthy",
	})
	for home, wanted := range map[string]string{
		"pass":   `^pass +mirror `,
		"fail":   `^fail +mirror .*saw the word hiver\n`,
		"raises": `^undecided +mirror .*saw that it raised FileNotFoundError`,
		"bare":   `^undecided +mirror .*saw that it returned True, and not True or False with a reason`,
		"truthy": `^undecided +mirror .*saw that it returned \('no', 'a reason'\)`,
	} {
		for _, got := range []testkit.Result{verifyAlone(t, w, home), testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/editor", "--home", home))} {
			assert.Regexp(t, wanted, got.Stdout, got.Stderr)
			assert.Equal(t, home == "pass", got.Status == 0, home)
		}
	}

	w.Write(map[string]string{"empty.py": "def verify(home): ...\n"})
	assert.Contains(t, buildEditor(t, w, `checks = [check.python("empty.py")]`).Stderr, "//:change: check.python(\"empty.py\"): the file has no function `check`")
	assert.Regexp(t, `gone\.py`, buildEditor(t, w, `checks = [check.python("gone.py")]`).Stderr)
}

func TestGradePrintsATableOfCases(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"home/Documents/f.txt": "a\n", "home/Documents/old.txt": "old\n", "home/notes.txt": "n\n", "solved/Documents/f.txt": "a\nb\n",
		"more/right-crlf/Documents/f.txt": "a\r\nb\r\n", "more/right-crlf/.cache/x": "",
		"more/wrong-half/Documents/f.txt": "a\nb\n", "more/wrong-half/Documents/New.folder": "",
		"more/wrong-lost/Documents/f.txt": "a\nb\n", "more/wrong-lost/Documents/New.folder": "", "more/wrong-lost/Documents/old.txt.deleted": "", "more/wrong-lost/notes.txt.deleted": "",
		"more/trial 7/Documents/f.txt": "a\nc\n", "more/README.md": "",
	})
	built := buildEditor(t, w, `deletes = ["Documents/old.txt"], folders = ["Documents/New"]`)
	require.Zero(t, built.Status, built.Stderr)
	grade := func(args ...string) testkit.Result {
		return testkit.Try(t, w.Agentpack(append([]string{"task", "grade", "agentpack-bin/editor", "--cases"}, args...)...))
	}
	table := grade("more")
	assert.Zero(t, table.Status, table.Stderr)
	assert.Regexp(t, `^case +expected +score +verdict +reason
right-crlf +1 +1 +ok
trial 7 +- +0 +- +check-1 saw .*line 2.*
wrong-half +0 +0 +ok +check-1 saw .*Documents/old.txt.*
wrong-lost +0 +0 +ok +check-1 saw .*notes.txt.*
0 of 4 cases misjudged
$`, table.Stdout)

	w.Write(map[string]string{"more/right-not/Documents/f.txt": "b\n"})
	assert.Regexp(t, `right-not +1 +0 +MISJUDGED`, grade("more").Stdout)
	asJSON := grade("more", "--json")
	assert.Equal(t, 1, asJSON.Status)
	var got struct {
		Misjudged int
		Cases     []struct{ Case string }
	}
	require.NoError(t, json.Unmarshal([]byte(asJSON.Stdout), &got))
	assert.Equal(t, 1, got.Misjudged)
	assert.Len(t, got.Cases, 5)

	w.Write(map[string]string{"whole/seed/Documents/f.txt": "a\n", "whole/wrong-bare/Documents/f.txt": "a\nb\n"})
	assert.Regexp(t, `wrong-bare +0 +0 +ok .*notes.txt`, grade("whole").Stdout, "beside a seed, a case is not laid over anything")

	w.Write(map[string]string{"deep/wrong-a/home/Documents/f.txt": "b\n"})
	assert.Regexp(t, `the case "wrong-a" puts .* at ~/home/Documents/f.txt, outside the app's paths`, grade("deep").Stderr)
	assert.Contains(t, grade("nowhere").Stderr, "--cases nowhere: it is no folder of folders")
	assert.Equal(t, 2, grade("more", "--home", "home").Status)
}

func TestADraftIsShortAndListsWhatIsIgnored(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"home/Documents/f.csv": "n,s\nAnn,1\n", "home/.config/editor/rc": "[w]\nwidth=1\n",
		"solved/Documents/f.csv": "n,s\nAnn,2\n", "solved/.config/editor/rc": "[w]\nwidth=2\n",
	})
	require.NoError(t, os.MkdirAll(w.Path("solved/Documents/Taxes/2026"), 0o700))
	draft := testkit.Run(t, w.Agentpack("task", "draft", "home", "--solution", "solved/"))
	assert.Equal(t, `desktop_task(
    name = "change",
    checks = [check.matches_solution(free = [
        free.files(".config/editor/rc"),
    ])],
    folders = ["Documents/Taxes/2026"],
    prompt = "REPLACE: say what the agent should do, and name the application.",
    solution = glob(["solved/**"]),
    strip_prefix = "solved",
)
`, draft.Stdout)
	for _, note := range []string{`the seed fails at Documents/f.csv, B2: expected`, `ignored: .*\.config/editor/rc`, `ignored: Documents/f.csv is read as csv`, "load `check` and `free`"} {
		assert.Regexp(t, note, draft.Stderr)
	}
	w.Write(map[string]string{"BUILD.bazel": environment + strings.Replace(draft.Stdout, "REPLACE:", "In the editor:", 1)})
	testkit.Run(t, w.Agentpack("build", "//:editor", "--fail-on-warning"))
	assert.Equal(t, 0, gradeStatus(t, w, "solved"))
	assert.Contains(t, strings.Join(taskReports(t, w.Path("agentpack-bin/editor.report.json"))[0].Ignored, "\n"), ".config/editor/rc")
}

func TestEveryBrokenTaskIsReported(t *testing.T) {
	t.Parallel()
	broken := map[int]struct{ attributes, solved, message string }{
		3:  {"", "a\n", "//:task-3: the solution does not differ from the seed"},
		20: {`checks = [check.matches_solution(free = [free.numbers(-1)])]`, "b\n", "//:task-20: check \"check-1\": free.numbers: `tolerance` is -1"},
		49: {`deletes = ["Documents/gone"]`, "b\n", "//:task-49: `deletes` has \"Documents/gone\""},
	}
	files := map[string]string{"home/Documents/f": "a\n"}
	build := strings.Replace(environment, `[":change"]`, `[":task-%d" % i for i in range(50)]`, 1)
	for i := range 50 {
		files[fmt.Sprintf("%d/Documents/f", i)] = fmt.Sprintln(i)
		if c, is := broken[i]; is {
			files[fmt.Sprintf("%d/Documents/f", i)] = c.solved
		}
		build += fmt.Sprintf(`desktop_task(name = "task-%d", prompt = "Use the editor.", solution = ["%[1]d/Documents/f"], strip_prefix = "%[1]d", %s)`+"\n", i, broken[i].attributes)
	}
	files["BUILD.bazel"] = build
	w := testkit.NewWorkspace(t, files)
	plain, asJSON := testkit.Try(t, w.Agentpack("build", "//:editor")), testkit.Try(t, w.Agentpack("build", "//:editor", "--json"))
	var report struct {
		Errors []struct{ Label, Message string }
	}
	require.NoError(t, json.Unmarshal([]byte(asJSON.Stdout), &report))
	for _, output := range []string{plain.Stderr, fmt.Sprint(report.Errors)} {
		assert.Equal(t, len(broken), strings.Count(output, "//:task-"), output)
		for _, c := range broken {
			assert.Contains(t, output, c.message)
		}
	}
	assert.Equal(t, []int{1, 1}, []int{plain.Status, asJSON.Status})
	assert.NoDirExists(t, w.Path("agentpack-bin/editor"))
}

func TestMistakesInATaskNameTheValueAndTheWayOut(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"home/Documents/f.csv": "n,s\nAnn,1\n", "solved/Documents/f.csv": "n,s\nAnn,2\n"})
	with := func(arguments string) string { return "checks = [check.matches_solution(" + arguments + ")]" }
	for attributes, message := range map[string]string{
		with(`free = [free.value("B9", between = [1, 3])]`):    `free.value("B9", between = [1, 3]) fits no place of the solution: correct the address`,
		with(`free = [free.value("B2", colour = "mauve")]`):    `"mauve"`,
		with(`free = [free.order("2:", sorted_by = "score")]`): `"score"`,
		with(`free = [free.at("B2")]`):                         "narrow `free`",
		with(`free = [free.numbers(5)]`):                       "narrow `free`",
		with(`free = [free.files("Documents")]`):               "`free` covers all that the solution changes",
		with(`free = ["B2"]`):                                  "`free` holds \"B2\"; make it with one of the `free.*` functions",
		with(`free = [check.file_present("a")]`):               "make it with one of the `free.*` functions",
		with(`require = "formatting"`):                         "`require` is \"formatting\"; make it a list of strings",
		with(`"~/Documents"`):                                  `is relative to the home already; write "Documents"`,
		with(`"Music"`):                                        `reads Music, but the verifier sees only the app's paths ["Documents"]`,
		with(`"Documents/g.csv"`):                              `the solution changes nothing at Documents/g.csv`,
		`dconf = {"org.editor.wrap": "true"}`:                  "`dconf`, at \"org.editor.wrap\"",
		`dconf = {"/org/editor/theme": "dark"}`:                "`dconf`, at \"/org/editor/theme\"",
		`volatile = ["width"]`:                                 "use check.matches_solution(free = [...])",
		`allow = ["time"]`:                                     `cannot allow "time"`,
	} {
		refusal := buildEditor(t, w, attributes)
		assert.Equal(t, 1, refusal.Status, attributes)
		assert.Contains(t, refusal.Stderr, "//:change: ", attributes)
		assert.Contains(t, refusal.Stderr, message, attributes)
	}
}

func TestNothingThatTheAgentCanReadDependsOnTheSolution(t *testing.T) {
	t.Parallel()
	// agentenv puts envs/ on the computer, and gives the agent the prompt from tasks/.
	readable := func(answer string) map[string]string {
		w := testkit.NewWorkspace(t, map[string]string{
			"home/Documents/f.txt": "a\n", "solved/Documents/f.txt": answer, "solved/Documents/" + answer + ".txt": answer,
			"cases/wrong-" + answer + "/Documents/f.txt": answer + answer, "judge.py": "def check(home):\n    return True, '" + answer + "'\n",
		})
		built := buildEditor(t, w, strings.ReplaceAll(`folders = ["Documents/ANSWER"], dconf = {"/org/example/editor/ANSWER": "'ANSWER'", "/org/editor/theme": "'ANSWER'"},
			checks = [check.matches_solution(), check.python("judge.py"), check.lines_present("Documents/f.txt", lines = ["ANSWER"])]`, "ANSWER", answer))
		require.Zero(t, built.Status, built.Stderr)
		bundle, files := w.Path("agentpack-bin/editor"), map[string]string{}
		require.Contains(t, testkit.ReadFile(t, bundle, "artifacts/change-check/verify.py"), answer)
		for _, folder := range []string{"envs", "tasks"} {
			require.NoError(t, fs.WalkDir(os.DirFS(bundle), folder, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					files[path] = testkit.ReadFile(t, bundle, filepath.FromSlash(path))
				}
				return err
			}))
		}
		return files
	}
	first, second := readable("quince"), readable("medlar")
	require.Contains(t, first, "envs/editor/app.json")
	assert.True(t, maps.Equal(first, second))
}
