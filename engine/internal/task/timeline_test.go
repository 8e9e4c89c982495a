package task

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func checkpointOf(name string, home snapshot.Home) snapshot.Checkpoint {
	return snapshot.Checkpoint{Name: name, Home: func() (snapshot.Home, error) { return home, nil }}
}

// recording has checkpoints with these names and contents of D/f.
func recording(namesAndContents ...string) snapshot.Env {
	env := envOf(files{"D/f": namesAndContents[1]})
	for i := 0; i < len(namesAndContents); i += 2 {
		home := snapshot.Home{Files: files{"D/f": namesAndContents[i+1]}.plan()}
		env.Checkpoints = append(env.Checkpoints, checkpointOf(namesAndContents[i], home))
	}
	return env
}

func endingAt(t *testing.T, checkpoint, checks string) *Task {
	task := newTask(t, checkpoint, checks, nil)
	task.EndCheckpoint = checkpoint
	return task
}

func hasLines(lines string) string {
	return `{"kind": "lines_present", "file": "D/f", "lines": [` + lines + `]}`
}

func TestALaterTaskIsProvedWithoutTheEarlierEdit(t *testing.T) {
	const todo = "create table t(id integer primary key, title); insert into t(title) values "
	for format, c := range map[string]struct{ seed, first, second, ofFirst, ofSecond string }{
		"text": {
			"a\nb\n", "a\nmilk\n", "a\nmilk\ntea\n", hasLines(`"milk"`),
			hasLines(`"a", "b", "tea"`) + `, {"kind": "line_count", "file": "D/f", "contains": "", "equals": 3}`,
		},
		"json": {
			`{"x": 1, "gone": 0, "l": [{"id": "a", "n": 1}]}`, `{"x": 2, "l": [{"id": "a", "n": 1}, {"id": "b"}]}`, `{"x": 2, "l": [{"id": "a", "n": 5}, {"id": "b"}]}`,
			`{"kind": "value_equals", "file": "D/f", "pointer": "/x", "value": 2}`,
			`{"kind": "value_equals", "file": "D/f", "pointer": "/l", "value": [{"id": "a", "n": 5}]}, {"kind": "value_equals", "file": "D/f", "pointer": "/gone", "value": 0}`,
		},
		"xml": {
			`<r><p>one</p><p n="2">two</p></r>`, `<r><p>ONE</p><p n="2">two</p></r>`, `<r><p>ONE</p><p n="2">two</p><p>three</p></r>`,
			`{"kind": "text_contains", "file": "D/f", "pointer": "/root", "value": "ONE"}`,
			`{"kind": "text_equals", "file": "D/f", "pointer": "/root", "value": "onetwothree"}`,
		},
		"sqlite": {
			testkit.Database(t, todo+"('a')"), testkit.Database(t, todo+"('a'), ('b')"), testkit.Database(t, todo+"('a'), ('b'), ('c')"),
			`{"kind": "row_present", "file": "D/f", "table": "t", "where": {"title": "b"}}`,
			`{"kind": "row_present", "file": "D/f", "table": "t", "where": {"title": "c"}}, {"kind": "row_count", "file": "D/f", "table": "t", "equals": 2}`,
		},
	} {
		t.Run(format, func(t *testing.T) {
			env, first := recording("seed", c.seed, "first", c.first, "second", c.second), endingAt(t, "first", c.ofFirst)
			_, _, err := prove(t, env, endingAt(t, "second", c.ofSecond), first)
			require.NoError(t, err)

			both := endingAt(t, "second", c.ofFirst)
			_, _, err = prove(t, env, first, both)
			require.ErrorContains(t, err, `must pass on the seed plus the change from checkpoint "first" to "second"`)

			both.StartCheckpoint = "seed"
			_, _, err = prove(t, env, first, both)
			require.NoError(t, err)
		})
	}
}

func TestARewoundRecordingStartsAfresh(t *testing.T) {
	env := recording("seed", "a", "first", "a\nmilk", "second", "a\nmilk\ntea")
	env.Checkpoints[2].Rewind = 1
	_, _, err := prove(t, env, endingAt(t, "first", hasLines(`"milk"`)), endingAt(t, "second", hasLines(`"milk", "tea"`)))
	assert.NoError(t, err)
}

func TestNearCheckpoints(t *testing.T) {
	env := recording("seed", "a", "near-done", "a\nmlk", "done", "a\nmilk", "spoilt", "milk", "twice", "", "twice", "")
	task := endingAt(t, "done", hasLines(`"milk"`))
	out, _, err := prove(t, env, task)
	require.NoError(t, err)
	assert.Equal(t, "done", *out.Tasks[0].Report.EndCheckpoint)
	assert.Equal(t, "near-done", *out.Tasks[0].Report.NearCheckpoint)
	assert.Equal(t, []string{"check-1"}, out.Tasks[0].Report.FailingOnNear)

	for checkpoint, message := range map[string]string{
		"spoilt": `no check fails for certain on checkpoint "spoilt"`,
		"twice":  `several checkpoints are named "twice"`,
		"other":  `there is no checkpoint "other" from the seed on; use one of ["seed" "near-done"`,
	} {
		task.NearCheckpoints = []string{checkpoint}
		_, _, err = prove(t, env, task)
		assert.ErrorContains(t, err, message)
	}
}

func TestAFileThatWasNotRetainedProvesNothing(t *testing.T) {
	env := recording("seed", "a")
	env.Checkpoints = append(env.Checkpoints, snapshot.Checkpoint{Name: "done", Home: func() (snapshot.Home, error) {
		return snapshot.Home{Unknown: map[string]string{"D/f": "too large"}}, nil
	}})
	_, _, err := prove(t, env, endingAt(t, "done", `{"kind": "lines_absent", "file": "D/f", "lines": ["a"]}`))
	assert.ErrorContains(t, err, "saw a file that cannot be read (too large)")
}

func TestCheckpointsAreCasesByTheirNames(t *testing.T) {
	env := recording("seed", "opened 1\na", "idle", "opened 2\na", "add", "opened 3\na\nmilk", "right-add", "opened 4\r\na\r\nmilk\r\n",
		"near-add-typo", "opened 5\na\nmlik", "near-add2", "opened 6\nmilk", "alternative-add-first", "opened 7\nmilk\na",
		"add-tea", "opened 8\na\ntea", "near-add-tea", "opened 9\na\nmilk", "repeat-add", "opened 10\na\nmilk", "final", "")
	for i := range env.Checkpoints[1:] {
		env.Checkpoints[i+1].Rewind = i
	}
	out, _, err := prove(t, env, newTask(t, "add", "", nil), newTask(t, "add-tea", "", nil))
	require.NoError(t, err)
	add, tea, failing := out.Tasks[0], out.Tasks[1], []string{"check-1"}
	assert.Equal(t, "add", *add.Report.EndCheckpoint)
	assert.Equal(t, []string{"right-add", "alternative-add-first", "repeat-add"}, add.Report.RightCases)
	assert.Equal(t, []NearMiss{{"idle", failing}, {"near-add-typo", failing}, {"near-add2", failing}}, add.Report.NearMisses)
	assert.Equal(t, []NearMiss{{"idle", failing}, {"near-add-tea", failing}}, tea.Report.NearMisses)
	assert.Equal(t, 1, add.scoreOn(files{"D/f": "opened 77\na\nmilk"}))
	assert.Equal(t, 1, add.scoreOn(files{"D/f": "opened 7\nmilk\na"}))
	assert.Zero(t, add.scoreOn(files{"D/f": "opened 77\na\ntea"}))

	_, _, err = prove(t, env, newTask(t, "milk", "", nil), newTask(t, "tea", "", nil))
	assert.ErrorContains(t, err, `the tasks ["milk" "tea"] would all take the last checkpoint as their solution`)
}

func TestTwoRecordedTasksInARowEachAskForTheirOwnEdit(t *testing.T) {
	rows := func(statements string) string {
		return testkit.Database(t, "create table t(id integer primary key, title, done); insert into t values (1, 'rent', 0), (2, 'tax', 0);"+statements)
	}
	for format, c := range map[string]struct{ seed, first, both, second string }{
		"text":   {"a\nb\nc\n", "a\nmilk\nc\n", "a\nmilk\nc\ntea\n", "a\nb\nc\ntea\n"},
		"json":   {`{"x": 1, "l": [1]}`, `{"x": 2, "l": [1]}`, `{"x": 2, "l": [1, 5]}`, `{"x": 1, "l": [1, 5]}`},
		"xml":    {`<r><p>one</p></r>`, `<r><p>ONE</p></r>`, `<r><p>ONE</p><p>two</p></r>`, `<r><p>one</p><p>two</p></r>`},
		"sqlite": {rows(""), rows("update t set done = 1 where id = 1"), rows("update t set done = 1"), rows("update t set done = 1 where id = 2")},
	} {
		t.Run(format, func(t *testing.T) {
			env := recording("seed", c.seed, "first", c.first, "second", c.both)
			out, warnings, err := prove(t, env, endingAt(t, "first", ""), endingAt(t, "second", ""))
			require.NoError(t, err)
			assert.Regexp(t, `^//:second: .*\[solution-holds-earlier-work\]$`, warnings)
			for content, scores := range map[string][2]int{c.seed: {0, 0}, c.first: {1, 0}, c.second: {0, 1}, c.both: {0, 0}} {
				home := files{"D/f": content}
				assert.Equal(t, scores, [2]int{out.Tasks[0].scoreOn(home), out.Tasks[1].scoreOn(home)})
			}
		})
	}
}

func TestAFolderIsAddedToANamedCheckpoint(t *testing.T) {
	task := endingAt(t, "done", "")
	task.Folders = []string{"D/New"}
	proved, _ := mustProve(t, recording("seed", "a", "done", "a\nmilk"), task)
	assert.Equal(t, 1, proved.scoreOn(files{"D/f": "a\nmilk"}, "D/New"))
	assert.Zero(t, proved.scoreOn(files{"D/f": "a\nmilk"}))
	assert.Zero(t, proved.scoreOn(files{"D/f": "a"}, "D/New"))
}
