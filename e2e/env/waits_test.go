package env_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func timedWorkspace(t *testing.T, timeouts string) *testkit.Workspace {
	t.Helper()
	return testkit.NewWorkspace(t, map[string]string{"home/Art/a": "seed\n", "drawn/Art/b": "drawn\n", "BUILD": loadRules + `
load("@rules_agentpack//rules:defs.bzl", "check")
desktop_app(name = "app", package = "sketch", command = ["sketch"], window_class = "Sketch", home = ["home/Art/a"], strip_prefix = "home")
desktop_task(name = "draw", prompt = "In sketch, draw.", solution = ["drawn/Art/b"], strip_prefix = "drawn", checks = [check.file_present("Art/b")])
desktop_env(name = "env", capture = ":app", tasks = [":draw"], ` + timeouts + `)`})
}

func TestTimeoutsReachTheBundle(t *testing.T) {
	t.Parallel()
	w := timedWorkspace(t, "agent_timeout = 4000, ready_timeout = 300, settle_timeout = 200")
	testkit.Run(t, w.Agentpack("build", "//:env"))
	bundle := w.Path("agentpack-bin", "env")

	var steps []map[string]any
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, bundle, "tasks/draw.json")), &steps))
	byType := map[any]map[string]any{}
	for _, step := range steps {
		byType[step["type"]] = step
	}
	assert.Subset(t, byType["prompt_agent"], map[string]any{"timeout_seconds": 4000.0, "fail_task_on_error": false}, "an agent that runs out of time is graded")

	folder, file, class := testkit.BundleClass(t, bundle)
	assert.Regexp(t, `"timeout_s": ?300\b`, testkit.Run(t, testkit.Python(t, t.TempDir(), "-m", "agentenv_double", "_declare", folder, file, class)).Stdout)

	settle := testkit.Python(t, t.TempDir(), "-c", `import runpy, sys; print(runpy.run_path(sys.argv[1])["TASK"]["settle_seconds"])`, bundle+"/artifacts/draw-check/verify.py")
	assert.Equal(t, "200\n", testkit.Run(t, settle).Stdout)
}

func TestATimeoutOutOfRangeIsRefused(t *testing.T) {
	t.Parallel()
	for attribute, want := range map[string]string{
		"agent_timeout = 0": "`agent_timeout` is 0", "ready_timeout = -1": "`ready_timeout` is -1", "settle_timeout = 86401": "`settle_timeout` is 86401",
	} {
		result := testkit.Try(t, timedWorkspace(t, attribute).Agentpack("build", "//:env"))
		assert.Equal(t, 1, result.Status)
		assert.Regexp(t, "//:env: "+want+"; give a number of seconds from 1 to 86400", result.Stderr)
	}
}

func TestAWindowClassOutsideASCIIBecomesReady(t *testing.T) {
	t.Parallel()
	bundle := buildApp(t, `window_class = "Éditeur"`, nil)
	for encoding, class := range map[string]string{"UTF-8": "Éditeur", "Latin-1": "\xc9diteur"} {
		t.Run(encoding, func(t *testing.T) {
			display := testkit.StartDisplay(t)
			app := testkit.ServeBundle(t, bundle, display)
			require.False(t, app.Ready())

			x, err := xgb.NewConnDisplay(display.Name)
			require.NoError(t, err)
			defer x.Close()
			window, err := xproto.NewWindowId(x)
			require.NoError(t, err)
			screen, names := xproto.Setup(x).DefaultScreen(x), []byte("editor\x00"+class+"\x00")
			xproto.CreateWindow(x, screen.RootDepth, window, screen.Root, 0, 0, 99, 99, 0, xproto.WindowClassInputOutput, screen.RootVisual, 0, nil)
			xproto.ChangeProperty(x, xproto.PropModeReplace, window, xproto.AtomWmClass, xproto.AtomString, 8, uint32(len(names)), names)
			require.NoError(t, xproto.MapWindowChecked(x, window).Check())
			app.WaitReady()
		})
	}
}

func TestAResetRestoresTheApplicationsDconfKeys(t *testing.T) {
	t.Parallel()
	bundle := buildApp(t, `window_class = "Sketch", paths = ["Art"], dconf = {"/org/example/sketch/theme": "'dark'"}`, nil)
	display := testkit.StartDisplay(t)
	app := testkit.ServeBundle(t, bundle, display)
	change := exec.Command(testkit.Program(t, "dconf"), "load", "/")
	change.Env = append(display.Environ(app.Home), "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(filepath.Dir(app.Home), "bus"))
	change.Stdin = strings.NewReader("[org/example/sketch]\ntheme='light'\nzoom=2\n[org/example/other]\nkept=true\n")
	testkit.Run(t, change)
	require.Contains(t, dconfDump(t, app.Home), "zoom=2")

	app.Call("data/reset", nil)
	assert.Equal(t, "[org/example/other]\nkept=true\n\n[org/example/sketch]\ntheme='dark'\n", dconfDump(t, app.Home))
}
