package task

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

var crowdedSeed = listSeed.with(files{"D/photo.bin": "\x00\x01", "D/logs/today.log": "started\n", ".config/notes/rc": "[a]\nopened=1\n"})

func (f files) without(name string) files {
	rest := maps.Clone(f)
	delete(rest, name)
	return rest
}

// keeps reports whether a home passes the check that the build adds, which comes last.
func (p *Proved) keeps(home files, folders ...string) bool {
	alone := *p
	alone.Checks = p.Checks[len(p.Checks)-1:]
	return alone.Checks[0].ID == check.OtherFilesID && alone.scoreOn(home, folders...) == 1
}

func pythonTask(t *testing.T, source string, solution files) *Task {
	task := &Task{Label: "//:a", Scripts: map[string]string{"grade.py": source}}
	if solution != nil {
		task.Solution = solution.plan()
	}
	require.NoError(t, task.define("a", "Do it in Notes.", []map[string]any{{"kind": "python", "script": "grade.py"}}))
	return task
}

func TestFilesThatAreNoPartOfTheTaskMustStay(t *testing.T) {
	env, done := envOf(crowdedSeed), crowdedSeed.with(withMilk)
	env.Seed.Folders = []string{"D/Inbox"}
	for name, task := range map[string]*Task{
		"listed":                    newTask(t, "a", hasMilk, withMilk),
		"a whole home as solution":  newTask(t, "a", hasMilk, done.with(files{"D/a.json": `{"beds":[{"id":"north"}]}`})),
		"python":                    pythonTask(t, "def check(home): ...", withMilk),
		"python without a solution": pythonTask(t, `def check(home): (home / 'D/list.txt').read_text()`, nil),
	} {
		t.Run(name, func(t *testing.T) {
			proved, _ := mustProve(t, env, task)
			for why, home := range map[string]files{
				"the solution":    done,
				"another list":    done.with(files{"D/list.txt": "milk"}),
				"saved again":     done.with(files{"D/a.json": "{\n \"beds\": [{\"id\": \"north\"}]\n}\n", "D/a.json~": "old"}),
				"new settings":    done.with(files{".config/notes/rc": "[a]\nopened=2\n", ".config/notes/cache/1": "x"}),
				"no settings":     done.without(".config/notes/rc"),
				"a file is added": done.with(files{"D/new/draft.txt": "x"}),
			} {
				assert.True(t, proved.keeps(home, "D/Inbox"), why)
			}
			for why, home := range map[string]files{
				"all else deleted": withMilk,
				"one deleted":      done.without("D/logs/today.log"),
				"one edited":       done.with(files{"D/a.json": `{"beds": []}`}),
				"one emptied":      done.with(files{"D/photo.bin": ""}),
			} {
				assert.False(t, proved.keeps(home, "D/Inbox"), why)
			}
			assert.False(t, proved.keeps(done), "the empty folder is gone")
		})
	}
}

func TestWhatFreesAnotherFile(t *testing.T) {
	done := crowdedSeed.with(withMilk)
	rotated := done.without("D/logs/today.log")
	for name, change := range map[string]func(*Task){
		"volatile by name":   func(t *Task) { t.Volatile = []string{"*.log"} },
		"volatile by folder": func(t *Task) { t.Volatile = []string{"D/logs"} },
		"an alternative": func(t *Task) {
			t.Cases = files{"alternative-a/D/list.txt": "milk", "alternative-a/D/logs/today.log": "saved\n"}.plan()
		},
	} {
		task := newTask(t, "a", hasMilk, withMilk)
		change(task)
		proved, _ := mustProve(t, envOf(crowdedSeed), task)
		assert.Equal(t, 1, proved.scoreOn(rotated), name)
		assert.Zero(t, proved.scoreOn(rotated.without("D/a.json")), name)
	}

	task := newTask(t, "a", hasMilk, withMilk)
	task.Cases = files{"right-a/D/list.txt": "milk", "right-a/D/logs/today.log": "saved\n"}.plan()
	_, _, err := prove(t, envOf(crowdedSeed), task)
	require.ErrorContains(t, err, "D/logs/today.log")
	require.ErrorContains(t, err, "in `volatile`")

	task.Cases, task.Volatile = nil, []string{"**"}
	proved, _ := mustProve(t, envOf(crowdedSeed), task)
	assert.Equal(t, 1, proved.scoreOn(withMilk))
}
