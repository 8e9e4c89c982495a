// Package env_test runs built environments against agentenv, the real
// applications and Debian's tools.
package env_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func buildMousepad(t *testing.T) string {
	t.Helper()
	w := testkit.NewWorkspace(t, nil).CopyExamples("envs")
	testkit.Run(t, w.Agentpack("build", "//envs:mousepad"))
	return w.Path("agentpack-bin", "envs", "mousepad")
}

// data is the answer to data/get.
type data struct {
	Files map[string]string
	State map[string]struct {
		Format string
		View   any
	}
}

func dataClient(t *testing.T, app *testkit.ServedApp, name string, args ...string) *exec.Cmd {
	t.Helper()
	return testkit.Python(t, t.TempDir(), append([]string{"testdata/client.py", app.EnvURL, name}, args...)...)
}

// callData makes a call with agentenv's client, and returns the data afterwards.
func callData(t *testing.T, app *testkit.ServedApp, name string, args ...string) data {
	t.Helper()
	var got data
	require.NoError(t, json.Unmarshal([]byte(testkit.Run(t, dataClient(t, app, name, args...)).Stdout), &got))
	return got
}

// dconfDump reads the database in a home with the real dconf.
func dconfDump(t *testing.T, home string) string {
	t.Helper()
	dump := exec.Command(testkit.Program(t, "dconf"), "dump", "/")
	dump.Env = testkit.ScratchEnviron(home)
	return testkit.Run(t, dump).Stdout
}

func TestMousepadStartsAndServesItsData(t *testing.T) {
	t.Parallel()
	const todo = "Documents/todo.txt"
	testkit.Program(t, "mousepad")
	display := testkit.StartDisplay(t)
	app := testkit.ServeBundle(t, buildMousepad(t), display)
	app.WaitReady()
	require.Contains(t, dconfDump(t, app.Home), "[org/xfce/mousepad/preferences/view]\nword-wrap=true\n")

	seed := callData(t, app, "mousepad", "get")
	require.Equal(t, "eggs\nbread\n", seed.Files[todo])
	require.Equal(t, "text", seed.State[todo].Format)
	require.Equal(t, []any{"eggs", "bread"}, seed.State[todo].View.(map[string]any)["lines"])

	display.Focus("todo.txt")
	testkit.Run(t, display.Command("xdotool", "key", "ctrl+End", "t", "e", "a", "Return", "ctrl+s"))
	testkit.WaitFor(t, "Mousepad to save", func() bool {
		saved, _ := os.ReadFile(filepath.Join(app.Home, todo))
		return string(saved) == "eggs\nbread\ntea\n"
	})

	added := callData(t, app, "mousepad", "add", "Documents/más/plan.json", `{"beds": 2}`)
	require.Equal(t, []any{"eggs", "bread", "tea"}, added.State[todo].View.(map[string]any)["lines"])
	require.Equal(t, map[string]any{"beds": 2.0}, added.State["Documents/más/plan.json"].View)

	require.Equal(t, seed, callData(t, app, "mousepad", "reset"))
	app.WaitReady()
	display.Focus("todo.txt")

	outside := testkit.Try(t, dataClient(t, app, "mousepad", "add", ".bashrc", "exit"))
	require.Contains(t, outside.Stderr, "add_failed")
	require.NoFileExists(t, filepath.Join(app.Home, ".bashrc"))
}
