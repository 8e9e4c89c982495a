package task

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestNoValueOfADocumentIsTakenForNoise(t *testing.T) {
	const table = "create table people(id integer primary key, name, phone, version, session, history, due); insert into people values (1, 'Ann', %s, %s, %s, %s, %s)"
	before := []any{"2125550100", "1", "'a'", "'none'", "'2026-03-01'"}
	after := []any{"2125550199", "2", "'b'", "'moved'", "'2027-04-15'"}
	for name, write := range map[string]func(values ...any) string{
		"D/f.json": func(values ...any) string {
			return strings.ReplaceAll(fmt.Sprintf(`{"phone": %s, "version": %s, "session": %s, "history": [%s], "updated": %s}`, values...), "'", `"`)
		},
		"D/f.ini": func(values ...any) string {
			return fmt.Sprintf("[ann]\nphone=%s\nversion=%s\nsession=%s\nhistory=%s\nupdated=%s\n", values...)
		},
		"D/f.xml": func(values ...any) string {
			return fmt.Sprintf(`<ann phone="%s" version="%s"><session>%s</session><history>%s</history><updated>%s</updated></ann>`, values...)
		},
		"D/f.csv": func(values ...any) string {
			return fmt.Sprintf("phone,version,session,history,updated\n%s,%s,%s,%s,%s\n", values...)
		},
		"D/f.db": func(values ...any) string { return testkit.Database(t, fmt.Sprintf(table, values...)) },
	} {
		task := newTask(t, "a", "", files{name: write(after...)})
		task.Prompt = "In Notes, update Ann, as of 2027-04-15."
		proved, warnings := mustProve(t, envOf(files{name: write(before...)}), task)
		assert.Empty(t, warnings, name)
		assert.Equal(t, 1, proved.scoreOn(files{name: write(after...)}), name)
		for i := range after {
			halfDone := append([]any{}, after...)
			halfDone[i] = before[i]
			assert.Zero(t, proved.scoreOn(files{name: write(halfDone...)}), "%s without %s", name, after[i])
		}
	}
}

func TestAListedCheckMayAskForADate(t *testing.T) {
	const due = `{"due": "2027-04-15T09:00:00Z"}`
	task := newTask(t, "a", `{"kind": "value_equals", "file": "D/a.json", "pointer": "/due", "value": "2027-04-15T09:00:00Z"}`, files{"D/a.json": due})
	proved, _ := mustProve(t, envOf(listSeed), task)
	assert.Zero(t, proved.scoreOn(files{"D/a.json": strings.Replace(due, "09", "10", 1)}))
}

// Gnumeric 1.12.55 and AbiWord 3.0.5 wrote these files. The files in again/ hold the
// edit of end/, saved some minutes later.
func TestAnotherSaveOfTheSolutionScores(t *testing.T) {
	documents, err := os.ReadDir("testdata/saved/seed")
	require.NoError(t, err)
	for _, document := range documents {
		t.Run(document.Name(), func(t *testing.T) {
			at := func(moment string) files {
				return files{"D/" + document.Name(): testkit.ReadFile(t, "testdata/saved", moment, document.Name())}
			}
			require.NotEqual(t, at("end"), at("again"))
			for _, seed := range []files{at("seed"), {}} {
				proved, warnings := mustProve(t, envOf(seed), newTask(t, "a", "", at("end")))
				assert.Empty(t, warnings)
				assert.Equal(t, 1, proved.scoreOn(at("again")))
				assert.Zero(t, proved.scoreOn(at("seed")))
			}
			_, _, err := prove(t, envOf(at("end")), newTask(t, "a", "", at("again")))
			assert.ErrorContains(t, err, "does not differ from the seed in meaning")
		})
	}
}

func TestListedChecksAreToldWhatTheyLeaveOpen(t *testing.T) {
	hundred := strings.Repeat("item\n", 100)
	env, solution := envOf(files{"D/list.txt": hundred}), files{"D/list.txt": hundred + "milk\n"}
	task := newTask(t, "a", hasMilk, solution)
	task.Strict = true
	_, warnings := mustProve(t, env, task)
	assert.Regexp(t, `^//:a: The checks leave open 100 of the 101 lines, cells or values of D/list.txt, .* add check.matches_solution\(\)\. \[checks-leave-open\]$`, warnings)

	task.Policy.Allow = []string{"checks-leave-open"}
	_, warnings = mustProve(t, env, task)
	assert.Empty(t, warnings)
}

func TestAnEditThatNoCheckSeesIsRefused(t *testing.T) {
	const unseen = `the solution changes D/a.json, and no check sees that edit; add check.matches_solution(path = "D/a.json")`
	solution := withMilk.with(files{"D/a.json": `{"beds": []}`, ".config/notes/rc": "x", "D/list.txt~": "eggs\nbread\n"})
	_, _, err := prove(t, envOf(listSeed), newTask(t, "a", hasMilk, solution))
	require.ErrorContains(t, err, unseen)
	assert.Equal(t, 1, strings.Count(err.Error(), "edit-unchecked"), "settings and backups need no check")

	for name, c := range map[string]struct {
		check     string
		change    func(*Task)
		isRefused bool
	}{
		"no check":                 {isRefused: true},
		"one that the seed passes": {check: `, {"kind": "file_present", "file": "D/a.json"}`, isRefused: true},
		"deleted":                  {change: func(t *Task) { t.Solution, t.Deletes = withMilk.plan(), []string{"D/a.json"} }, isRefused: true},
		"the offered check":        {check: `, {"kind": "matches_solution", "path": "D/a.json"}`},
		"a listed check":           {check: `, {"kind": "value_absent", "file": "D/a.json", "pointer": "/beds/0"}`},
		"volatile":                 {change: func(t *Task) { t.Volatile = []string{"a.json"} }},
		"allowed":                  {change: func(t *Task) { t.Policy.Allow = []string{"edit-unchecked"} }},
		"only saved again":         {change: func(t *Task) { t.Solution = withMilk.with(files{"D/a.json": `{ "beds":[{"id":"north"}] }`}).plan() }},
	} {
		task := newTask(t, "a", hasMilk+c.check, solution)
		if c.change != nil {
			c.change(task)
		}
		if _, _, err := prove(t, envOf(listSeed), task); c.isRefused {
			assert.ErrorContains(t, err, unseen, name)
		} else {
			assert.NoError(t, err, name)
		}
	}
}

func TestATimeOfRecordingInTheSolutionIsRefused(t *testing.T) {
	solution := files{"D/list.txt": "eggs\nbread\nSaved 2026-03-01 10:42:07\n"}
	task := newTask(t, "a", "", solution)
	_, _, err := prove(t, envOf(listSeed), task)
	require.ErrorContains(t, err, "[solution-holds-time]")

	draft, err := DraftTask(envOf(listSeed), task, nil)
	require.NoError(t, err)
	assert.Len(t, draft.Checks, 1, "the draft is still there to be mended")
	assert.False(t, draft.Strict)

	task.Policy.Allow = []string{"solution-holds-time"}
	mustProve(t, envOf(listSeed), task)
	mustProve(t, envOf(listSeed), newTask(t, "a", `{"kind": "matches_solution", "free": [{"kind": "value", "address": "line 3", "matches": "Saved .+"}]}`, solution))
}
