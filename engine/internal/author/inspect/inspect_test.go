package inspect

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func inspected(t *testing.T, c *capture.Capture, options Options) map[string]File {
	report, err := Capture(t.Context(), c, options)
	require.NoError(t, err)
	files := map[string]File{}
	for _, file := range report.Files {
		files[*file.HomePath] = file
	}
	return files
}

func story(file File) (steps []string) {
	for _, version := range file.Versions[1:] {
		steps = append(steps, fmt.Sprint(version.Checkpoint, " ", version.Change, " ", version.Changes))
	}
	return steps
}

func TestChangesPerCheckpoint(t *testing.T) {
	const notes = "Documents/notes.txt"
	recording := capturetest.New().Select("Documents").Write(notes, "a\n").
		Checkpoint("edit").Write(notes, "a\nb\n").Write("elsewhere/mail", "private").WriteUnretained("Documents/huge").
		Checkpoint("save").Write(notes, "a\nb\n").
		Checkpoint("exit").Delete(notes)
	c := recording.Capture(t)
	files := inspected(t, c, Options{})
	assert.Equal(t, []string{`edit modified [+ /lines/1: "b"]`, "save touched []", "exit deleted []"}, story(files[notes]))
	assert.True(t, files[notes].Seeded)
	assert.Contains(t, *files["Documents/huge"].Versions[1].ViewError, "not kept")

	assert.Nil(t, files["elsewhere/mail"].Versions[1].View, "other programs' files are private")
	for _, options := range []Options{{AllViews: true}, {Files: tree.Patterns{"elsewhere"}}} {
		assert.NotNil(t, inspected(t, c, options)["elsewhere/mail"].Versions[1].View)
	}
	_, err := Capture(t.Context(), c, Options{Files: tree.Patterns{"typo"}})
	assert.ErrorContains(t, err, `no recorded file matches "typo"`)
}

func TestChangesAfterARewindAreFromWhereItLed(t *testing.T) {
	const redone, undone = ".config/sketch/redone", ".config/sketch/undone"
	c := capturetest.New().Write(redone, "a").Write(undone, "a").
		Checkpoint("first").Write(redone, "b").Write(undone, "b").
		Checkpoint("second").Write(undone, "a").Capture(t)
	c.Parameters[capture.RewindsParameter] = map[string]any{"second": "baseline"}
	files := inspected(t, c, Options{})
	assert.Equal(t, `second modified [~ /lines/0: "a" -> "b"]`, story(files[redone])[1])
	assert.Equal(t, "second  []", story(files[undone])[1])
}

func TestDconfShowsOnlyTheApplicationsValues(t *testing.T) {
	database := func(zoom string) string {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{"keys/a": "[org/Sketch]\nzoom=" + zoom + "\n[org/mail]\nzoom=" + zoom})
		testkit.Run(t, exec.Command(testkit.Program(t, "dconf"), "compile", filepath.Join(dir, "db"), filepath.Join(dir, "keys")))
		return testkit.ReadFile(t, dir, "db")
	}
	const user = ".config/dconf/user"
	c := capturetest.New().Select(user).Write(user, database("1")).Checkpoint("exit").Write(user, database("2")).Capture(t)
	file := inspected(t, c, Options{})[user]
	assert.Equal(t, []string{`exit modified [~ /groups/org~1Sketch/zoom: "1" -> "2"]`}, story(file))
	assert.Equal(t, []any{"org/mail"}, file.Versions[0].View.(map[string]any)["other_groups"])
}

func TestRowsThatAreOnlyInTheWAL(t *testing.T) {
	dir := t.TempDir()
	testkit.Run(t, exec.Command(testkit.Program(t, "sqlite3"), filepath.Join(dir, "db"), "PRAGMA journal_mode = WAL; CREATE TABLE t(a);"))
	testkit.Run(t, exec.Command(testkit.Program(t, "sqlite3"), filepath.Join(dir, "db"), ".dbconfig no_ckpt_on_close on", "INSERT INTO t VALUES (7);"))
	const database = ".config/sketch/db"
	c := capturetest.New().Write(database, testkit.ReadFile(t, dir, "db")).
		Checkpoint("exit").Write(database+"-wal", testkit.ReadFile(t, dir, "db-wal")).Capture(t)
	assert.Equal(t, []string{"exit modified [+ /tables/t/rows/0: [7]]"}, story(inspected(t, c, Options{})[database]))
}
