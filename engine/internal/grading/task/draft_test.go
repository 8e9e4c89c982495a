package task

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func requireStrict(t *testing.T, seed files, task *Task) {
	t.Helper()
	out, err := Prove(t.Context(), envOf(seed), []*Task{task})
	require.NoError(t, err)
	require.Empty(t, out.Warnings)
}

func spelled(checks []check.Check) []string {
	calls := []string{}
	for _, c := range checks {
		c.ID = ""
		calls = append(calls, strings.Replace(strings.TrimPrefix(c.Starlark(), "check."), `"D/f", `, "", 1))
	}
	return calls
}

func TestDraftsOfEachFormat(t *testing.T) {
	const todo = `create table todo(id integer primary key autoincrement, title, done, updated_at);
		insert into todo(title, done, updated_at) values ('rent', 0, 5), ('tax', 0, 5), ('old', 1, 5);`
	for name, c := range map[string]struct {
		seed, end      string
		checks, guards []string
	}{
		"text": {
			"a\nb\nc\n", "a\nc\nc\nnew\n",
			[]string{`lines_present(lines = ["new"])`, `lines_absent(lines = ["b"])`, `line_count(exact = "c", equals = 2)`},
			[]string{`line_count(contains = "", equals = 4)`, `lines_present(lines = ["a"])`},
		},
		"text with a stray blank line": {
			"a\n", "a\nb\n\n", []string{`lines_present(lines = ["b"])`}, []string{`line_count(contains = "", at_most = 3)`, `lines_present(lines = ["a"])`},
		},
		"json": {
			`{"beds": [{"id": "n", "litres": 4}, {"id": "s", "litres": 6}], "note": "x", "window": {"width": 1}, "savedAt": 1}`,
			`{"beds": [{"id": "s", "litres": 6}, {"id": "n", "litres": 7.5}], "window": {"width": 2}, "savedAt": 2}`,
			[]string{`value_equals(pointer = "/beds/[id=n]/litres", value = 7.5, tolerance = 0.001)`, `value_absent(pointer = "/note")`},
			[]string{`member_count(pointer = "/beds", equals = 2)`, `value_equals(pointer = "/beds/[id=s]/litres", value = 6)`},
		},
		"json with generated ids": {
			`[{"id": 1, "title": "a"}]`, `[{"id": 1, "title": "a"}, {"id": "6f1c0c1e-52a4-4b57-9c1e-0d6a2f0f7a11", "title": "b", "when": 1798192169}]`,
			[]string{`member_count(pointer = "", matching = "[title=b]", equals = 1)`},
			[]string{`member_count(pointer = "", equals = 2)`, `member_count(pointer = "", matching = "[title=a]", equals = 1)`},
		},
		"json in another order": {`{"l": ["b", "a"]}`, `{"l": ["a", "b"]}`, []string{`value_equals(pointer = "/l", value = ["a", "b"])`}, []string{}},
		"key file": {
			"[view]\nwrap=false\nfont=Sans\nwindow-width=1\n", "[view]\nwrap=true\nfont=Sans\nwindow-width=2\n",
			[]string{`value_equals(pointer = "/groups/view/wrap", value = "true")`}, []string{`value_equals(pointer = "/groups/view/font", value = "Sans")`},
		},
		"xml": {
			`<r><c k="1" id="x1">a</c><c k="2" id="x2">b</c></r>`, `<r><c k="1" id="x3">a</c><c k="2" id="x2">new</c></r>`,
			[]string{`text_equals(pointer = "/root/children/[name=c][@id=x2]", value = "new", normalize_whitespace = True)`},
			[]string{
				`member_count(pointer = "/root/children", matching = "[name=c]", equals = 2)`,
				`member_count(pointer = "/root/children", matching = "[name=c][>text()=a]", equals = 1)`,
				`value_equals(pointer = "/root/children/[name=c][@id=x2]/attributes/k", value = "2")`,
			},
		},
		"sqlite": {
			testkit.Database(t, todo),
			testkit.Database(t, todo+"update todo set done = 1, updated_at = 6 where id = 2; delete from todo where id = 3; insert into todo values (null, 'new', 0, 6)"),
			[]string{
				`row_present(table = "todo", where = {"done": 1, "id": 2, "title": "tax"})`, `row_absent(table = "todo", where = {"title": "old"})`,
				`row_count(table = "todo", where = {"title": "new"}, equals = 1)`,
			},
			[]string{`row_count(table = "todo", equals = 3)`, `row_present(table = "todo", where = {"done": 0, "id": 1, "title": "rent"})`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			seed := files{"D/f": c.seed}
			task, draft := drafted(t, seed, files{"D/f": c.end})
			assert.Equal(t, c.checks, spelled(draft.Checks))
			assert.Equal(t, c.guards, spelled(draft.Guards))
			requireStrict(t, seed, task)
		})
	}
}

// Gnumeric 1.12.55 and AbiWord 3.0.5 wrote these files. Those in again/ hold the
// edit of end/, saved some minutes later.
func TestDraftsOfSavedDocumentsAcceptAnotherSave(t *testing.T) {
	documents, err := os.ReadDir("testdata/saved/seed")
	require.NoError(t, err)
	for _, document := range documents {
		t.Run(document.Name(), func(t *testing.T) {
			at := func(moment string) files {
				return files{"D/" + document.Name(): testkit.ReadFile(t, "testdata/saved", moment, document.Name())}
			}
			require.NotEqual(t, at("end"), at("again"))
			for _, seed := range []files{at("seed"), {}} {
				task, _ := drafted(t, seed, at("end"))
				requireStrict(t, seed, task)
				assert.Equal(t, 1, task.scoreOn(at("again")))
				assert.Equal(t, 0, task.scoreOn(at("seed")))
			}
			_, draft := drafted(t, at("end"), at("again"))
			assert.True(t, len(draft.Checks) == 0 || strings.HasPrefix(draft.Notes[0], "Only "), "saving changes no content: %v", spelled(draft.Checks))
		})
	}
}

func TestDraftsChooseTheirFiles(t *testing.T) {
	seed := files{"D/f": "a", ".config/notes/rc": "[a]\nb=1", "D/pic": "\x001"}
	settings := files{".config/notes/rc": "[a]\nb=2", ".config/notes/logs/today": "x", "D/f~": "a", "D/.~lock.f#": "x"}

	task, _ := drafted(t, seed, settings.with(files{"D/f": "a\nb", "D/new.png": "\x00"}))
	assert.Equal(t, []string{"D/f", "D/new.png"}, filesOf(task.Checks))
	requireStrict(t, seed, task)

	task, draft := drafted(t, seed, settings)
	assert.Equal(t, []string{".config/notes/rc"}, filesOf(task.Checks))
	assert.Contains(t, draft.Notes[0], "No document changed")
	requireStrict(t, seed, task)

	_, draft = drafted(t, seed, files{"D/pic": "\x002"})
	assert.Empty(t, draft.All())
	assert.Contains(t, draft.Notes[0], "The content of D/pic is not checked: it is binary")
	assert.Contains(t, draft.Notes[1], "Nothing changed that a check can see")
}

func TestALargeChangeIsSampledWithinTheLimit(t *testing.T) {
	seed, end := files{}, files{}
	for file := range 3 {
		var before, after strings.Builder
		for row := range 300 {
			fmt.Fprintf(&before, `<c row="%d">old</c>`, row)
			fmt.Fprintf(&after, `<c row="%d">%s</c>`, row, map[bool]string{true: "new", false: "old"}[row%3 == 0])
		}
		path := fmt.Sprint("D/", file)
		seed[path], end[path] = "<r>"+before.String()+"</r>", "<r>"+after.String()+"</r>"
	}
	task, draft := drafted(t, seed, end)
	assert.Len(t, task.Checks, check.MaxPerTask)
	assert.Len(t, filesOf(draft.Guards), 3)
	assert.Contains(t, draft.Notes[0], "these sample it")
	requireStrict(t, seed, task)
}

func TestWhatAnAppRewritesIsNoPartOfTheEdit(t *testing.T) {
	seed := files{"D/f": `{"wrap": false, "launches": 1}`}
	task := newTask(t, "a", `{"kind": "value_equals", "file": "D/f", "pointer": "/wrap", "value": true}`, files{"D/f": `{"wrap": true, "launches": 2}`})
	task.Strict = true
	_, err := Prove(t.Context(), envOf(seed), []*Task{task})
	assert.ErrorContains(t, err, "still has launches = 1")
	task.Volatile = []string{"launch*"}
	requireStrict(t, seed, task)
}

func TestANameThatACheckReadsIsContent(t *testing.T) {
	seed := files{"D/f": `{"session": {"room": "A", "title": "Intro"}}`}
	task := newTask(t, "a", `{"kind": "value_equals", "file": "D/f", "pointer": "/session/room", "value": "B"}`,
		files{"D/f": `{"session": {"room": "B", "title": "Intro"}}`})
	out, err := Prove(t.Context(), envOf(seed), []*Task{task})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(out.Warnings, ""), `pointer = "/session/title"`)
}

func TestEveryRecordOfAShortListIsGuarded(t *testing.T) {
	const list = `<r><p>Minutes</p><p>We meet in %s.</p><p>The sale is off.</p><p>Bring cake.</p><p>Signed, the clerk</p></r>`
	end := fmt.Sprintf(list, "June")
	task, _ := drafted(t, files{"D/f": fmt.Sprintf(list, "May")}, files{"D/f": end})
	for _, word := range []string{"Minutes", "sale", "cake", "clerk"} {
		assert.Equal(t, 0, task.scoreOn(files{"D/f": strings.Replace(end, word, "x", 1)}), word)
	}
}

func TestRowsWithoutAKeyAreNamedByTheirCells(t *testing.T) {
	order := func(rows string) files {
		return files{"D/f": testkit.Database(t, "create table t(node, parent, place); insert into t values "+rows)}
	}
	seed := order("(1, 0, 1), (2, 0, 2), (3, 0, 3)")
	task, _ := drafted(t, seed, order("(1, 0, 1), (2, 0, 3), (3, 0, 4), (4, 0, 2)"))
	requireStrict(t, seed, task)
	assert.Equal(t, 0, task.scoreOn(order("(1, 0, 1), (2, 0, 4), (3, 0, 3), (4, 0, 2)")))
}

func TestADraftRejectsItsNearMisses(t *testing.T) {
	seed, end := files{"D/f": "a"}, files{"D/f": "a\nb"}
	stray := end.with(files{"D/copy": "a"})
	draft, err := DraftChange(snapshot.Home{Files: seed.plan()}, snapshot.Home{Files: end.plan()}, DraftOptions{NearMisses: []snapshot.Home{{Files: stray.plan()}}})
	require.NoError(t, err)
	assert.Contains(t, spelled(draft.Guards), `file_absent("D/copy")`)
}

func TestEachEditedListIsGuarded(t *testing.T) {
	const lists = `{"a": [{"t": "one"}%s], "b": [{"t": "soup"}, {"t": "cake"}, {"t": "stew"}%[1]s]}`
	end := fmt.Sprintf(lists, `, {"t": "new"}`)
	task, _ := drafted(t, files{"D/f": fmt.Sprintf(lists, "")}, files{"D/f": end})
	for _, word := range []string{"one", "soup", "cake", "stew"} {
		assert.Equal(t, 0, task.scoreOn(files{"D/f": strings.Replace(end, word, "x", 1)}), word)
	}
}

func TestAMigrationIsNoPartOfTheEdit(t *testing.T) {
	const todo = "create table t(id integer primary key, old, title); insert into t values (1, 'x', 'rent'), (2, 'x', 'tax'), (3, 'x', 'tea');"
	seed := files{"D/f": testkit.Database(t, todo)}
	task, draft := drafted(t, seed, files{"D/f": testkit.Database(t, todo+
		"delete from t where id = 2; alter table t drop old; alter table t add color default 'red'; alter table t add size")})
	assert.Equal(t, []string{`row_absent(table = "t", where = {"title": "tax"})`}, spelled(draft.Checks))
	requireStrict(t, seed, task)
}
