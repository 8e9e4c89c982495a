package agentenv

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// testdata/stored-* stand for what users have kept, and are never written again.
// The capture is `capture record`'s of Mousepad, with another home, user, host
// and mirror, and the digests to match.

func exportStored(t *testing.T) (string, Summary) {
	t.Helper()
	milk, err := task.ReadFile("testdata/add-milk.json")
	require.NoError(t, err)
	milk.EndCheckpoint, milk.Strict = "add-milk", true
	folder, result := exported(t, "testdata/stored-capture", Export{CaptureSpec: app.CaptureSpec{Package: "mousepad"}, Tasks: []*task.Task{milk}})
	return folder, summary(result)
}

func TestAStoredRecordingStillExports(t *testing.T) {
	folder, summary := exportStored(t)
	require.Equal(t, []string{".config/Mousepad", "Documents"}, summary.OwnedPaths)
	require.Equal(t, "0.5.10-2", summary.RecordedVersion)
	require.Contains(t, testkit.ReadFile(t, folder, "README.md"), "it was recorded with 0.5.10")
	require.Equal(t, "[last]\nfolder=/home/user/Documents\n", testkit.ReadFile(t, folder, "envs/mousepad/seed/.config/Mousepad/last.conf"))
	require.Equal(t, []task.NearMiss{{Name: "near-add-milk", Failing: []string{"check-1"}}}, summary.Tasks[0].NearMisses)
	bundle, err := app.LoadBundle(folder)
	require.NoError(t, err)
	require.Equal(t, "true", bundle.Dconf["/org/xfce/mousepad/preferences/view/word-wrap"], "it is set only from the checkpoint named seed on")
}

func TestAStoredBundleStillOpensAndGrades(t *testing.T) {
	folder := t.TempDir()
	stored, err := txtar.ParseFile("testdata/stored-bundle.txtar")
	require.NoError(t, err)
	require.NoError(t, txtar.Write(stored, folder))

	bundle, err := app.LoadBundle(folder)
	require.NoError(t, err)
	require.Equal(t, []string{"mousepad", "/H/Documents/todo.txt"}, bundle.Argv("/H"))
	built, err := OpenTask(folder, "add-milk")
	require.NoError(t, err)
	require.Equal(t, "In Mousepad, add milk to my list and save it.", built.Prompt)
	for list, score := range map[string]int{"eggs\nbread\n": 0, "eggs\nbread\nmilk\n": 1} {
		home := t.TempDir()
		testkit.WriteFiles(t, home, map[string]string{"Documents/todo.txt": list})
		grade, err := built.GradeFolder(t.Context(), home, "")
		require.NoError(t, err)
		require.Equal(t, score, grade.Score, list)
	}
}

// Users pin digests, so no change of Go, a library or the machine may move one.
func TestDigestsAreThoseOfEveryOtherMachine(t *testing.T) {
	digest := func(folder string) string {
		files, err := tree.ReadFolder(folder)
		require.NoError(t, err)
		listing, err := tree.Artifact{Folder: files}.List()
		require.NoError(t, err)
		return listing.Digest().String()
	}
	const why = "if you meant to change what ships, update this digest: every user's will move too"
	folder, _ := exportStored(t)
	// The verifier's code is copied from this checkout as it is, so only the task in it could differ between machines.
	embedded, err := grader.ReadTask(folder + "/" + verifierPath("add-milk"))
	require.NoError(t, err)
	encoded, err := text.JSON(embedded)
	require.NoError(t, err)
	testkit.WriteFiles(t, folder, map[string]string{verifierPath("add-milk"): string(encoded)})
	require.Equal(t, "sha256:29f7b6ce0df0cfb03b1743c6cae2764459ab343800c5569ca8355efc3ee19c19", digest(folder), why)

	// A scrubbed gzip file is the one part of a bundle that is compressed here.
	shortcuts := testkit.ReadFile(t, "testdata/stored-capture/content/578bf79c7ba277f80a417d4ad482f5efdd060b913a90b618a2309c25a74974d3")
	r := capturetest.New().Write(".config/sketch/keys.gz", testkit.Gzip(t, shortcuts+capturetest.Home))
	folder, _ = exported(t, r.Save(t), Export{})
	require.Equal(t, "sha256:8c7b03701e913ece5f164fcca19fa044366f5ab2f1d434e5aec70344304d744a", digest(folder+"/envs/sketch/seed"), why)
}
