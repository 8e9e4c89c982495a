package task

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var (
	listSeed = files{"D/list.txt": "eggs\nbread\n", "D/a.json": `{"beds": [{"id": "north"}]}`}
	withMilk = files{"D/list.txt": "eggs\nbread\nmilk\n"}
)

const (
	hasMilk = `{"id": "milk", "kind": "line_count", "file": "D/list.txt", "exact": "milk", "equals": 1}`
	guarded = hasMilk + `, {"kind": "lines_present", "file": "D/list.txt", "lines": ["eggs", "bread"]},
		{"kind": "line_count", "file": "D/list.txt", "contains": "", "equals": 3}`
)

func TestTaskFilesAreCheckedForShape(t *testing.T) {
	for content, message := range map[string]string{
		`{"name": "Add_Milk"}`:                          "must be lower-case letters",
		`{"name": "0x1f"}`:                              "reads as a number",
		`{"name": "com1"}`:                              "reserved on Windows",
		`{"name": "a", "prompt": " \n"}`:                "the prompt is empty",
		`{"name": "a", "prompt": " REPLACE: say what"}`: "placeholder",
		`{"name": "a", "guards": []}`:                   `unknown field "guards"`,
		`{"name": "a", "prompt": "p", "checks": [` + strings.Repeat(hasMilk+",", 32) + hasMilk + `]}`:          "it has 33 checks; give 1 to 32",
		`{"name": "a", "prompt": "p", "checks": [` + hasMilk + `, {"kind": "file_present"}]}`:                  "check \"check-2\": `file` is missing",
		`{"name": "a", "prompt": "p", "checks": [` + strings.Replace(guarded, `"milk"`, `"check-3"`, 1) + `]}`: `checks 1 and 3 both have the id "check-3"`,
	} {
		assert.ErrorContains(t, new(Task).read(tree.Text(content)), message, content)
	}
	saved := new(Task)
	require.NoError(t, saved.read(tree.Text("\ufeff{\r\n"+`"name": "a", "prompt": " one\r\ntwo ", "checks": [`+hasMilk+"]}\r\n")))
	assert.Equal(t, "one\ntwo", saved.Prompt)
}

func TestRefusalsNameTheCheckAndWhatItSaw(t *testing.T) {
	long := strings.Repeat("\n", view.Grading.Lines) + "x"
	for name, c := range map[string]struct {
		checks  string
		seed    files
		change  func(*Task)
		message string
	}{
		"not owned": {checks: `{"kind": "file_absent", "file": "Dx/a"}`, message: `check "check-1" reads Dx/a, but the verifier sees only`},
		"identity":  {checks: `{"kind": "lines_absent", "file": "D/a", "lines": ["/home/ada/x"]}`, message: `check "check-1" holds "/home/ada"`},
		"pointer into text": {
			checks:  `{"kind": "value_absent", "file": "D/list.txt", "pointer": "/a"}`,
			message: `check "check-1" is a value_absent, but D/list.txt is plain text in the seed`,
		},
		"fails on the solution": {
			checks:  strings.Replace(hasMilk, `"exact": "milk"`, `"exact": "Milk"`, 1),
			message: `check "milk" (fail) on D/list.txt: expected exactly 1 line equal to "Milk"; saw 0 such lines`,
		},
		"undecided on the solution": {
			checks: hasMilk, change: func(t *Task) { t.Solution = files{"D/list.txt": "milk\n" + long}.plan() },
			message: "every check must pass on the solution",
		},
		"undecided on a near miss": {
			checks: hasMilk, change: func(t *Task) { t.NearMisses = files{"long/D/list.txt": long}.plan() },
			message: `no check fails for certain on the near miss "long"`,
		},
		"pointer into text at the end": {
			checks: `{"kind": "value_absent", "file": "D/a.json", "pointer": "/beds"}`, change: func(t *Task) { t.Solution = files{"D/a.json": "{"}.plan() },
			message: "D/a.json is plain text in the solution",
		},
		"passes on the seed": {checks: `{"kind": "file_present", "file": "D/list.txt"}`, message: "no check fails for certain on the seed"},
		"undecided on the seed": {
			checks: hasMilk, seed: files{"D/list.txt": long},
			message: `check "milk" (undecided) on D/list.txt: expected exactly 1 line equal to "milk"; saw a file past a limit of grading (2,000,000 lines`,
		},
		"near miss scores": {
			checks: hasMilk, change: func(t *Task) { t.NearMisses = files{"alone/D/list.txt": "milk"}.plan() },
			message: `no check fails for certain on the near miss "alone"`,
		},
		"near miss without a folder": {
			checks: hasMilk, change: func(t *Task) { t.NearMisses = files{"D/list.txt": "x"}.plan() },
			message: "each folder directly below `near_strip_prefix` is one near miss",
		},
		"solution elsewhere": {
			checks: hasMilk, change: func(t *Task) { t.Solution = files{"milk/D/list.txt": "x"}.plan() },
			message: "the solution puts src/milk/D/list.txt at ~/milk/D/list.txt, outside the app's paths",
		},
		"deletes nothing": {checks: hasMilk, change: func(t *Task) { t.Deletes = []string{"D/old"} }, message: "`deletes` has \"D/old\""},
		"no end":          {checks: hasMilk, change: func(t *Task) { t.Solution = nil }, message: "has no end state"},
		"no recording":    {checks: hasMilk, change: func(t *Task) { t.NearCheckpoints = []string{"x"} }, message: "declared and not recorded"},
	} {
		t.Run(name, func(t *testing.T) {
			task := newTask(t, "a", c.checks, withMilk)
			if c.change != nil {
				c.change(task)
			}
			_, _, err := prove(t, envOf(listSeed.with(c.seed)), task)
			assert.ErrorContains(t, err, "//:a: ")
			assert.ErrorContains(t, err, c.message)
		})
	}
	twice := []*Task{newTask(t, "a", hasMilk, withMilk), newTask(t, "a", hasMilk, withMilk)}
	_, _, err := prove(t, envOf(listSeed), twice...)
	assert.ErrorContains(t, err, `is named "a" too`)
}

func TestOutputOfSeveralTasks(t *testing.T) {
	add := newTask(t, "add", guarded, withMilk)
	add.Strict, add.NearMisses = true, files{"upper/D/list.txt": "eggs\nbread\nMilk"}.plan()
	add.Prompt = "Add\n```\n# milk"
	remove := newTask(t, "remove", `{"kind": "file_absent", "file": "D/a.json"}`, nil)
	remove.Deletes = []string{"D/*.json"}
	out, _, err := prove(t, envOf(listSeed), add, remove)
	require.NoError(t, err)

	require.Len(t, out.Tasks, 2)
	assert.Equal(t, "D/list.txt", out.Tasks[0].Solution.Files[0].Path)
	assert.Equal(t, []string{"D/a.json"}, out.Tasks[1].Solution.Deleted)
	assert.Contains(t, out.Limitations, "The prompt of task add does not name the application, so an agent may use another.")
	assert.Equal(t, Report{
		Name: "add", Checks: 3, Strict: true, FailingOnSeed: []string{"milk", "check-3"}, FailingOnNear: []string{"milk"},
		NearMisses: []NearMiss{{"upper", []string{"milk"}}}, RightCases: []string{}, Changed: []string{}, Ignored: []string{},
		Findings: []string{"checks-leave-open"},
	}, out.Tasks[0].Report)
}

func TestSolutionsAreScrubbedLikeTheSeed(t *testing.T) {
	env := envOf(listSeed)
	env.Scrub = func(_ string, source tree.Source) (tree.Source, error) {
		data, _ := source.Memory()
		return tree.Text(strings.ReplaceAll(string(data), "/home/ada", "/home/user")), nil
	}
	task := newTask(t, "a", `{"kind": "lines_present", "file": "D/new", "lines": ["/home/user/x"]}`, files{"D/new": "/home/ada/x"})
	_, _, err := prove(t, env, task)
	assert.NoError(t, err)
}

func TestChecksThatCanNeverFailAreFlagged(t *testing.T) {
	seed := listSeed.with(files{"D/a.db": testkit.Database(t, "create table todo(title); insert into todo values ('rent')")})
	for check, message := range map[string]string{
		`"kind": "lines_absent", "file": "D/lst.txt", "lines": ["tea"]`:                                `D/lst.txt is neither in the seed nor at the end (there is "D/a.db"`,
		`"kind": "row_absent", "file": "D/a.db", "table": "tood", "where": {"title": "x"}`:             `the table "tood" neither in the seed nor at the end (there is "todo")`,
		`"kind": "row_count", "file": "D/a.db", "table": "todo", "where": {"titel": "x"}, "equals": 0`: `the column "titel"`,
		`"kind": "value_absent", "file": "D/a.json", "pointer": "/bed/[id=south]"`:                     `the key "bed"`,
		`"kind": "value_absent", "file": "D/a.json", "pointer": "/beds/[ID=south]"`:                    `the string key "ID"`,
		`"kind": "line_count", "file": "D/list.txt", "exact": "x", "at_least": 0`:                      "every count is at least 0",
		`"kind": "value_absent", "file": "D/a.json", "pointer": "/beds/[id=south]"`:                    "",
		`"kind": "value_absent", "file": "D/a.json", "pointer": "/beds/1"`:                             "",
		`"kind": "row_absent", "file": "D/a.db", "table": "todo", "where": {"title": "x"}`:             "",
	} {
		if _, warnings := mustProve(t, envOf(seed), newTask(t, "a", guarded+", {"+check+"}", withMilk)); message == "" {
			assert.NotContains(t, warnings, "never fail", check)
		} else {
			assert.Regexp(t, `check "check-4" can never fail.*\[check-cannot-fail\]`, warnings, check)
			assert.Contains(t, warnings, message, check)
		}
	}

	noCopy := newTask(t, "a", guarded+`, {"kind": "file_absent", "file": "D/copy.txt"}`, withMilk)
	noCopy.Strict = true
	_, _, err := prove(t, envOf(seed), noCopy)
	assert.ErrorContains(t, err, "add a near miss that it rejects")
	noCopy.NearMisses = files{"saved-as/D/copy.txt": "milk"}.plan()
	_, _, err = prove(t, envOf(seed), noCopy)
	assert.NoError(t, err)
}

func TestASolutionCloseToAViewLimitIsFlagged(t *testing.T) {
	padding := strings.Repeat("\n", view.Grading.Lines-10)
	task := newTask(t, "a", hasMilk+`, {"kind": "matches_solution", "path": "D/a.json"}`, files{"D/list.txt": padding + "milk", "D/a.json": "{}"})
	_, warnings := mustProve(t, envOf(listSeed), task)
	assert.Regexp(t, `D/list.txt has 1999991 of at most 2000000 lines.*\[file-near-limit\]`, warnings)
}

func BenchmarkSmallTextTask(b *testing.B) {
	env, tasks := envOf(listSeed), []*Task{newTask(b, "a", guarded, withMilk)}
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := prove(b, env, tasks...); err != nil {
			b.Fatal(err)
		}
	}
}
