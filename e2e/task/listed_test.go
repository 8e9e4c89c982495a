package task_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// environment is a BUILD file, up to its task, which must be named "change".
const environment = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "free")

desktop_app(
    name = "app",
    command = ["editor"],
    home = glob(["home/**"]),
    package = "editor",
    strip_prefix = "home",
    window_class = "Editor",
)

desktop_env(
    name = "editor",
    capture = ":app",
    tasks = [":change"],
)

`

func taskWith(strict string, checks ...string) string {
	return environment + fmt.Sprintf(`desktop_task(name = "change", prompt = "Use the editor.", strict = %s,
    solution = glob(["solved/**"]), strip_prefix = "solved", checks = [%s])`, strict, strings.Join(checks, "\n"))
}

func gradeStatus(t *testing.T, w *testkit.Workspace, home string) int {
	return testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/editor", "--home", home)).Status
}

type formatCase struct {
	seed, solved string
	loose        string   // a check that fails on the seed and passes on the solution
	wrong        []string // wrong files that pass it
}

func formatCases(t *testing.T) map[string]formatCase {
	const (
		beds  = `{"beds": [{"id": "north", "litres": %d}%s]}`
		south = `, {"id": "south", "litres": 6}`
		todo  = `create table todo(id integer primary key, title, done); insert into todo values (1, 'rent', 0), (2, 'tax', 0);`
	)
	minutes := func(saved string, paragraphs ...string) string {
		return testkit.Zip(t, "meta.xml", "<meta>"+saved+"</meta>", "content.xml", "<doc><p>"+strings.Join(paragraphs, "</p><p>")+"</p></doc>")
	}
	return map[string]formatCase{
		"text": {
			"eggs\nbread\n", "eggs\nbread\nmilk\n", `check.lines_present("Documents/f", lines = ["milk"]),`,
			[]string{"milk\n", "eggs\nbread\nmilk\nmilk\n", "eggs\nbread\nMilk\nmilk\n", "eggs\ntoast\nmilk\n"},
		},
		"json": {
			fmt.Sprintf(beds, 4, south), fmt.Sprintf(beds, 7, south), `check.value_equals("Documents/f", pointer = "/beds/0/litres", value = 7),`,
			[]string{fmt.Sprintf(beds, 7, ""), fmt.Sprintf(beds, 7, `, {"id": "south", "litres": 7}`), fmt.Sprintf(beds, 7, south+`, {"id": "x"}`)},
		},
		"key file": {
			"[view]\nwrap=false\nlock=true\nfont=Sans\n", "[view]\nwrap=true\nfont=Sans\n", `check.value_absent("Documents/f", pointer = "/groups/view/lock"),`,
			[]string{"", "[view]\nwrap=false\nfont=Sans\n", "[view]\nwrap=true\n"},
		},
		"xml": {
			`<book><op memo="rent" sum="9"/></book>`, `<book><op memo="rent" sum="9"/><op memo="tea" sum="2.5"/></book>`,
			`check.member_count("Documents/f", pointer = "/root/children", matching = "[@memo=tea]", at_least = 1),`,
			[]string{`<book><op memo="tea" sum="2.5"/></book>`, `<book><op memo="rent" sum="9"/><op memo="tea" sum="3"/></book>`},
		},
		"zip": {
			minutes("1", "Minutes", "We meet in May."), minutes("2", "Minutes", "We meet in June."),
			`check.text_contains("Documents/f", pointer = "/entries/[name=content.xml]/view/root", value = "June"),`,
			[]string{minutes("2", "June"), minutes("2", "Minutes", "We meet in May.", "We meet in June."), minutes("2", "x", "We meet in June.")},
		},
		"sqlite": {
			testkit.Database(t, todo), testkit.Database(t, todo+"update todo set done = 1 where id = 2"),
			`check.row_absent("Documents/f", table = "todo", where = {"title": "tax", "done": 0}),`,
			[]string{testkit.Database(t, todo+"update todo set done = 1"), testkit.Database(t, todo+"delete from todo where id = 2")},
		},
		"sqlite with a long number": {
			testkit.Database(t, todo), testkit.Database(t, todo+"insert into todo values (3, 'tea', 0.1 + 0.2)"),
			`check.row_present("Documents/f", table = "todo", where = {"title": "tea"}),`,
			[]string{testkit.Database(t, todo+"insert into todo values (3, 'tea', 0.5)")},
		},
	}
}

func TestLooseChecksGradeAsTheyAreWrittenAndTheOfferedCheckMendsThem(t *testing.T) {
	t.Parallel()
	for format, c := range formatCases(t) {
		t.Run(format, func(t *testing.T) {
			w := testkit.NewWorkspace(t, map[string]string{
				"home/Documents/f": c.seed, "solved/Documents/f": c.solved, "BUILD.bazel": taskWith("True", c.loose),
			})
			wrongFilesGive := func(status int) {
				assert.Equal(t, 0, gradeStatus(t, w, "solved"))
				assert.Equal(t, 1, gradeStatus(t, w, "home"))
				for i, wrong := range c.wrong {
					w.Write(map[string]string{"wrong/Documents/f": wrong})
					assert.Equal(t, status, gradeStatus(t, w, "wrong"), "wrong file %d", i)
				}
			}
			warnings := testkit.Run(t, w.Agentpack("build", "//:editor")).Stderr
			assert.Regexp(t, `warning: .*//:change: The checks leave open .*add check.matches_solution\(\)\. \[checks-leave-open\]`, warnings)
			wrongFilesGive(0)

			w.Write(map[string]string{"BUILD.bazel": taskWith("True", c.loose, "check.matches_solution()")})
			assert.NotContains(t, testkit.Run(t, w.Agentpack("build", "//:editor")).Stderr, "warning")
			wrongFilesGive(1)

			draft := testkit.Run(t, w.Agentpack("task", "draft", "home", "--solution", "solved")).Stdout
			w.Write(map[string]string{"BUILD.bazel": environment + draft})
			assert.Contains(t, testkit.Try(t, w.Agentpack("build", "//:editor")).Stderr, "the draft's placeholder")
			w.Write(map[string]string{"BUILD.bazel": environment + strings.Replace(draft, "REPLACE:", "In the editor:", 1)})
			testkit.Run(t, w.Agentpack("build", "//:editor"))
			wrongFilesGive(1)
			parsed, err := build.ParseBuild("BUILD.bazel", []byte(draft))
			require.NoError(t, err)
			assert.Equal(t, string(build.Format(parsed)), draft, "buildifier would change the draft")
		})
	}
}

type taskReport struct {
	Name             string
	Changed, Ignored []string
}

func taskReports(t *testing.T, path string) []taskReport {
	var report struct {
		Result struct{ Tasks []taskReport } `json:"normalized_result"`
	}
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, path)), &report))
	return report.Result.Tasks
}

func TestEveryExampleTaskComparesWithItsSolution(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	var patterns, copied []string
	require.NoError(t, fs.WalkDir(os.DirFS(testkit.Path("examples")), ".", func(file string, _ fs.DirEntry, err error) error {
		if err == nil && path.Base(file) == "BUILD.bazel" && strings.Contains(testkit.ReadFile(t, testkit.Path("examples", file)), "desktop_task(") {
			patterns = append(patterns, "//"+path.Dir(file)+":all")
			if top, _, _ := strings.Cut(file, "/"); !slices.Contains(copied, top) {
				copied = append(copied, top)
			}
		}
		return err
	}))
	w.CopyExamples(copied...)
	tasks := 0
	for _, target := range testkit.RunBuild(t, w.Agentpack(append([]string{"build"}, patterns...)...)).Targets {
		for _, report := range taskReports(t, w.Path(target.Path+".report.json")) {
			tasks++
			// The quiz has only questions, which change nothing.
			assert.Equal(t, target.Label == "//training:quiz", len(report.Changed) == 0, "%s of %s", report.Name, target.Label)
		}
	}
	assert.GreaterOrEqual(t, tasks, 2)
}
