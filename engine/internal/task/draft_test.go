package task

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestADraftChoosesItsFilesAndSaysWhatItLeavesOut(t *testing.T) {
	seed := files{"D/f": "a", ".config/notes/rc": "[a]\nb=1"}
	settings := files{".config/notes/rc": "[a]\nb=2", "D/f~": "a", "D/.~lock.f#": "x"}
	draftOf := func(solution files) *Draft {
		draft, err := DraftTask(envOf(seed), &Task{Solution: solution.plan()}, nil)
		require.NoError(t, err)
		return draft
	}

	draft := draftOf(settings.with(files{"D/f": "a\nb"}))
	assert.Equal(t, []string{"D/f"}, draft.Changed)
	assert.Empty(t, draft.Notes)
	assert.Regexp(t, `(?s)\.config/notes/rc.*"D/.~lock.f#", "D/f~" count as locks or backups`, strings.Join(draft.Ignored, "\n"))
	source, err := draft.Starlark(nil)
	require.NoError(t, err)
	assert.Contains(t, source, `free.files(".config/notes/rc")`)

	assert.Equal(t, []string{".config/notes/rc"}, draftOf(settings).Changed, "with no document changed, the setting is the task")

	draft = draftOf(files{"D/f": "a\r\n"})
	assert.Empty(t, draft.Checks)
	assert.Contains(t, draft.Notes[0], `the change would be seen by check.matches_solution(require = [`)

	assert.Contains(t, draftOf(files{"D/pic": "\x001"}).Notes[0], "must have the very same bytes")
}

func TestADraftOfARecordingTriesOnlyItsOwnCases(t *testing.T) {
	env := recording("seed", "a", "typing", "a\nmi", "typing", "a\nmil", "near-other", "a\nmilk\n", "done", "a\nmilk")
	draft, err := DraftTask(env, new(Task), nil)
	require.NoError(t, err)
	assert.Empty(t, draft.Notes)
	assert.True(t, draft.Strict)

	draft, err = DraftTask(env, &Task{NearCheckpoints: []string{"near-other"}}, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{`The draft misjudges checkpoint "near-other". The build will say how to mend that.`}, draft.Notes)
}

func TestVolatileNamesBecomeFreedoms(t *testing.T) {
	for file, layout := range map[string]string{
		"D/f.json": `{"wrap": %s, "stats": {"launches": %s}}`,
		"D/f.ini":  "[a]\nwrap=%s\nlaunches=%s\n",
		"D/f.xml":  `<r><wrap>%s</wrap><stats><launches>%s</launches></stats></r>`,
		"D/g.xml":  `<r><view wrap="%s" launches="%s"/></r>`,
		"D/f.db":   "create table t(id integer primary key, wrap, launches); insert into t values (1, %s, %s)",
	} {
		at := func(wrap, launches string) files {
			content := fmt.Sprintf(layout, wrap, launches)
			if strings.HasSuffix(file, ".db") {
				content = testkit.Database(t, content)
			}
			return files{file: content, "D/log": launches}
		}
		env := envOf(at("0", "1"))
		draft, err := DraftTask(env, &Task{Solution: at("1", "2").plan(), Volatile: []string{"launch*", "log"}}, nil)
		require.NoError(t, err)
		assert.Empty(t, draft.Notes, file)
		proved, _ := mustProve(t, env, newTask(t, "a", draft.Checks[0].JSON(), at("1", "2")))
		assert.Equal(t, 1, proved.scoreOn(at("1", "7")), file)
		assert.Zero(t, proved.scoreOn(at("0", "2")), file)
	}
}
