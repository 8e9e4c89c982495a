// Package apps_test runs `agentpack test` and desktop_test, with the real applications.
package apps_test

import (
	"encoding/json"
	"image/png"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func needDesktop(t *testing.T, applications ...string) {
	t.Helper()
	for _, program := range append(applications, "Xvfb", "openbox", "dbus-daemon", "dconf", "xdotool", "python3") {
		testkit.Program(t, program)
	}
}

// outcome is one test in the JSON of `agentpack test`.
type outcome struct {
	Label, Status string
	Log           string // the content, where the JSON has the path
}

// runTests runs `agentpack test`, and returns the outcomes by label.
func runTests(t *testing.T, w *testkit.Workspace, args ...string) (map[string]outcome, testkit.Result) {
	t.Helper()
	return outcomesOf(t, w, w.Agentpack(append([]string{"--json", "test"}, args...)...))
}

// runIsolatedTests is runTests for a browser.
func runIsolatedTests(t *testing.T, w *testkit.Workspace, args ...string) (map[string]outcome, testkit.Result) {
	t.Helper()
	return outcomesOf(t, w, isolated(t, w.Agentpack(append([]string{"--json", "test"}, args...)...)))
}

// isolated gives a command an empty environment, a scratch home and no network but loopback, since a browser calls its maker when it starts.
func isolated(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	const loopback = `"$0" link set lo up && exec "$@"`
	inside := exec.Command(testkit.Program(t, "unshare"), append([]string{"--map-root-user", "--net", "sh", "-c", loopback, testkit.Program(t, "ip")}, cmd.Args...)...)
	inside.Dir = cmd.Dir
	inside.Env = []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + t.TempDir(), "LANG=C.UTF-8"}
	return inside
}

func outcomesOf(t *testing.T, w *testkit.Workspace, cmd *exec.Cmd) (map[string]outcome, testkit.Result) {
	t.Helper()
	result := testkit.Try(t, cmd)
	var report struct{ Tests []outcome }
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	outcomes := map[string]outcome{}
	for _, test := range report.Tests {
		test.Log = testkit.ReadFile(t, w.Path(test.Log))
		outcomes[test.Label] = test
	}
	return outcomes, result
}

// assertShowsAWindow relies on the empty screen having one colour.
func assertShowsAWindow(t *testing.T, screenshot string) {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(screenshot))
	require.NoError(t, err)
	require.Equal(t, "(1280,800)", picture.Bounds().Max.String())
	colours := map[any]bool{}
	for i := range 1280 * 800 {
		colours[picture.At(i%1280, i/1280)] = true
	}
	assert.Greater(t, len(colours), 20)
}
