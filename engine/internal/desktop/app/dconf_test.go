package app

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// compiled is the database that the real dconf makes of a key file.
func compiled(t *testing.T, keyFile string) string {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"keys/all": keyFile})
	testkit.Run(t, exec.Command(testkit.Program(t, "dconf"), "compile", filepath.Join(dir, "user"), filepath.Join(dir, "keys")))
	return testkit.ReadFile(t, dir, "user")
}

func TestRecordedDconfKeys(t *testing.T) {
	database := compiled(t, `
[org/example/Sketch/view]
zoom=uint32 2
recent=['file:///home/ada/a.svg', 'ada@adas-laptop']
[org/example/sketchbook]
other=true
[org/desktop]
sketch='a key is no folder'
`)
	r := capturetest.New().Select(".config/dconf").Write(dconfDatabase, database)
	a := recorded(t, r, CaptureSpec{})
	require.Equal(t, map[string]string{
		"/org/example/Sketch/view/zoom": "uint32 2", "/org/example/Sketch/view/recent": "['file:///home/user/a.svg', 'user@localhost']",
	}, a.Dconf)
	require.Empty(t, a.Paths, "the database is the whole desktop's")
	require.Zero(t, a.Seed.Len())
	require.Equal(t, capture.ApplicationState, r.Capture(t).Files()[0].Role)

	require.Len(t, recorded(t, r, CaptureSpec{Exclude: tree.Patterns{"dconf/org/example/Sketch/view/recent"}}).Dconf, 1)
	require.Empty(t, recorded(t, r, CaptureSpec{Exclude: tree.Patterns{".config/dconf"}}).Dconf)

	folder := r.Save(t)
	require.NoError(t, os.Remove(filepath.Join(folder, capture.ContentFolder, r.Store(database))))
	c, err := capture.Open(folder)
	require.NoError(t, err)
	_, err = FromCapture(t.Context(), c, CaptureSpec{})
	require.ErrorIs(t, err, capture.ErrDamaged)
}

func TestDconfThatCannotBeSeededIsNamed(t *testing.T) {
	r := capturetest.New().WriteUnretained(dconfDatabase).Checkpoint("exit").Write(dconfDatabase, compiled(t, "[sketch]\na=1\n"))
	a := recorded(t, r, CaptureSpec{})
	require.Empty(t, a.Dconf)
	require.Contains(t, limitations(a), "starts with its defaults")
	require.Regexp(t, `starts with its defaults. \[dconf-not-seeded\]`, a.findings.Warnings())
	require.Equal(t, map[string]string{"/sketch/a": "1"}, recorded(t, r, CaptureSpec{SeedCheckpoint: "exit"}).Dconf)

	a = recorded(t, capturetest.New().Write(dconfDatabase, "GVariant, cut short"), CaptureSpec{})
	require.Contains(t, limitations(a), "No settings are taken from")
}
